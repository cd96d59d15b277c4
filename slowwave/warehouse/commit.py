"""Atomic commits: write new Parquet files, then swap the manifest."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from copy import deepcopy

from slowwave.model.errors import StaleError
from slowwave.warehouse.engine import views_script
from slowwave.warehouse.files import write_text
from slowwave.warehouse.locks import writer_lock
from slowwave.warehouse.manifest import Manifest, parts_of, read_manifest, write_manifest
from slowwave.warehouse.space import Space


@contextmanager
def committing(space: Space, expected: int | None = None, *, erasing: bool = False) -> Iterator[Manifest]:
    """Yields the next manifest to fill in, under the writer lock, and publishes it unless the block raises.

    `expected` is the commit that the changes were computed from. `erasing` tells a bucket's caches to forget too.
    """
    with writer_lock(space):
        if expected is None:
            space.refresh()
        before = read_manifest(space)
        if expected is not None and before.commit != expected:
            raise StaleError(f"The space moved from commit {expected} to {before.commit} meanwhile. Try again.")
        after = deepcopy(before)
        after.commit += 1
        yield after
        if space.storage:
            from slowwave.warehouse.remote.publishing import publish

            publish(space, before, after, erasing)
        swap_manifest(space, before, after)


def swap_manifest(space: Space, before: Manifest, after: Manifest) -> None:
    for path in listed_files(before) - listed_files(after):
        with suppress(FileNotFoundError):
            os.utime(space.folder / path)  # clean-up counts a replaced file's grace from here
    write_manifest(space, after)
    write_views(space, after)


def write_views(space: Space, manifest: Manifest) -> None:
    write_text(space.folder / "views.sql", views_script(space, manifest))


def listed_files(manifest: Manifest) -> set[str]:
    return {path for part in parts_of(manifest) for path in (part.path, part.spare)}
