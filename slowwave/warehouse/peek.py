"""Reads the inbox without a snapshot, for intake, and for hooks that must start at once. Standard library only."""

import sqlite3
from collections.abc import Iterable
from contextlib import closing
from typing import Any

from slowwave.model.item import Item, to_json
from slowwave.warehouse import keyed
from slowwave.warehouse.filters import ANY_OF, condition
from slowwave.warehouse.space import Space


def find_events(space: Space, **filters: Any) -> list[Item]:
    """The events that pass the filters, whatever their dates."""
    if not space.inbox.exists():
        return []
    where, parameters = condition(filters)
    with closing(keyed.connect(space.inbox)) as db:
        return keyed.select(db, f"WHERE {where} ORDER BY seq", parameters)


def events_among(db: sqlite3.Connection, column: str, values: Iterable[str], **leading: str) -> list[Item]:
    """Those with one of the values in the column. Any other filter comes first, and so chooses the index."""
    where, parameters = condition({**leading, column: _storable(values)})
    return keyed.select(db, f"WHERE {where}", parameters)


def kinds_of(db: sqlite3.Connection, ids: Iterable[str]) -> dict[str, str]:
    return dict(db.execute(f"SELECT id, kind FROM items WHERE id {ANY_OF}", [to_json(_storable(ids))]))


def _storable(values: Iterable[str]) -> list[str]:
    return [value.encode(errors="replace").decode() for value in values]
