"""Replies already paid for, so that a resumed cycle pays once. They quote memory, so `forget` must reach them."""

import json
import sqlite3
import time
from collections.abc import Iterable, Sequence
from contextlib import closing, suppress
from pathlib import Path

from slowwave.model.item import to_json
from slowwave.warehouse.space import Space

_KEPT_SECONDS = 30 * 86_400
_SCHEMA = """
PRAGMA secure_delete = ON;
PRAGMA foreign_keys = ON;
CREATE TABLE IF NOT EXISTS replies (key TEXT PRIMARY KEY, stored_at REAL NOT NULL, reply TEXT NOT NULL);
CREATE INDEX IF NOT EXISTS by_age ON replies (stored_at);
CREATE TABLE IF NOT EXISTS about (
    item TEXT, key TEXT REFERENCES replies ON DELETE CASCADE, PRIMARY KEY (item, key)
) WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS by_key ON about (key);
"""


def cache_path(space: Space) -> Path:
    return space.folder / "teachers.cache.sqlite"


def cached(space: Space, key: str, about: Sequence[str]) -> tuple[str, tuple[str, ...]] | None:
    """The text and sources of an earlier reply. The same words may now be about other items, which are noted too."""
    if not cache_path(space).exists():
        return None
    with closing(_connect(space)) as db, db:
        query = "SELECT reply FROM replies WHERE key = ? AND stored_at > ?"
        if (row := db.execute(query, [key, time.time() - _KEPT_SECONDS]).fetchone()) is None:
            return None
        _link(db, key, about)
    text, sources = json.loads(row[0])
    return text, tuple(sources)


def keep(space: Space, key: str, text: str, sources: Sequence[str], about: Sequence[str]) -> None:
    space.create()
    with closing(_connect(space)) as db, db:
        db.execute("DELETE FROM replies WHERE stored_at <= ?", [time.time() - _KEPT_SECONDS])
        db.execute("INSERT OR IGNORE INTO replies VALUES (?, ?, ?)", [key, time.time(), to_json([text, sources])])
        _link(db, key, about)


def erase_cached(space: Space, ids: Iterable[str]) -> int:
    """Erases and counts the replies about these items, and those that name no item, which could quote any."""
    if not cache_path(space).exists():
        return 0
    with closing(_connect(space)) as db, db:
        return db.execute(
            "DELETE FROM replies WHERE key NOT IN (SELECT key FROM about)"
            " OR key IN (SELECT key FROM about WHERE item IN (SELECT value FROM json_each(?)))",
            [to_json(list(ids))],
        ).rowcount


def _link(db: sqlite3.Connection, key: str, about: Sequence[str]) -> None:
    db.executemany("INSERT OR IGNORE INTO about VALUES (?, ?)", [(item, key) for item in about])


def _connect(space: Space, again: bool = True) -> sqlite3.Connection:
    # No write-ahead log, which would keep erased pages.
    db = sqlite3.connect(cache_path(space), timeout=60)
    try:
        db.executescript(_SCHEMA)
    except sqlite3.DatabaseError as error:
        db.close()
        if isinstance(error, sqlite3.OperationalError) or not again:
            raise
        with suppress(FileNotFoundError):
            cache_path(space).unlink()  # damaged, and only a cache
        return _connect(space, again=False)
    return db
