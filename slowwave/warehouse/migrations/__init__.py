"""Brings an older space up to this release's format.

The module `to_N.py` has `upgrade(space, manifest)`, which turns format N-1 into N by writing new files and editing the
manifest. Each runs in a commit of its own, so a crash leaves the space whole in one format or the next.
"""

from importlib import import_module

from slowwave.warehouse.commit import committing
from slowwave.warehouse.locks import writer_lock
from slowwave.warehouse.manifest import Manifest, read_manifest
from slowwave.warehouse.space import Space


def migrate(space: Space) -> Manifest:
    with writer_lock(space):
        while (current := read_manifest(space)).outdated:
            with committing(space) as manifest:
                manifest.format += 1
                import_module(f"{__name__}.to_{manifest.format}").upgrade(space, manifest)
    return current
