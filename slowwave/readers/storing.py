"""Puts what was read into the inbox, after tying it to what is already there. Standard library only."""

import sqlite3
from collections.abc import Iterable, Sequence
from contextlib import closing
from dataclasses import dataclass

from slowwave.model.access import Caller
from slowwave.model.item import Item, to_json
from slowwave.readers.reading import Reading
from slowwave.readers.transcript import UNANSWERED
from slowwave.warehouse import inbox, keyed
from slowwave.warehouse.space import Space

_AMONG = "IN (SELECT value FROM json_each(?))"


def store(space: Space, items: Sequence[Item], caller: Caller) -> inbox.Appended:
    if space.inbox.exists() and any(item.kind in ("experience", "tool_call", "note") for item in items):
        with closing(keyed.connect(space.inbox)) as db:
            _blank_forgotten_goals(db, items)
            items = _link_calls(db, items)
            _link_versions(db, items)
    return inbox.append(space, items, caller)


@dataclass(kw_only=True)
class LookingUp(Reading):
    """A reading that can tell a citation by its id being in the space."""

    space: Space

    def knows(self, id: str) -> bool:
        return holds(self.space, id)


def holds(space: Space, id: str) -> bool:
    """Whether an event or a derived item has the id."""
    for path in (space.inbox, space.lookup):
        if path.exists():
            with closing(keyed.connect(path)) as db:
                if _kinds(db, [id]):
                    return True
    return False


def stored(space: Space, ids: Iterable[str], column: str = "id") -> list[Item]:
    """The events that have one of the ids in the column, with the markers of forgotten ones."""
    if not (wanted := list(ids)) or not space.inbox.exists():
        return []
    with closing(keyed.connect(space.inbox)) as db:
        return keyed.select(db, f"WHERE {column} {_AMONG} AND {column} IS NOT NULL", [_listed(wanted)])


def _listed(values: list[str]) -> str:
    return to_json(values).encode(errors="replace").decode()


def _kinds(db: sqlite3.Connection, ids: list[str]) -> dict[str, str]:
    return dict(db.execute(f"SELECT id, kind FROM items WHERE id {_AMONG}", [_listed(ids)]))


def _blank_forgotten_goals(db: sqlite3.Connection, items: Sequence[Item]) -> None:
    """A goal repeats its prompt, which may have been forgotten before any tool was called."""
    goals = {item.needs_all[0]: item for item in items if item.kind == "experience" and item.needs_all}
    for id, kind in _kinds(db, list(goals)).items():
        if kind == inbox.ERASED:
            goals[id].text, goals[id].needs_all = "", []


def _link_calls(db: sqlite3.Connection, items: Sequence[Item]) -> list[Item]:
    """A call that was stored with no result gives way to the same call with one."""
    twins = {
        item.id: item.id.removesuffix(UNANSWERED) if item.id.endswith(UNANSWERED) else item.id + UNANSWERED
        for item in items
        if item.kind == "tool_call"
    }
    known, linked = _kinds(db, list(twins.values())), []
    for item in items:
        if (twin := twins.get(item.id, "")) in known:
            if item.id.endswith(UNANSWERED) or known[twin] == inbox.ERASED:
                item.id = twin  # the inbox then counts it as known, or as forgotten
            else:
                item.replaces = twin
        linked.append(item)
    return linked


def _link_versions(db: sqlite3.Connection, items: Sequence[Item]) -> None:
    """Another store's record, changed since its last export, replaces what it said then."""
    versions = {item.key: item for item in items if item.kind == "note" and item.key and "record" in item.body}
    clauses = f"WHERE kind = 'note' AND key {_AMONG} ORDER BY occurred_at, seq"
    for earlier in keyed.select(db, clauses, [_listed(list(versions))]):
        item = versions.get(earlier.key or "")
        if item and earlier.id != item.id and earlier.occurred_at <= item.occurred_at:
            item.replaces = earlier.id
