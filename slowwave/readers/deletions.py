"""Tells which notes their writer has deleted. Nothing is retracted for it: a file may come back."""

import os
import sqlite3
from collections.abc import Iterable
from contextlib import closing, suppress
from pathlib import Path

from slowwave.model.errors import DamagedError
from slowwave.model.item import Item
from slowwave.warehouse import ledger_file
from slowwave.warehouse.snapshot import Snapshot
from slowwave.warehouse.space import Space

_DRAWN = ("fact", "claim", "constraint", "finding")


def deleted_notes(snapshot: Snapshot, items: Iterable[Item]) -> set[str]:
    """The ids of deleted passages, and of what was drawn from those alone."""
    items = list(items)
    drawn = [item for item in items if item.kind in _DRAWN]
    sources = snapshot.fetch({id for item in drawn for id in item.sources}) if drawn else {}
    deleted = _deleted_passages(snapshot.space, [*items, *sources.values()])
    return {item.id for item in items if item.id in deleted or (item.kind in _DRAWN and deleted >= set(item.sources))}


def _deleted_passages(space: Space, items: Iterable[Item]) -> set[str]:
    """Those that no file holds any more, in a source folder that is still there.

    Transcripts are left out: their clients clean them up, which says nothing about their content.
    """
    lost = [item for item in items if item.kind == "note" and item.source and not os.path.lexists(item.source)]
    if not lost or not ledger_file.exists(space):
        return set()
    from slowwave.readers.ledger import Ledger

    with suppress(DamagedError, sqlite3.DatabaseError), closing(Ledger(space)) as ledger:  # recall works without it
        folders = [path for (path,) in ledger.db.execute("SELECT path FROM sources") if os.path.lexists(path)]
        holders = {item.id: ledger.holders(item.id) for item in lost}
        return {id for id, paths in holders.items() if paths and all(_is_deleted(path, folders) for path in paths)}
    return set()


def _is_deleted(path: str, folders: list[str]) -> bool:
    """A note inside an archive has no file of its own, and one behind a closed folder may well be there."""
    try:
        Path(path).stat()
    except FileNotFoundError:
        return any(Path(path).is_relative_to(folder) for folder in folders)
    except OSError:
        pass
    return False
