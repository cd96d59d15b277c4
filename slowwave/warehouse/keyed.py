"""Items in SQLite, for durable appends and for look-ups by key. Standard library only.

The inbox holds events this way, and `lookup.sqlite` mirrors the derived items.
"""

import json
import sqlite3
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import Any

from slowwave.model.item import Item, to_json
from slowwave.model.times import from_micros, to_micros

PATIENCE = 120  # seconds to wait for another writer

_SCHEMA = """
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS items (
    seq INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, kind TEXT NOT NULL, occurred_at INTEGER NOT NULL,
    time_exact INTEGER, actor TEXT, role TEXT, origin TEXT, conversation TEXT, context TEXT, key TEXT, target TEXT,
    replaces TEXT, needs_all TEXT, needs_any TEXT, source TEXT, position INTEGER, trusted INTEGER,
    received_at INTEGER, principal TEXT, grant_id TEXT, policy_version INTEGER, digest TEXT, body TEXT, text TEXT
);
CREATE INDEX IF NOT EXISTS by_kind ON items (kind, key);
CREATE INDEX IF NOT EXISTS by_time ON items (occurred_at);
CREATE INDEX IF NOT EXISTS records_by_time ON items (occurred_at) WHERE origin = 'system';
CREATE INDEX IF NOT EXISTS by_conversation ON items (conversation) WHERE conversation IS NOT NULL;
CREATE INDEX IF NOT EXISTS by_target ON items (target) WHERE target IS NOT NULL;
CREATE INDEX IF NOT EXISTS by_replaces ON items (replaces) WHERE replaces IS NOT NULL;
CREATE INDEX IF NOT EXISTS by_slot ON items (kind, key, json_extract(body, '$.predicate'), actor) WHERE kind = 'claim';
CREATE TABLE IF NOT EXISTS needs (input TEXT, item TEXT, PRIMARY KEY (input, item)) WITHOUT ROWID;
PRAGMA user_version = 1;
COMMIT;
"""
COLUMNS = (
    *("seq", "id", "kind", "occurred_at", "time_exact", "actor", "role", "origin", "conversation", "context", "key"),
    *("target", "replaces", "needs_all", "needs_any", "source", "position", "trusted", "received_at", "principal"),
    *("grant_id", "policy_version", "digest", "body", "text"),
)
_INSERT = f"INSERT INTO items VALUES ({', '.join('?' * len(COLUMNS))})"
_decode = json.JSONDecoder().raw_decode  # stored JSON has no space around it to skip
_arrival = lru_cache(maxsize=64)(from_micros)  # rows that arrived together share one time


def connect(path: Path | None) -> sqlite3.Connection:
    """Opens a store, making it if need be. With no path it is an empty one in memory."""
    db = sqlite3.connect(path or ":memory:", timeout=PATIENCE, isolation_level=None, check_same_thread=False)
    db.execute("PRAGMA synchronous = FULL")
    db.execute("PRAGMA secure_delete = ON")
    if db.execute("PRAGMA user_version").fetchone()[0] == 0:
        _use_wal(db)
        db.executescript(_SCHEMA)
    return db


def _use_wal(db: sqlite3.Connection) -> None:
    # Changing the journal mode ignores the busy timeout, and two first writers can meet here.
    deadline = time.monotonic() + PATIENCE
    while True:
        try:
            db.execute("PRAGMA journal_mode = WAL")
            return
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                raise
            time.sleep(0.02)


@contextmanager
def transaction(db: sqlite3.Connection) -> Iterator[None]:
    db.execute("BEGIN IMMEDIATE")
    with db:
        yield


def last_seq(db: sqlite3.Connection) -> int:
    return int(db.execute("SELECT coalesce(max(seq), 0) FROM items").fetchone()[0])


def insert(db: sqlite3.Connection, items: Sequence[Item]) -> None:
    insert_rows(db, map(to_row, items), ((item.id, [*item.needs_all, *item.needs_any]) for item in items))


def insert_rows(db: sqlite3.Connection, rows: Iterable[Sequence[Any]], inputs: Iterable[tuple[str, list[str]]]) -> None:
    """`inputs` pairs each row's id with the ids that it needs."""
    db.executemany(_INSERT, rows)
    db.executemany("INSERT OR IGNORE INTO needs VALUES (?, ?)", ((each, id) for id, ids in inputs for each in ids))


def select(
    db: sqlite3.Connection, clauses: str, parameters: Iterable[object] = (), derived: bool = False
) -> list[Item]:
    return [from_row(row, derived) for row in db.execute(f"SELECT * FROM items {clauses}", tuple(parameters))]


def to_row(i: Item) -> tuple[Any, ...]:
    return (
        *(i.seq, i.id, i.kind, to_micros(i.occurred_at), i.time_exact, i.actor, i.role, i.origin, i.conversation),
        *(_pack(i.context), i.key, i.target, i.replaces, _pack(i.needs_all), _pack(i.needs_any), i.source, i.position),
        *(i.trusted, to_micros(i.received_at), i.principal, i.grant_id, i.policy_version, i.digest),
        *(to_json(i.body) if i.body else "{}", i.text),
    )


def from_row(row: Sequence[Any], derived: bool = False) -> Item:
    i = Item.__new__(Item)  # a call with so many keywords would cost more than reading the row
    (
        i.seq, i.id, i.kind, occurred_at, time_exact, i.actor, i.role, i.origin, i.conversation,
        context, i.key, i.target, i.replaces, needs_all, needs_any, i.source, i.position,
        trusted, received_at, i.principal, i.grant_id, i.policy_version, i.digest, body, i.text,
    ) = row  # fmt: skip
    i.occurred_at, i.received_at = from_micros(occurred_at), _arrival(received_at)
    i.time_exact, i.trusted, i.derived = bool(time_exact), bool(trusted), derived
    i.context, i.needs_all, i.needs_any = unpack(context), unpack(needs_all), unpack(needs_any)
    i.body = {} if body == "{}" else _decode(body)[0]
    return i


def _pack(values: list[str]) -> str | None:
    return to_json(values) if values else None


def unpack(stored: str | None) -> list[str]:
    return list(_unpacked(stored)) if stored else []


@lru_cache(maxsize=256)  # a few contexts recur on most rows
def _unpacked(stored: str) -> tuple[str, ...]:
    return tuple(_decode(stored)[0])
