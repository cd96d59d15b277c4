"""A backup is itself a home: it can be verified and queried where it lies, with --home."""

import shutil
import sqlite3
import tempfile
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import tomlkit

from slowwave.model.access import LOCAL_OWNER
from slowwave.model.errors import BadInputError, DamagedError, SlowwaveError
from slowwave.model.times import now
from slowwave.operations.backfill import note_copy
from slowwave.warehouse import lookup
from slowwave.warehouse.commit import write_views
from slowwave.warehouse.copies import copy_database, copy_space
from slowwave.warehouse.files import write_text
from slowwave.warehouse.integrity import find_damage
from slowwave.warehouse.locks import cycle_lock
from slowwave.warehouse.manifest import read_manifest
from slowwave.warehouse.principals import TOKENS
from slowwave.warehouse.snapshot import Snapshot
from slowwave.warehouse.space import Space, storage_url


def back_up(spaces: list[Space], folder: Path) -> None:
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise BadInputError(f"{folder} is not empty. A backup needs a new folder.")
    for space in spaces:
        space.refresh()
        _checked_copy(space, Space.at(folder, space.name))
        note_copy(space, "backup", str(folder), LOCAL_OWNER)
    copy_home_files(spaces[0].home, folder)


def restore(source: Space, target: Space) -> Path | None:
    """Returns where the space that was replaced now lies."""
    if not target.exists():
        _checked_copy(source, target)
        target.refresh()
        note_copy(target, "backup", str(source.home), LOCAL_OWNER)
        if source.name != target.name and (original := Space.at(target.home, source.name)).exists():
            note_copy(original, "space", target.name, LOCAL_OWNER)
        return None
    if target.storage:
        raise BadInputError("A space in a bucket cannot be replaced, since other machines cache it. Use --into.")
    if problems := find_damage(source):
        raise DamagedError(f"The backup is damaged: {problems[0]}")
    aside = target.home / "replaced" / f"{target.name}-{now():%Y%m%dT%H%M%S%f}"
    aside.parent.mkdir(exist_ok=True)
    with cycle_lock(target):
        copies = _copies_of(target)
        _let_go(target)
        target.folder.rename(aside)
        _checked_copy(source, target)
    for what, where in [*copies, ("backup", str(source.home)), ("backup", str(aside))]:
        note_copy(target, what, where, LOCAL_OWNER)
    return aside


def _copies_of(space: Space) -> list[tuple[str, str]]:
    """`forget` must still list those that were made since the backup. A space past reading can tell of none."""
    with suppress(SlowwaveError, sqlite3.Error):
        return [(copy.body["what"], copy.body["where"]) for copy in Snapshot(space).of_kind("copy")]
    return []


def copy_home_files(source: Path, target: Path) -> None:
    """The settings and the token hashes, unless the target has its own."""
    if (source / "slowwave.toml").exists() and not (target / "slowwave.toml").exists():
        shutil.copyfile(source / "slowwave.toml", target / "slowwave.toml")
        if storage_url(target):  # a backup stands alone; it is no cache of the bucket
            settings = tomlkit.parse((target / "slowwave.toml").read_text(encoding="utf-8-sig"))
            del settings["storage"]
            write_text(target / "slowwave.toml", tomlkit.dumps(settings))
    if (source / TOKENS).exists() and not (target / TOKENS).exists():
        copy_database(source / TOKENS, target / TOKENS)


def _checked_copy(source: Space, target: Space) -> None:
    """The copy appears under its name only once it is whole and verified."""
    target.home.mkdir(mode=0o700, parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=target.home, prefix=".copying-") as folder:
        draft = replace(target, folder=Path(folder, "space"))
        copy_space(source, draft)
        problems = find_damage(draft)
        _let_go(draft)
        if problems:
            raise DamagedError(f"{source.folder} is damaged, so it was not copied: {problems[0]}")
        target.folder.parent.mkdir(exist_ok=True)
        shutil.rmtree(target.folder, ignore_errors=True)  # at most a lock file: the space does not exist
        draft.folder.rename(target.folder)
    write_views(target, read_manifest(target))


def _let_go(space: Space) -> None:
    lookup.disconnect(space.inbox)
    lookup.disconnect(space.lookup)
