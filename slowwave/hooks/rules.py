"""The owner's rules, with those that no cycle has read yet."""

from collections.abc import Sequence

from slowwave.hooks.call import Call
from slowwave.knowledge.authority import speaks_with_authority
from slowwave.knowledge.constraints import constraints_in_force, pool_contexts
from slowwave.knowledge.supersession import successors
from slowwave.knowledge.withdrawal import standing_rules, withdrawn_outright
from slowwave.model.item import Item
from slowwave.model.kinds.knowledge import Constraint
from slowwave.model.quotations import instructed
from slowwave.model.report import one_line
from slowwave.recall.scope import applies
from slowwave.warehouse.backlog import CONSOLIDATED
from slowwave.warehouse.snapshot import Snapshot

_NEWEST_MESSAGES = 200  # a larger backlog is an import, which can wait for its cycle
_CHARACTERS = 3000


def owners_rules(call: Call, snapshot: Snapshot, contexts: Sequence[str]) -> list[Item]:
    """Newest first. A rule that is not stored yet has the `seq` 0."""
    rules, fresh = constraints_in_force(snapshot, contexts), _fresh(snapshot, contexts)
    if fresh:
        pool_contexts(snapshot, fresh)
        positions = standing_rules(snapshot, contexts)[1] | {r.id: Constraint.of(r).positions or {} for r in fresh}
        replaced = successors([*rules, *fresh], positions)
        stored = {rule.text for rule in rules if rule.id not in replaced}
        fresh = list(
            {rule.text: rule for rule in fresh if rule.id not in replaced and rule.text not in stored}.values()
        )
        rules = [*fresh, *(rule for rule in rules if rule.id not in replaced)]
    places = [_place(rule) for rule in fresh]
    if places != [tuple(place) for place in call.log.fresh_rules]:
        call.log.add({"fresh_rules": places})
    return rules


def citation(rule: Item) -> str:
    return rule.id if rule.seq else rule.sources[0]


def as_instructions(rules: Sequence[Item]) -> str | None:
    lines: list[str] = []
    for rule in rules:
        if sum(map(len, lines)) > _CHARACTERS:
            lines.append(f"There are {len(rules) - len(lines)} more, which the recall tool gives.")
            break
        lines.append(f"- {one_line(rule.text, 400)} [#{citation(rule)}]")
    return instructed("\n".join(lines)) if lines else None


def _fresh(snapshot: Snapshot, contexts: Sequence[str]) -> list[Item]:
    newest = snapshot.find(
        kind="message", key=None, origin="person", order="-seq", limit=_NEWEST_MESSAGES, derived=False
    )
    owners = snapshot.policy.beliefs.owners
    unread = [m for m in newest if not snapshot.processed(CONSOLIDATED, m) and speaks_with_authority(m, owners)]
    if not unread:
        return []
    from slowwave.knowledge.extraction import extracted

    gone = withdrawn_outright(snapshot, unread)
    found = extracted([message for message in unread if message.id not in gone], snapshot.policy)
    return [item for item in found if item.kind == "constraint" and applies(item.context, contexts)]


def _place(rule: Item) -> tuple[str, int, int]:
    body = Constraint.of(rule)
    start = body.offset or 0
    return rule.sources[0], start, start + len(body.quote or "")
