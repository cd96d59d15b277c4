"""Replies already paid for, so that a resumed cycle pays once. They quote memory, so `forget` deletes the file."""

import sqlite3
import time
from contextlib import closing
from pathlib import Path

from slowwave.warehouse.space import Space

_KEPT_SECONDS = 30 * 86_400
_SCHEMA = """
CREATE TABLE IF NOT EXISTS replies (key TEXT PRIMARY KEY, stored_at REAL NOT NULL, reply TEXT NOT NULL);
CREATE INDEX IF NOT EXISTS by_age ON replies (stored_at);
"""


def cache_path(space: Space) -> Path:
    return space.folder / "teachers.cache.sqlite"


def cached(space: Space, key: str) -> str | None:
    if not cache_path(space).exists():
        return None
    with closing(_connect(space)) as db:
        query = "SELECT reply FROM replies WHERE key = ? AND stored_at > ?"
        row = db.execute(query, [key, time.time() - _KEPT_SECONDS]).fetchone()
    return row[0] if row else None


def keep(space: Space, key: str, reply: str) -> None:
    space.create()
    with closing(_connect(space)) as db, db:
        db.execute("DELETE FROM replies WHERE stored_at <= ?", [time.time() - _KEPT_SECONDS])
        db.execute("INSERT OR REPLACE INTO replies VALUES (?, ?, ?)", [key, time.time(), reply])


def _connect(space: Space, again: bool = True) -> sqlite3.Connection:
    # No write-ahead log, so that there is one file to delete.
    db = sqlite3.connect(cache_path(space), timeout=60)
    try:
        db.executescript(_SCHEMA)
    except sqlite3.DatabaseError as error:
        db.close()
        if isinstance(error, sqlite3.OperationalError) or not again:
            raise
        cache_path(space).unlink(missing_ok=True)  # damaged, and only a cache
        return _connect(space, again=False)
    return db
