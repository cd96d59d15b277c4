"""Whether an item still stands. Computed on reading; the view `withdrawn` gives the same answers."""

from collections.abc import Collection, Iterable
from typing import Literal

from slowwave.knowledge.authority import is_extracted, may_retract
from slowwave.knowledge.supersession import Positions, successors
from slowwave.model.item import Item
from slowwave.model.kinds.knowledge import Constraint
from slowwave.warehouse.scans import find_in_context
from slowwave.warehouse.snapshot import Snapshot

ItemState = Literal["active", "superseded", "retracted"]


def item_states(snapshot: Snapshot, items: Collection[Item]) -> dict[str, ItemState]:
    """Retracted with authority, or superseded by a newer version or rule. What was extracted follows its source."""
    causes = withdrawals(snapshot, items)
    return {item.id: status_after(causes.get(item.id)) for item in items}


def status_after(cause: Item | None) -> ItemState:
    return "active" if cause is None else "retracted" if cause.kind == "retract" else "superseded"


def withdrawals(snapshot: Snapshot, items: Collection[Item]) -> dict[str, Item]:
    """For each item that no longer stands, the item that ended it."""
    causes = withdrawn_outright(snapshot, items)
    if rules := [item for item in items if item.kind == "constraint" and item.id not in causes]:
        replaced = successors(*standing_rules(snapshot, {tag for rule in rules for tag in rule.context}))
        causes |= {rule.id: replaced[rule.id] for rule in rules if rule.id in replaced}
    return causes


def withdrawn_outright(snapshot: Snapshot, items: Collection[Item], also: Iterable[str] = ()) -> dict[str, Item]:
    """As `withdrawals`, but for rules that later ones replace. `also` names items that were not worth fetching."""
    sources = {item.id: item.needs_all[0] for item in items if is_extracted(item)}
    known = {item.id: item for item in items}
    if not (wanted := {*known, *sources.values(), *also}):
        return {}
    causes = {record.replaces or "": record for record in reversed(snapshot.replacing(wanted))}
    retractions = [(record.target or "", record) for record in reversed(snapshot.targeting(wanted, "retract"))]
    if unknown := {target for target, _ in retractions} - known.keys():
        known |= snapshot.fetch(unknown)
    causes |= {target: r for target, r in retractions if target in known and may_retract(r, known[target])}
    inherited = {id: causes[source] for id, source in sources.items() if source in causes}
    return causes | {id: cause for id, cause in inherited.items() if status_after(causes.get(id)) != "retracted"}


def standing_rules(snapshot: Snapshot, context: Collection[str] | None) -> tuple[list[Item], dict[str, Positions]]:
    """The constraints with authority that apply and were not withdrawn outright, and the positions of each."""
    wanted = ("constraint", "rule_reading")
    if context is None:
        found = snapshot.find(kind=wanted, trusted=True)
    else:
        found = find_in_context(snapshot, context, kind=wanted, trusted=True)
    positions = {
        item.target if item.kind == "rule_reading" else item.id: Constraint.of(item).positions for item in found
    }
    rules = [item for item in found if item.kind == "constraint"]
    gone = withdrawn_outright(snapshot, rules)
    return [rule for rule in rules if rule.id not in gone], {rule.id: positions[rule.id] or {} for rule in rules}
