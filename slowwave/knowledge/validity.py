"""Whether an item still stands, and whether what it rests on does. Computed on reading."""

from collections.abc import Collection
from typing import Literal

from slowwave.model.item import Item
from slowwave.model.times import parse_time, to_micros
from slowwave.warehouse.snapshot import Snapshot

Standing = Literal["active", "superseded", "retracted"]
Validity = Literal["current", "needs_review", "unverifiable"]
_WORST_LAST: tuple[Validity, ...] = ("current", "needs_review", "unverifiable")

# What a summary of a period is made from, as a condition that SQLite and DuckDB both read.
SUMMARISED = "kind IN ('message', 'note') AND origin IN ('person', 'agent')"


def standings(snapshot: Snapshot, items: Collection[Item]) -> dict[str, Standing]:
    """Superseded by an item that `replaces` it, or retracted by its own actor."""
    by_id = {item.id: item for item in items}
    found: dict[str, Standing] = dict.fromkeys(by_id, "active")
    for newer in snapshot.replacing(by_id):
        found[newer.replaces or ""] = "superseded"
    for retract in snapshot.targeting(by_id, "retract"):
        if retract.actor == by_id[retract.target or ""].actor:
            found[retract.target or ""] = "retracted"
    return found


def validities(snapshot: Snapshot, items: Collection[Item]) -> dict[str, Validity]:
    return {item.id: _validity(snapshot, item, frozenset()) for item in items}


def _validity(snapshot: Snapshot, item: Item, path: frozenset[str]) -> Validity:
    if item.id in path:
        return "unverifiable"
    if standings(snapshot, [item])[item.id] != "active" or _has_late_evidence(snapshot, item):
        return "needs_review"
    inputs = snapshot.fetch([*item.needs_all, *item.needs_any])
    states = {id: _validity(snapshot, needed, path | {item.id}) for id, needed in inputs.items()}
    required = [states.get(id, "unverifiable") for id in item.needs_all]
    if item.needs_any:
        required.append(min((states.get(id, "unverifiable") for id in item.needs_any), key=_WORST_LAST.index))
    return max(required, key=_WORST_LAST.index, default="current")


def _has_late_evidence(snapshot: Snapshot, item: Item) -> bool:
    """A summary says which span it `covers`, and the last event that it saw."""
    if not (covers := item.body.get("covers")):
        return False
    span = (to_micros(parse_time(covers[end])) for end in ("from", "until"))
    where = f"seq > ? AND +occurred_at >= ? AND +occurred_at < ? AND +{SUMMARISED}"
    return bool(snapshot.select(where, covers["last_event"], *span, derived=False, limit=1))
