"""Atomic commits: write new Parquet files, then swap the manifest."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from copy import deepcopy

from slowwave.model.errors import StaleError
from slowwave.warehouse.engine import views_script
from slowwave.warehouse.files import write_text
from slowwave.warehouse.locks import writer_lock
from slowwave.warehouse.manifest import Manifest, read_manifest, write_manifest
from slowwave.warehouse.space import Space


@contextmanager
def committing(space: Space, expected: int | None = None) -> Iterator[Manifest]:
    """Yields the next manifest to fill in, under the writer lock, and publishes it unless the block raises.

    `expected` is the commit that the changes were computed from.
    """
    with writer_lock(space):
        before = read_manifest(space)
        if expected is not None and before.commit != expected:
            raise StaleError(f"The space moved from commit {expected} to {before.commit} meanwhile. Try again.")
        after = deepcopy(before)
        after.commit += 1
        yield after
        for path in listed_files(before) - listed_files(after):
            with suppress(FileNotFoundError):
                os.utime(space.folder / path)  # clean-up counts a replaced file's grace from here
        write_manifest(space, after)
        write_views(space, after)


def write_views(space: Space, manifest: Manifest) -> None:
    write_text(space.folder / "views.sql", views_script(space, manifest))


def listed_files(manifest: Manifest) -> set[str]:
    return {path for parts in manifest.tables.values() for part in parts for path in (part.path, part.spare)}
