"""The only code that rewrites stored rows. Every function may be repeated after a crash."""

import shutil
import sqlite3
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import closing
from functools import partial
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from slowwave.model.item import Item, to_json
from slowwave.warehouse import keyed, lookup, parquet
from slowwave.warehouse.commit import committing, listed_files
from slowwave.warehouse.compaction import clean_up
from slowwave.warehouse.locks import writer_lock
from slowwave.warehouse.manifest import Part, read_manifest
from slowwave.warehouse.remote import event_log
from slowwave.warehouse.remote.bucket import Bucket
from slowwave.warehouse.remote.publishing import sweep
from slowwave.warehouse.space import Space

_AMONG = "IN (SELECT value FROM json_each(?))"
_READERS_PATIENCE = 20  # seconds to wait for readers to let go of a log
# Returns a file's rows as they should be, or None if they already are.
_Edit = Callable[[pa.Table], pa.Table | None]


def overwrite(space: Space, items: Sequence[Item], ids: Collection[str], refusals: Collection[str]) -> None:
    """Puts each item in the place of the row with its seq, everywhere, and deletes the files that held the old rows.

    `ids` lose their salience, and `refusals` leave the quarantine.
    """
    events, derived = [item for item in items if not item.derived], [item for item in items if item.derived]
    edits: dict[str, _Edit] = {
        "events": partial(_with_items, events),
        "derived": partial(_with_items, derived),
        "salience": partial(_without_ids, ids),
        "quarantine": partial(_without_ids, refusals),
        "cycle_log": _without_errors,
    }
    with writer_lock(space):
        lookup.derived_store(space, read_manifest(space))  # so that nobody fills it from the old files later
        _overwrite_keyed(space.inbox, events)
        if space.storage:
            event_log.overwrite(space, events)
        with committing(space, erasing=True) as manifest:
            for table in edits.keys() & manifest.tables.keys():
                parts = (_edited(space, table, part, edits[table], manifest.commit) for part in manifest.tables[table])
                manifest.tables[table] = [part for part in parts if part]
        # After the tables: an id that is free here may be derived again.
        _overwrite_keyed(space.lookup, derived)
        clean_up(space, grace=-float("inf"))
        if space.storage:
            sweep(space)
            Bucket.of(space).delete_old_versions()
            space.refresh()  # this cache now forgets as the others will, before its index is built again
    space.failure_note.unlink(missing_ok=True)  # an error may quote memory
    shutil.rmtree(space.folder / "spill", ignore_errors=True)
    scrub_stores(space)


def overwrite_changed(path: Path, items: Sequence[Item]) -> None:
    """Overwrites those rows of a keyed store that differ from these items."""
    if path.exists():
        with closing(keyed.connect(path)) as db:
            stored = db.execute(f"SELECT * FROM items WHERE seq {_AMONG}", [to_json([item.seq for item in items])])
            rows = {row[0]: row for row in stored}
        _overwrite_keyed(path, [item for item in items if item.seq in rows and rows[item.seq] != keyed.to_row(item)])


def _overwrite_keyed(path: Path, items: Sequence[Item]) -> None:
    """In place, because other processes hold connections to the file."""
    if not items:
        return
    seqs = [to_json([item.seq for item in items])]
    with closing(keyed.connect(path)) as db, keyed.transaction(db):
        db.execute(f"DELETE FROM needs WHERE item IN (SELECT id FROM items WHERE seq {_AMONG})", seqs)
        db.execute(f"DELETE FROM items WHERE seq {_AMONG}", seqs)
        keyed.insert(db, items)


def scrub_stores(space: Space) -> None:
    """Secure deletion zeroes the deleted row, but not copies left when pages were split. So every page is rewritten."""
    for path in filter(Path.exists, (space.inbox, space.lookup)):
        with closing(keyed.connect(path)) as db:
            db.execute("VACUUM")
            _empty_log(db)


def _empty_log(db: sqlite3.Connection) -> bool:
    db.execute(f"PRAGMA busy_timeout = {int(_READERS_PATIENCE * 1000)}")
    return not db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]


def _edited(space: Space, table: str, part: Part, edit: _Edit, commit: int) -> Part | None:
    if (rows := edit(parquet.read_part(space, table, part))) is None:
        return part
    return parquet.write_part(space, table, commit, [rows]) if len(rows) else None


def _with_items(items: Sequence[Item], rows: pa.Table) -> pa.Table | None:
    by_seq = {item.seq: item for item in items}
    hit = pc.is_in(rows["seq"], pa.array(by_seq, pa.int64()))
    if not len(old := rows.filter(hit)):
        return None
    new = parquet.from_keyed([keyed.to_row(by_seq[seq]) for seq in old["seq"].to_pylist()])
    for stamp in ("commit_no", "cycle"):
        new = new.set_column(new.schema.get_field_index(stamp), stamp, old[stamp])
    return pa.concat_tables([rows.filter(pc.invert(hit)), new]).sort_by("seq")


def _without_ids(ids: Collection[str], rows: pa.Table) -> pa.Table | None:
    kept = rows.filter(pc.invert(pc.is_in(rows["id"], pa.array(ids, pa.string()))))
    return kept if len(kept) < len(rows) else None


def _without_errors(rows: pa.Table) -> pa.Table | None:
    """An error may quote any part of any memory, so only the name of its stage stays."""
    errors = rows["error"].to_pylist()
    blanked = [error and f"{error.partition(':')[0]}: (erased by forget)" for error in errors]
    if blanked == errors:
        return None
    return rows.set_column(rows.schema.get_field_index("error"), "error", pa.array(blanked, pa.string()))


def left_behind(space: Space, items: Sequence[Item]) -> Iterator[str]:
    """Reads every store again, and says where it holds anything other than these items in their places."""
    with writer_lock(space):
        manifest = read_manifest(space)
        for table, path in (("events", space.inbox), ("derived", space.lookup)):
            wanted = {item.seq: keyed.to_row(item) for item in items if item.derived == (table == "derived")}
            for part in manifest.tables.get(table, []) if wanted else ():
                rows = pq.read_table(space.folder / part.path, filters=[("seq", "in", list(wanted))], partitioning=None)
                if any(row != wanted[row[0]] for row in parquet.to_keyed(rows)):
                    yield f"{part.path} still holds erased rows"
            if path.exists():
                with closing(keyed.connect(path)) as db:
                    stored = db.execute(f"SELECT * FROM items WHERE seq {_AMONG}", [to_json(list(wanted))]).fetchall()
                    if any(row != wanted[row[0]] for row in stored):
                        yield f"{path.name} still holds erased rows"
                    if not _empty_log(db):
                        yield f"{path.name}-wal could not be emptied, because another process is reading it"
        files = {path.relative_to(space.folder).as_posix() for path in space.tables.glob("*/*")}
        yield from (f"{path} is an old file that was not deleted" for path in sorted(files - listed_files(manifest)))
        if space.storage:
            yield from _left_in_bucket(space, items, listed_files(manifest))


def _left_in_bucket(space: Space, items: Sequence[Item], listed: set[str]) -> Iterator[str]:
    bucket, wanted = Bucket.of(space), {item.seq: keyed.to_row(item) for item in items if not item.derived}
    for events in event_log.appends_after(space, 0):
        if any(event.seq in wanted and keyed.to_row(event) != wanted[event.seq] for event in events):
            yield f"{bucket.url}/inbox still holds erased rows"
    yield from (f"{bucket.url}/{key} was not deleted" for key in bucket.keys("tables/") if key not in listed)
