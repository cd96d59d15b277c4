"""The whole conversation of one item, in order, opened at that item."""

from slowwave.dashboard.quotes import quotes
from slowwave.dashboard.visit import Context, Visit
from slowwave.model.errors import NotFoundError
from slowwave.model.item import SYSTEM, Item
from slowwave.warehouse.filters import Not
from slowwave.warehouse.snapshot import Snapshot

_TURNS = 100


def read(visit: Visit) -> Context:
    item = visit.snapshot.get(visit.asked.get("id", ""))
    if not item.conversation:
        raise NotFoundError(f'"{item.id}" belongs to no conversation.')
    every = turns_of(visit.snapshot, item.conversation)
    place = next((place for place, turn in enumerate(every) if turn.id == item.id), 0)
    visit.asked = {"turns": str(place // _TURNS + 1), **visit.asked}
    turns = visit.listed("turns", _TURNS, every)
    return {"item": item, "turns": turns, "quoted": quotes(visit.snapshot, turns)}


def turns_of(snapshot: Snapshot, conversation: str) -> list[Item]:
    """By their time, since a transcript's parts may be read in any order. An experience only repeats its prompt."""
    return snapshot.find(
        conversation=conversation, kind=Not("experience"), origin=Not(SYSTEM), derived=False, order="occurred_at seq"
    )
