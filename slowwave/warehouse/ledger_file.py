"""The file that lists a space's sources and how far each was read, and its spare. Standard library only.

A spare that lags only costs a second read.
"""

import sqlite3
from contextlib import closing
from pathlib import Path

from slowwave.model.errors import DamagedError
from slowwave.warehouse import keyed
from slowwave.warehouse.files import replacing
from slowwave.warehouse.space import Space

_NAME = "sources.sqlite"


def _paths(space: Space) -> tuple[Path, Path]:
    return space.folder / _NAME, space.folder / f"{_NAME}.spare"


def exists(space: Space) -> bool:
    return any(path.exists() for path in _paths(space))


def connect(space: Space) -> sqlite3.Connection:
    """One that was deleted or emptied comes back from its spare, or every source would be dropped in silence."""
    path, spare = _paths(space)
    db = sqlite3.connect(path, timeout=keyed.PATIENCE, isolation_level=None)
    try:
        if not db.execute("SELECT count(*) FROM sqlite_master").fetchone()[0] and spare.exists():
            with closing(sqlite3.connect(spare)) as copy:
                copy.backup(db)
    except sqlite3.OperationalError:
        db.close()
        raise
    except sqlite3.DatabaseError as error:
        db.close()
        raise DamagedError(f"{path} is damaged ({error}). Run: slowwave verify --repair") from None
    return db


def keep_spare(space: Space) -> None:
    """A damaged ledger never takes the place of a sound spare."""
    path, spare = _paths(space)
    if path.exists() and not _fault(path):
        with replacing(spare) as draft, closing(connect(space)) as db, closing(sqlite3.connect(draft)) as copy:
            db.backup(copy)


def hand_over(source: Space, target: Space) -> None:
    if exists(source) and not exists(target):
        with closing(connect(source)) as db, closing(connect(target)) as copy:
            db.backup(copy)


def fault(space: Space) -> str | None:
    found = _fault(_paths(space)[0])
    return found and f"{_NAME} is damaged: {found}"


def _fault(path: Path) -> str | None:
    if not path.exists():
        return None
    try:
        with closing(sqlite3.connect(path, timeout=keyed.PATIENCE)) as db:
            verdict = db.execute("PRAGMA quick_check(1)").fetchone()[0]
    except sqlite3.DatabaseError as error:
        verdict = str(error)
    return None if verdict == "ok" else str(verdict)


def mend(space: Space) -> list[str]:
    path, spare = _paths(space)
    if _fault(spare):
        spare.unlink()
    if not _fault(path):
        return []
    path.unlink()
    if not spare.exists():
        return [f"removed the damaged {_NAME}, which had no spare. Name your sources again: slowwave sources add PATH"]
    connect(space).close()
    return [f"restored {_NAME} from its spare"]


def counts_events(space: Space) -> bool:
    """Whether it holds that anything was stored. Events that --space-by sent elsewhere count too."""
    if not exists(space):
        return False
    with closing(connect(space)) as db:
        query = "SELECT 1 FROM files WHERE json_extract(state, '$.items') > 0"
        return _has_files(db) and bool(db.execute(query).fetchone())


def forget_positions(space: Space) -> None:
    """Has every file read again from its start, for when the inbox has lost events."""
    if exists(space):
        with closing(connect(space)) as db:
            if _has_files(db):
                db.execute("DELETE FROM files")
        keep_spare(space)


def _has_files(db: sqlite3.Connection) -> bool:
    return db.execute("SELECT 1 FROM sqlite_master WHERE name = 'files'").fetchone() is not None
