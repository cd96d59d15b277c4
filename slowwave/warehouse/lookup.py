"""The keyed stores behind warm reads: the inbox, and a mirror of `derived` that follows the commits."""

import sqlite3
import threading
from operator import add
from pathlib import Path

from slowwave.model.errors import DamagedError
from slowwave.warehouse import keyed
from slowwave.warehouse.manifest import Manifest
from slowwave.warehouse.space import Space

_KEPT_OPEN = 16
_thread = threading.local()


def connection(path: Path) -> sqlite3.Connection:
    """This thread's connection to a store. Reading a store that does not exist creates nothing."""
    try:
        identity = (path, path.stat().st_ino)
    except FileNotFoundError:
        return keyed.connect(None)
    kept: dict[tuple[Path, int], sqlite3.Connection] = _thread.__dict__.setdefault("kept", {})
    if identity not in kept:
        if len(kept) >= _KEPT_OPEN:
            del kept[next(iter(kept))]
        try:
            kept[identity] = keyed.connect(path)
        except sqlite3.OperationalError:
            raise
        except sqlite3.DatabaseError as error:
            raise DamagedError(f"{path} is damaged ({error}). Run: slowwave verify --repair") from None
    return kept[identity]


def derived_store(space: Space, manifest: Manifest) -> sqlite3.Connection:
    """The mirror, first brought up to the commit if a crash or a deletion left it behind."""
    if manifest.last_derived and not space.lookup.exists():
        keyed.connect(space.lookup).close()
    db = connection(space.lookup)
    if keyed.last_seq(db) < manifest.last_derived:
        copy_from_table(db, space, manifest, "derived")
    return db


def copy_from_table(db: sqlite3.Connection, space: Space, manifest: Manifest, table: str) -> None:
    """Adds the table's rows that come after the store's last one."""
    import pyarrow.compute as pc

    from slowwave.warehouse.parquet import read_part, to_keyed

    with keyed.transaction(db):
        held = keyed.last_seq(db)
        for part in reversed(manifest.tables.get(table, [])):
            stored = read_part(space, table, part)
            rows = stored.filter(pc.field("seq") > held)
            ids, needs_all, needs_any = (rows[name].to_pylist() for name in ("id", "needs_all", "needs_any"))
            keyed.insert_rows(db, to_keyed(rows), zip(ids, map(add, needs_all, needs_any), strict=True))
            if len(rows) < len(stored):
                break


def disconnect(path: Path | None = None) -> None:
    """Closes this thread's connections: to a store that is about to be replaced, or to all."""
    kept = _thread.__dict__.get("kept", {})
    for identity in [identity for identity in kept if path in (None, identity[0])]:
        kept.pop(identity).close()
