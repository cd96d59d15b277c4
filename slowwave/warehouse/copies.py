"""A consistent copy of a space, taken while others write to it."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

from slowwave.warehouse.commit import listed_files, write_views
from slowwave.warehouse.manifest import read_manifest, write_manifest
from slowwave.warehouse.space import Space


def copy_space(source: Space, target: Space) -> None:
    """Copies what cannot be rebuilt. The manifest is read first, so the copied inbox can only be ahead of it."""
    manifest = read_manifest(source)
    target.folder.mkdir(parents=True, exist_ok=True)
    for path in listed_files(manifest):
        if path.endswith(".parquet") or (source.folder / path).exists():
            (target.folder / path).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(source.folder / path, target.folder / path)
    for database in source.folder.glob("*.sqlite"):
        if database != source.lookup and not database.name.endswith(".cache.sqlite"):
            copy_database(database, target.folder / database.name)
    write_manifest(target, manifest)
    write_views(target, manifest)


def copy_database(source: Path, target: Path) -> None:
    with closing(sqlite3.connect(source)) as original, closing(sqlite3.connect(target)) as copy:
        original.backup(copy)
