"""Keeps the number of files small, and removes those that no reader can still be using."""

import time
from collections.abc import Sequence

from slowwave.warehouse.commit import committing, listed_files
from slowwave.warehouse.locks import writer_lock
from slowwave.warehouse.manifest import Part, read_manifest
from slowwave.warehouse.parquet import read_part, write_part
from slowwave.warehouse.space import Space

MANY_FILES = 12
FULL_ROWS = 100_000
# Readers take no lock, so a replaced file stays this long for those that opened an earlier commit.
GRACE_SECONDS = 24 * 3600


def compact(space: Space) -> int:
    """Joins each table's run of small, recent files into one. Returns how many files were joined."""
    manifest = read_manifest(space)
    runs = {table: run for table, parts in manifest.tables.items() if len(run := _small_tail(parts)) >= MANY_FILES}
    if not runs:
        return 0
    with committing(space) as after:
        for table in runs:
            parts = after.tables[table]
            run = runs[table] = _small_tail(parts)
            joined = write_part(space, table, after.commit, [read_part(space, table, part) for part in run])
            parts[-len(run) :] = [joined]
    return sum(map(len, runs.values()))


def _small_tail(parts: Sequence[Part]) -> list[Part]:
    """The last files, up to one that dwarfs them all, so that a row is rewritten only a few times."""
    run: list[Part] = []
    rows = 0
    for part in reversed(parts):
        if run and (rows + part.rows > FULL_ROWS or part.rows > max(4 * rows, 1000)):
            break
        run.insert(0, part)
        rows += part.rows
    return run


def clean_up(space: Space, grace: float = GRACE_SECONDS) -> int:
    """Deletes replaced files, and those that a crash left, once the grace has passed."""
    with writer_lock(space):
        listed, limit = listed_files(read_manifest(space)), time.time() - grace
        stale = [
            path
            for path in (*space.tables.glob("*/*"), *space.folder.glob(".*.tmp"))
            if path.relative_to(space.folder).as_posix() not in listed and path.stat().st_mtime <= limit
        ]
        for path in stale:
            path.unlink()
    return len(stale)
