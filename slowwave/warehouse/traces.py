"""Searches files for words, whatever wrote them: the check on an erasure that does not trust the erasure."""

import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing
from pathlib import Path

import polars as pl
import pyarrow.parquet as pq

_CHUNK, _OVERLAP = 1 << 24, 4096
_ROWS = 20_000


def files_holding(place: Path, probes: Sequence[str]) -> Iterator[Path]:
    """The file itself, or those in the folder."""
    for path in [place, *sorted(place.rglob("*"))] if probes else ():
        # A database is read with its log. To open that by itself would drop SQLite's locks.
        skipped = path.name.endswith((".sqlite-wal", ".sqlite-shm", ".lock"))
        if path.is_file() and not skipped and holds_any(path, probes):
            yield path


def holds_any(path: Path, probes: Sequence[str]) -> bool:
    try:
        try:
            return _found(_texts(path), probes)
        except (sqlite3.DatabaseError, ValueError):  # damaged, so only its bytes can be read
            return _found(_bytes(path), probes)
    except FileNotFoundError:
        return False
    except OSError:
        return True  # what cannot be read cannot be called clean


def _found(batches: Iterator[pl.Series], probes: Sequence[str]) -> bool:
    return any(texts.str.contains_any(list(probes)).any() for texts in batches)


def _texts(path: Path) -> Iterator[pl.Series]:
    if ".parquet" in path.suffixes:
        with pq.ParquetFile(path) as file:
            for batch in file.iter_batches(_ROWS):
                yield from (column for column in pl.DataFrame(batch) if column.dtype == pl.String)
    elif path.suffix == ".sqlite":
        # Through SQLite: closing the file by other means would drop the locks that this process holds on it.
        with closing(sqlite3.connect(path, timeout=60)) as db:
            for (table,) in db.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall():
                cursor = db.execute(f'SELECT * FROM "{table}"')
                while rows := cursor.fetchmany(_ROWS):
                    yield pl.Series([cell for row in rows for cell in row if isinstance(cell, str)], dtype=pl.String)
    else:
        yield from _bytes(path)


def _bytes(path: Path) -> Iterator[pl.Series]:
    with path.open("rb") as file:
        tail = b""
        while chunk := file.read(_CHUNK):
            yield pl.Series([(tail + chunk).decode(errors="replace")])
            tail = chunk[-_OVERLAP:]
