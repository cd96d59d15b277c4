"""Tokens name a principal across the home; grants say what it may do in one space. Standard library only."""

import hashlib
import os
import sqlite3
from contextlib import closing
from pathlib import Path

from slowwave.model.access import LOCAL_OWNER, Caller
from slowwave.model.errors import NotAllowedError
from slowwave.model.kinds.governance import Granted
from slowwave.warehouse import keyed
from slowwave.warehouse.space import Space

TOKENS = "tokens.sqlite"


def issue_token(home: Path, name: str) -> str:
    """A new token. Only its hash is kept."""
    token = f"slw_{os.urandom(24).hex()}"
    with closing(_open(home)) as db, db:
        db.execute("INSERT INTO tokens VALUES (?, ?)", (_hash(token), name))
    return token


def revoke_tokens(home: Path, name: str) -> int:
    with closing(_open(home)) as db, db:
        return db.execute("DELETE FROM tokens WHERE principal = ?", (name,)).rowcount


def principal_of(home: Path, token: str) -> str:
    if (home / TOKENS).exists():
        with closing(_open(home)) as db:
            if row := db.execute("SELECT principal FROM tokens WHERE hash = ?", (_hash(token),)).fetchone():
                return str(row[0])
    raise NotAllowedError("The token is unknown or was revoked. The owner can issue one with: slowwave grant")


def caller_named(space: Space, name: str) -> Caller:
    """The principal with its latest grant in the space, which replaces all earlier ones."""
    if name == LOCAL_OWNER.name:
        return LOCAL_OWNER
    if space.inbox.exists():
        with closing(keyed.connect(space.inbox)) as db:
            for grant in keyed.select(db, "WHERE kind = 'grant' AND key = ? ORDER BY seq DESC LIMIT 1", [name]):
                return Caller(name, frozenset(Granted.of(grant).permissions), grant.id, space.name)
    return Caller(name, frozenset(), space=space.name)


def authenticate(space: Space, token: str | None) -> Caller:
    return caller_named(space, principal_of(space.home, token)) if token else LOCAL_OWNER


def _hash(token: str) -> str:
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()


def _open(home: Path) -> sqlite3.Connection:
    db = sqlite3.connect(home / TOKENS, timeout=keyed.PATIENCE)
    db.execute("CREATE TABLE IF NOT EXISTS tokens (hash TEXT PRIMARY KEY, principal TEXT NOT NULL)")
    return db
