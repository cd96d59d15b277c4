"""Mends a space from its second copies: the inbox for events, and a spare for every other file."""

import os
import shutil
import sqlite3
from contextlib import closing, suppress
from pathlib import Path

import pyarrow.compute as pc

from slowwave.model.errors import DamagedError
from slowwave.model.item import Item
from slowwave.model.times import EPOCH
from slowwave.warehouse import keyed, ledger_file, lookup, parquet
from slowwave.warehouse.commit import committing
from slowwave.warehouse.files import replacing, sha256
from slowwave.warehouse.inbox import ERASED
from slowwave.warehouse.integrity import damaged_parts, store_fault
from slowwave.warehouse.locks import cycle_lock, writer_lock
from slowwave.warehouse.manifest import Manifest, Part, read_manifest, write_manifest
from slowwave.warehouse.space import Space

_NO_COPY = "Restore a backup, or replay the evidence into a new space with: slowwave backfill --into SPACE"


def looks_cut_short(space: Space) -> bool:
    """A test cheap enough for every cycle: each listed file is there, and ends as Parquet does."""
    try:
        for part in (part for parts in read_manifest(space).tables.values() for part in parts):
            with (space.folder / part.path).open("rb") as file:
                file.seek(-4, os.SEEK_END)
                if file.read() != b"PAR1":
                    return True
    except (OSError, DamagedError):
        return True
    return False


def repair(space: Space) -> list[str]:
    """Returns what was mended. Raises DamagedError if both copies of something are gone."""
    if space.storage and space.cache_mark.exists():
        from slowwave.warehouse.remote.cache import fetch_again

        fetch_again(space)
        return ["fetched the space from the bucket again"]
    with cycle_lock(space), writer_lock(space):
        mended = _mend_manifest(space)
        for table, part, _ in list(damaged_parts(space, read_manifest(space))):
            (_rebuild_events if table == "events" else _restore_spare)(space, part)
            mended.append(f"rebuilt {part.path}")
        manifest = read_manifest(space)
        mended += ledger_file.mend(space)
        if _inbox_is_lost(space, manifest):
            ledger_file.forget_positions(space)  # first, so that a repair that is cut short cannot leave them
            mended += _mend_inbox(space, manifest)
        if store_fault(space.lookup) or _mirror_is_off(space, manifest):
            _remove_database(space.lookup)
            lookup.derived_store(space, manifest)
            mended.append(f"rebuilt {space.lookup.name}")
    return mended


def _mend_manifest(space: Space) -> list[str]:
    with suppress(DamagedError):
        read_manifest(space)
        return []
    if not space.spare_manifest.exists():
        raise DamagedError(f"{space.manifest} is damaged, and has no spare. Restore a backup.")
    write_manifest(space, read_manifest(space, spare=True))
    return [f"restored {space.manifest.name} from its spare"]


def _restore_spare(space: Space, part: Part) -> None:
    spare = space.folder / part.spare
    if not spare.exists() or sha256(spare) != part.sha256:
        raise DamagedError(f"{part.path} and its spare are both damaged. {_NO_COPY}")
    with replacing(space.folder / part.path) as draft:
        shutil.copyfile(spare, draft)


def _rebuild_events(space: Space, part: Part) -> None:
    """Parts are in order of arrival, so this one holds the next so many events after the part before it."""
    with committing(space) as manifest, closing(keyed.connect(space.inbox)) as db:
        parts = manifest.tables["events"]
        place = parts.index(part)
        after = pc.max(parquet.read_part(space, "events", parts[place - 1])["seq"]).as_py() if place else 0
        refused = ",".join(map(str, manifest.refused))
        query = f"SELECT * FROM items WHERE seq > ? AND seq NOT IN ({refused}) ORDER BY seq LIMIT ?"
        rows = db.execute(query, [after, part.rows]).fetchall()
        if len(rows) < part.rows or rows[-1][0] > manifest.watermark:
            raise DamagedError(f"{part.path} is damaged, and the inbox lacks its events too. Restore a backup.")
        events = parquet.filled(parquet.from_keyed(rows), commit_no=manifest.commit)
        parts[place] = parquet.write_part(space, "events", manifest.commit, [events])


def _inbox_is_lost(space: Space, manifest: Manifest) -> bool:
    if store_fault(space.inbox):
        return True
    with closing(keyed.connect(space.inbox)) as db:
        last = keyed.last_seq(db)
    return last < manifest.watermark or (last == 0 and ledger_file.counts_events(space))


def _mend_inbox(space: Space, manifest: Manifest) -> list[str]:
    newer, whole = _salvage(space.inbox, manifest.watermark)
    with replacing(space.inbox) as draft:
        with closing(keyed.connect(draft)) as db:
            lookup.copy_from_table(db, space, manifest, "events")
            # Quarantined events are in no table, but their places in the order of arrival stay taken.
            gaps = [Item(id=f"$refused-{seq}", kind=ERASED, occurred_at=EPOCH, seq=seq) for seq in manifest.refused]
            with keyed.transaction(db):
                keyed.insert(db, [*gaps, *newer])
        _remove_database(space.inbox)
    note = f"rebuilt {space.inbox.name} from the tables, with {len(newer):,} newer events"
    lost = "others that arrived since the last cycle could not be read: ingest them again. Sources are read anew"
    return [note if whole else f"{note}; {lost}"]


def _salvage(path: Path, after: int) -> tuple[list[Item], bool]:
    """The events past the watermark that can still be read, and whether that is all of them."""
    found: list[Item] = []
    try:
        with closing(sqlite3.connect(path)) as db:
            db.execute("PRAGMA writable_schema = ON")  # lets SQLite open a file that is shorter than its header says
            found.extend(map(keyed.from_row, db.execute("SELECT * FROM items WHERE seq > ? ORDER BY seq", [after])))
    except (sqlite3.DatabaseError, ValueError, TypeError):
        return found, False
    return found, bool(found)


def _mirror_is_off(space: Space, manifest: Manifest) -> bool:
    if not space.lookup.exists():
        return False
    with closing(keyed.connect(space.lookup)) as db:
        rows, last = db.execute("SELECT count(*), coalesce(max(seq), 0) FROM items").fetchone()
    return bool(last > manifest.last_derived or rows != last)


def _remove_database(path: Path) -> None:
    lookup.disconnect(path)
    for suffix in ("-wal", "-shm", ""):
        path.with_name(path.name + suffix).unlink(missing_ok=True)
