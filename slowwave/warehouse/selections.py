"""Look-ups by alternatives, by context and by version, which plain filters cannot express."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from datetime import datetime
from typing import Any

from slowwave.model.item import Item, to_json
from slowwave.model.times import to_micros
from slowwave.warehouse import lookup
from slowwave.warehouse.filters import ANY_OF, Condition, condition, ordering
from slowwave.warehouse.snapshot import Snapshot
from slowwave.warehouse.space import Space

# Sets of filters, of which an item must pass one. They never choose the index.
Alternatives = Sequence[Mapping[str, Any]]


def find_any(
    snapshot: Snapshot,
    alternatives: Alternatives,
    *,
    derived: bool | None = None,
    order: str | None = "seq",
    limit: int = -1,
    **filters: Any,
) -> list[Item]:
    """Like `find`, for items that also pass one of the alternatives."""
    where, parameters = _both(condition(filters), _any(alternatives))
    return snapshot.select(where, *parameters, derived=derived, order=ordering(order, filters), limit=limit)


def events_dated(
    snapshot: Snapshot, alternatives: Alternatives, start: datetime, end: datetime, after: int, limit: int
) -> list[Item]:
    """The events of a span that arrived after an event, in order of arrival. Only the index is read to sort them."""
    dated = "seq IN (SELECT seq FROM items INDEXED BY by_time WHERE occurred_at >= ? AND occurred_at < ? AND +seq > ?)"
    where, parameters = _both((dated, [to_micros(start), to_micros(end), after]), _any(alternatives))
    return snapshot.select(where, *parameters, derived=False, limit=limit)


def events_since(
    snapshot: Snapshot, seq: int, clock: datetime | None, context: Collection[str] | None, limit: int, **filters: Any
) -> tuple[list[Item], int]:
    """The last events that arrived after `seq` or are dated after `clock`, and how many there are in all.

    With a context, those of other contexts are left out.
    """
    new: Condition = "seq > ?", [seq]
    if clock:
        dated = "SELECT seq FROM items INDEXED BY by_time WHERE occurred_at > ?"
        new = f"seq IN (SELECT seq FROM items WHERE seq > ? UNION {dated})", [seq, to_micros(clock)]
    if context is not None:
        tagged, names = _tagged(context)
        new = _both(new, (f"(context IS NULL OR {tagged})", names))
    where, parameters = _both(new, _any([filters]))
    last = snapshot.select(where, *parameters, derived=False, order="seq DESC", limit=limit)
    return last, snapshot.count(where, *parameters)


def dependents_of_kind(snapshot: Snapshot, ids: Iterable[str], *kinds: str) -> list[Item]:
    where = f"id IN (SELECT item FROM needs WHERE input {ANY_OF}) AND +kind {ANY_OF}"
    return snapshot.select(where, to_json(list(ids)), to_json(kinds))


def dependents_marked(snapshot: Snapshot, ids: Iterable[str], mark: str) -> list[Item]:
    """The items that rest on one of the ids, and that an item of this kind in the same store is about."""
    marked = "EXISTS (SELECT 1 FROM items mark WHERE mark.target = needs.item AND +mark.kind = ?)"
    where = f"id IN (SELECT item FROM needs WHERE input {ANY_OF} AND {marked})"
    return snapshot.select(where, to_json(list(ids)), mark)


def newest_ranked(snapshot: Snapshot, kind: str, by: Sequence[str], limit: int = -1, **filters: Any) -> list[Item]:
    """Like `newest`, with the highest values of these fields of the body first."""
    where, parameters = _last_of_each_key(snapshot, {"kind": kind, **filters})
    order = ", ".join([*(f"json_extract(body, '$.{field}') DESC" for field in by), "key"])
    return snapshot.select(where, *parameters, derived=True, order=order, limit=limit)


def tally_newest(snapshot: Snapshot, kind: str, **filters: Any) -> int:
    """How many keys of this kind have a last item that passes the filters."""
    where, parameters = _both(_last_of_each_key(snapshot, {"kind": kind}), _any([filters]))
    return snapshot.count(where, *parameters, derived=True)


def keys_lacking(snapshot: Snapshot, kind: str, other: str) -> set[str]:
    """The keys that have a derived item of one kind and none of the other. Only an index is searched."""
    keys = "SELECT key FROM items WHERE kind = ? EXCEPT SELECT key FROM items WHERE kind = ?"
    where = f"seq IN (SELECT min(seq) FROM items WHERE kind = ? AND key IN ({keys}) GROUP BY key)"
    return {item.key or "" for item in snapshot.select(where, kind, kind, other, derived=True)}


def highest_numbered(snapshot: Snapshot, prefix: str) -> list[Item]:
    """Of the items whose id is the prefix and a number, the highest in each store, whatever its date."""
    order = "length(id) DESC, id DESC"
    return snapshot.select("id > ? AND id < ?", f"{prefix}0", f"{prefix}:", order=order, limit=1, any_time=True)


def id_at(space: Space, derived: bool, seq: int) -> str:
    """Asked of the store itself, for a caller that may rightly be ahead of a snapshot."""
    db = lookup.connection(space.lookup if derived else space.inbox)
    return str(next(db.execute("SELECT id FROM items WHERE seq = ?", [seq]), [""])[0])


def _last_of_each_key(snapshot: Snapshot, filters: Mapping[str, Any]) -> Condition:
    where, parameters = condition(filters)
    last = f"seq IN (SELECT max(seq) FROM items WHERE {where} AND +seq <= ? AND +occurred_at <= ? GROUP BY key)"
    return last, [*parameters, snapshot.manifest.last_derived, to_micros(snapshot.clock)]


def _tagged(context: Collection[str]) -> Condition:
    return f"EXISTS (SELECT 1 FROM json_each(context) tag WHERE tag.value {ANY_OF})", [to_json(list(context))]


def _any(alternatives: Alternatives) -> Condition:
    parts = [condition(filters) for filters in alternatives]
    either = " OR ".join(f"({sql})" for sql, _ in parts)
    return f"+({either})", [value for _, values in parts for value in values]


def _both(first: Condition, second: Condition) -> Condition:
    return f"{first[0]} AND {second[0]}", [*first[1], *second[1]]
