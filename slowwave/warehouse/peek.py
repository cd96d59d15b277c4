"""Reads the inbox without a snapshot, for hooks that must start at once. Standard library only."""

from contextlib import closing
from typing import Any

from slowwave.model.item import Item
from slowwave.warehouse import keyed
from slowwave.warehouse.filters import condition
from slowwave.warehouse.space import Space


def find_events(space: Space, **filters: Any) -> list[Item]:
    """The events that pass the filters, whatever their dates."""
    if not space.inbox.exists():
        return []
    where, parameters = condition(filters)
    with closing(keyed.connect(space.inbox)) as db:
        return keyed.select(db, f"WHERE {where} ORDER BY seq", parameters)
