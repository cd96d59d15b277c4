"""What the hooks showed in each conversation: ids and figures, never text. Standard library only.

A conversation has one file of JSON lines. It is not flushed to disk, since losing a line costs only a repeat.
"""

import json
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import TypedDict

from slowwave.model.item import fingerprint
from slowwave.warehouse.space import Space


class Entry(TypedDict, total=False):
    begun: int  # the agent's context starts afresh, and this was the last event
    shown: list[str]
    tokens: int
    fix_for: list[str]  # hashes of the names of the commands that had failed
    worked: bool  # how the next run of such a command went
    fresh_rules: list[tuple[str, int, int]]  # a message, and where in it the owner states a rule


class HookLog:
    def __init__(self, space: Space, conversation: str, *, kept: bool = True):
        self._kept = kept
        self._path = space.folder / "shown" / f"{fingerprint(conversation)}.jsonl"
        self.entries = list(_entries(self._path))

    def add(self, entry: Entry) -> None:
        self.entries.append(entry)
        if not self._kept:
            return
        with suppress(OSError):
            self._path.parent.mkdir(exist_ok=True)
            with self._path.open("a", encoding="utf-8") as file:
                file.write(json.dumps(entry) + "\n")

    @property
    def begun(self) -> int | None:
        return self._last("begun").get("begun")

    @property
    def shown(self) -> set[str]:
        """What the agent still has in its context."""
        ids: set[str] = set()
        for entry in self.entries:
            if "begun" in entry:
                ids.clear()
            ids.update(entry.get("shown", ()))
        return ids

    @property
    def fresh_rules(self) -> list[tuple[str, int, int]]:
        return self._last("fresh_rules").get("fresh_rules", [])

    @property
    def awaited(self) -> list[str]:
        """The commands whose next run tells whether the last fix helped."""
        return self._last("fix_for", "worked").get("fix_for", [])

    def _last(self, *fields: str) -> Entry:
        return next((entry for entry in reversed(self.entries) if any(field in entry for field in fields)), Entry())


def all_entries(space: Space) -> Iterator[Entry]:
    for path in space.folder.glob("shown/*.jsonl"):
        yield from _entries(path)


def note_call(space: Space, client: str) -> None:
    with suppress(OSError):  # the space may not exist yet, and a hook that only reads does not make it
        (space.folder / f"{client}.called").touch()


def last_call(space: Space, client: str) -> float | None:
    path = space.folder / f"{client}.called"
    return path.stat().st_mtime if path.exists() else None


def _entries(path: Path) -> Iterator[Entry]:
    with suppress(FileNotFoundError):
        for line in path.read_bytes().splitlines():
            with suppress(ValueError):  # cut short by a kill
                yield json.loads(line)
