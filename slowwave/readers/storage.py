"""Puts what was read into the inbox, after tying it to what is already there. Standard library only."""

import sqlite3
from collections.abc import Iterable, Sequence
from contextlib import closing
from dataclasses import dataclass

from slowwave.model.access import Caller
from slowwave.model.item import Item
from slowwave.model.kinds.evidence import Note
from slowwave.readers import limits
from slowwave.readers.checkouts import file_under_projects
from slowwave.readers.clips import clip
from slowwave.readers.reading import Reading
from slowwave.readers.transcript import UNANSWERED
from slowwave.warehouse import inbox, keyed
from slowwave.warehouse.peek import events_among, kinds_of
from slowwave.warehouse.space import Space


def store(space: Space, items: Sequence[Item], caller: Caller) -> inbox.Appended:
    if checkouts := file_under_projects(space, items):
        inbox.append(space, checkouts, caller)
    _fill_goals(space, items)
    if space.inbox.exists() and any(item.kind in ("tool_call", "note") for item in items):
        with closing(keyed.connect(space.inbox)) as db:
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
                if kinds_of(db, [id]):
                    return True
    return False


def stored(space: Space, ids: Iterable[str], column: str = "id") -> list[Item]:
    """The events that have one of the ids in the column, with the markers of forgotten ones."""
    if not (wanted := list(ids)) or not space.inbox.exists():
        return []
    with closing(keyed.connect(space.inbox)) as db:
        return events_among(db, column, wanted)


def _fill_goals(space: Space, items: Sequence[Item]) -> None:
    """An experience starts as its prompt does. An earlier read may have stored that, and it may be forgotten since."""
    if not (goals := [item for item in items if item.kind == "experience" and item.needs_all]):
        return
    prompts = {item.id: item for item in (*items, *stored(space, (goal.needs_all[0] for goal in goals)))}
    for goal in goals:
        if (prompt := prompts.get(goal.needs_all[0])) is None or prompt.kind == inbox.ERASED:
            goal.needs_all = []
        else:
            goal.text, goal.position = clip(prompt.text, limits.RESULT_CHARACTERS)[0], prompt.position
            goal.occurred_at, goal.time_exact, goal.context = prompt.occurred_at, prompt.time_exact, prompt.context


def _link_calls(db: sqlite3.Connection, items: Sequence[Item]) -> list[Item]:
    """A call that was stored with no result gives way to the same call with one."""
    twins = {
        item.id: item.id.removesuffix(UNANSWERED) if item.id.endswith(UNANSWERED) else item.id + UNANSWERED
        for item in items
        if item.kind == "tool_call"
    }
    known, linked = kinds_of(db, list(twins.values())), []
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
    versions = {item.key: item for item in items if item.kind == "note" and item.key and Note.of(item).record}
    for earlier in sorted(
        events_among(db, "key", versions, kind="note"), key=lambda note: (note.occurred_at, note.seq)
    ):
        item = versions.get(earlier.key or "")
        if item and earlier.id != item.id and earlier.occurred_at <= item.occurred_at:
            item.replaces = earlier.id
