"""What has been read, so that it need not be read again. Standard library only.

It holds paths, options, ids and hashes, never memory text. It is written after the inbox, so a crash between the two
only costs a second read.
"""

import hashlib
import json
import os
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from slowwave.model.item import to_json
from slowwave.readers.reading import Mark, storable
from slowwave.warehouse import keyed, ledger_file
from slowwave.warehouse.space import Space

_SCHEMA = """
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS sources (
    path TEXT PRIMARY KEY, principal TEXT NOT NULL, options TEXT NOT NULL, added_at TEXT NOT NULL, read_at TEXT
);
CREATE TABLE IF NOT EXISTS files (path TEXT, manner TEXT, state TEXT NOT NULL, PRIMARY KEY (path, manner));
CREATE TABLE IF NOT EXISTS passages (
    path TEXT, item TEXT, name TEXT, heading TEXT, lines TEXT, standing INTEGER, PRIMARY KEY (path, item)
);
CREATE INDEX IF NOT EXISTS passages_by_name ON passages (name);
CREATE INDEX IF NOT EXISTS passages_by_item ON passages (item);
CREATE TABLE IF NOT EXISTS endings (hash TEXT PRIMARY KEY, conversation TEXT NOT NULL, continued INTEGER NOT NULL);
PRAGMA user_version = 1;
COMMIT;
"""
_EDGE = 4096
_HELD_ENDINGS = 20_000


@dataclass
class FileState:
    stamp: list[int] = field(default_factory=list)
    edges: str = ""  # a hash of its first and last bytes, which an append leaves in place
    format: str | None = None
    encoding: str | None = None
    resume: Sequence[Any] | None = None
    last: int = 0
    items: int = 0
    spoken: bool = False  # it held more than injected text
    rejections: int = 0
    boilerplate: list[str] = field(default_factory=list)
    passed_over: str | None = None  # why it was skipped
    readers: int = 0  # which set of formats it was tried with

    def start_in(self, path: Path, stamp: list[int]) -> Mark | None:
        """Where to go on, if the file has only grown."""
        if self.resume and stamp[0] > self.stamp[0] and edges_of(path, self.stamp[0]) == self.edges:
            return Mark(*self.resume)
        return None


class Passage(NamedTuple):
    """The lines of a note that one item holds."""

    path: str
    item: str
    name: str
    heading: str
    lines: str  # a hash of each
    present: bool  # the note still holds it


def stamp_of(path: Path) -> list[int]:
    stat = path.stat()
    stamp = [stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns]
    # A database changes in its log first.
    if path.suffix in (".sqlite", ".sqlite3", ".db") and (log := Path(f"{path}-wal")).exists():
        stamp += stamp_of(log)[:2]
    return stamp


def edges_of(path: Path, size: int) -> str:
    with path.open("rb") as file:
        first = file.read(min(size, _EDGE))
        file.seek(max(0, size - _EDGE))
        return hashlib.sha256(first + file.read(min(size, _EDGE))).hexdigest()[:32]


class Ledger:
    def __init__(self, space: Space):
        space.create()
        self.db = ledger_file.connect(space)
        if self.db.execute("PRAGMA user_version").fetchone()[0] == 0:
            self.db.executescript(_SCHEMA)
        self._writes: list[tuple[str, Sequence[object]]] = []
        self._endings: dict[str, tuple[str, bool]] = {}

    def close(self) -> None:
        self.db.close()

    def commit(self) -> None:
        """Call it once the inbox holds everything that was read."""
        self._save_endings()
        if self._writes:
            with keyed.transaction(self.db):
                for statement, values in self._writes:
                    self.db.execute(statement, values)
        self._writes = []

    def _save_endings(self) -> None:
        """These only name conversations, so they may be saved before the inbox has them."""
        if endings := [(hash, *ending) for hash, ending in self._endings.items()]:
            with keyed.transaction(self.db):
                self.db.executemany("REPLACE INTO endings VALUES (?, ?, ?)", endings)
        self._endings = {}

    def file(self, path: Path, manner: str) -> FileState | None:
        """`manner` stands for who read it and with what options: read another way, it may give something else."""
        query = "SELECT state FROM files WHERE path = ? AND manner = ?"
        row = self.db.execute(query, [storable(path), manner]).fetchone()
        return row and FileState(**json.loads(row[0]))

    def save_file(self, path: Path, manner: str, state: FileState) -> None:
        self._writes.append(
            ("REPLACE INTO files VALUES (?, ?, ?)", [storable(path), manner, json.dumps(asdict(state))])
        )

    def passages(self, path: str, name: str) -> list[Passage]:
        """The note's own. For a note not seen before, those of its namesakes: it may have been moved or copied."""
        rows = self.db.execute("SELECT * FROM passages WHERE path = ? ORDER BY rowid", [path]).fetchall()
        namesakes = "SELECT * FROM passages WHERE name = ? ORDER BY rowid DESC LIMIT 5000"
        return [Passage(*row) for row in rows or self.db.execute(namesakes, [name]).fetchall()[::-1]]

    def vanished_like(self, lines: Iterable[tuple[str, str]]) -> list[Passage]:
        """The passages of a note whose file is gone, and most of whose lines are among these, each with its heading."""
        paths_of, sizes = self._vanished
        shared = Counter(path for line in set(lines) for path in paths_of.get(line, ())) if sizes else Counter()
        for path, number in shared.most_common():
            if path in sizes and number * 2 > sizes[path]:
                del sizes[path]  # a note is renamed once
                return self.passages(path, "")
        return []

    @cached_property
    def _vanished(self) -> tuple[dict[tuple[str, str], set[str]], Counter[str]]:
        paths_of: defaultdict[tuple[str, str], set[str]] = defaultdict(set)
        notes = "SELECT DISTINCT path FROM passages WHERE standing AND path IN (SELECT path FROM files)"
        for (path,) in self.db.execute(notes).fetchall():
            for passage in [] if os.path.lexists(path) else self.passages(path, ""):
                for hash in passage.lines.split() if passage.present else ():
                    paths_of[passage.heading, hash].add(path)
        return paths_of, Counter(path for paths in paths_of.values() for path in paths)

    def holders(self, item: str) -> list[str]:
        return [path for (path,) in self.db.execute("SELECT path FROM passages WHERE item = ? AND standing", [item])]

    def save_passages(self, passages: Iterable[Passage]) -> None:
        self._writes += [("REPLACE INTO passages VALUES (?, ?, ?, ?, ?, ?)", passage) for passage in passages]

    def conversation_of(self, prefixes: Sequence[str]) -> str:
        """A list of messages that goes on from where an earlier list ended is the same conversation, grown."""
        if len(self._endings) >= _HELD_ENDINGS:
            self._save_endings()
        query = "SELECT * FROM endings WHERE hash IN (SELECT value FROM json_each(?))"
        known = {hash: (name, bool(continued)) for hash, name, continued in self.db.execute(query, [to_json(prefixes)])}
        known |= {hash: self._endings[hash] for hash in prefixes if hash in self._endings}
        if prefixes[-1] in known:
            return str(known[prefixes[-1]][0])
        name = f"chat-{prefixes[-1][:14]}"
        # Each ending is continued once. A second list with the same opening is someone else's.
        if (earlier := next((hash for hash in reversed(prefixes) if hash in known), None)) and not known[earlier][1]:
            name = known[earlier][0]
            self._endings[earlier] = (name, True)
        self._endings[prefixes[-1]] = (name, False)
        return name
