"""What a cycle records about salience and use, so that reading them takes only look-ups by key."""

from collections.abc import Iterator, Sequence

from slowwave.model.item import Item, fingerprint, make_id
from slowwave.model.kinds.evidence import Experience
from slowwave.model.kinds.skills import Outcome
from slowwave.model.kinds.upkeep import Decision, Use
from slowwave.upkeep.salience import reasons_for_many, salience_of
from slowwave.warehouse.changes import Row
from slowwave.warehouse.snapshot import Snapshot


def salience_rows(items: Sequence[Item]) -> list[Row]:
    """Only for the items that are more than ordinary."""
    return [
        {"id": item.id, "salience": salience_of(dict.fromkeys(reasons, 1.0)), "reasons": reasons}
        for item, reasons in zip(items, reasons_for_many(items), strict=True)
        if reasons
    ]


def uses(decisions: Sequence[Item]) -> Iterator[Item]:
    """What a decision only retrieved is not a use."""
    for decision in decisions:
        for id in dict.fromkeys(Decision.of(decision).used):
            body = Use(decision=decision.id).as_dict()
            yield Item(
                id=make_id("use", decision.id, id),
                kind="use",
                occurred_at=decision.occurred_at,
                target=id,
                needs_all=[decision.id],
                body=body,
            )


def firsts(snapshot: Snapshot, items: Sequence[Item]) -> list[Item]:
    """Marks the first call of each tool, and a family's first experience and first success, by their dates."""
    earliest: dict[tuple[str, str], Item] = {}
    for item in items:
        if (topic := _topic(item)) and (topic not in earliest or item.occurred_at < earliest[topic].occurred_at):
            earliest[topic] = item
    keys = {fingerprint(*topic): item for topic, item in earliest.items()}
    known = {mark.key: mark for mark in snapshot.find(kind="first", key=keys, derived=True)}
    return [
        Item(
            id=make_id("first", item.id),
            kind="first",
            occurred_at=item.occurred_at,
            key=key,
            target=item.id,
            replaces=known[key].id if key in known else None,
        )
        for key, item in keys.items()
        if key not in known or item.occurred_at < known[key].occurred_at
    ]


def _topic(item: Item) -> tuple[str, str] | None:
    if item.kind == "tool_call" and item.key:
        return "tool", item.key
    if item.kind == "experience" and (family := Experience.of(item).family):
        return "family", family
    if item.kind == "outcome" and Outcome.of(item).status == "success":
        return "success", Outcome.of(item).family
    return None
