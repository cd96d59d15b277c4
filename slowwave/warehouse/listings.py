"""Look-ups that list items for a reader: the latest of each key, or what rests on one item."""

from typing import Any

from slowwave.model.item import Item, to_json
from slowwave.model.times import to_micros
from slowwave.warehouse import keyed
from slowwave.warehouse.filters import ANY_OF, Range, condition, ordering
from slowwave.warehouse.snapshot import Snapshot


def resting_on(snapshot: Snapshot, id: str, *, order: str, limit: int, **filters: Any) -> list[Item]:
    """Items that name the id as an input and pass the filters. `order` and `limit` apply as in `find`."""
    filters = {"id": Range(), **filters}  # leads, so that no other filter chooses the index
    where, parameters = condition(filters)
    resting = f"id IN (SELECT item FROM needs WHERE input = ?) AND {where}"
    return snapshot.select(resting, id, *parameters, order=ordering(order, filters), limit=limit)


def last_of_each_key(snapshot: Snapshot, kind: str, limit: int) -> list[Item]:
    """Events, then derived items, each the latest first. `limit` applies to each of the two."""
    each = f"""seq IN (SELECT max(seq) FROM items WHERE kind = ?
        AND +seq <= ? AND +occurred_at <= ? AND NOT +seq {ANY_OF} GROUP BY key)"""
    found: list[Item] = []
    for derived, last in ((False, snapshot.last_seq), (True, snapshot.manifest.last_derived)):
        parameters = kind, last, to_micros(snapshot.clock), to_json([] if derived else snapshot.manifest.refused)
        found += snapshot.select(each, *parameters, derived=derived, order="+occurred_at DESC, key", limit=limit)
    return found


def keyed_by_own_actor(snapshot: Snapshot, kind: str, limit: int) -> list[Item]:
    return snapshot.select("kind = ? AND lower(actor) = key", kind, limit=limit)


def narrowed(snapshot: Snapshot, **filters: Any) -> Snapshot:
    """For SQL over views that read only some items. Of the inbox, which may be huge, only those are loaded."""
    from slowwave.warehouse.engine import Engine
    from slowwave.warehouse.parquet import from_keyed

    waiting = snapshot.find(**filters, seq=Range(after=snapshot.manifest.watermark), derived=False, any_time=True)
    rows = from_keyed([keyed.to_row(item) for item in waiting]) if waiting else None
    narrow = Snapshot(snapshot.space, snapshot.clock)
    narrow.manifest, narrow.last_seq = snapshot.manifest, snapshot.last_seq
    narrow.engine = Engine(snapshot.space, snapshot.manifest, snapshot.clock, lambda: rows)
    return narrow
