"""Brings the home's copy of a space up to what the bucket holds."""

import hashlib
import json
import os
import shutil
from contextlib import closing, suppress
from dataclasses import replace

from slowwave.model.errors import DamagedError, SlowwaveError
from slowwave.warehouse import keyed, lookup
from slowwave.warehouse.files import replacing, write_text
from slowwave.warehouse.locks import writer_lock
from slowwave.warehouse.manifest import Manifest, Part, parse_manifest, parts_of, read_manifest, write_manifest
from slowwave.warehouse.remote import event_log
from slowwave.warehouse.remote.bucket import Bucket
from slowwave.warehouse.remote.head import Head, change_head, read_head, require_conditional_writes, write_head
from slowwave.warehouse.space import Space

_UPLOADED_AT_ONCE = 5000
# What each machine makes for itself, and which may quote memory.
_MADE_HERE = ("index", "spill", "shown", "teachers.cache.sqlite*", "**/*.md")


def refresh(space: Space, *, create: bool = False) -> None:
    """A space that only the home has is uploaded. With `create`, one that neither has is begun."""
    if not (create or space.folder.exists() or read_head(space)):
        return
    with writer_lock(space):
        # Again if a file has gone: the bucket deletes one as soon as a later commit has replaced it.
        for _ in range(10):
            head = _head(space, create)
            if not (missing := head and _follow(space, head)):
                return
    raise DamagedError(f"{Bucket.of(space).url}/{missing} is missing or damaged. Restore a backup.")


def last_seen(space: Space) -> Head | None:
    """The head at the last contact, without its manifest."""
    return Head(**json.loads(space.cache_mark.read_bytes())) if space.cache_mark.exists() else None


def mark_seen(space: Space, head: Head) -> None:
    if (seen := replace(head, manifest=None)) != last_seen(space):
        write_text(space.cache_mark, json.dumps(vars(seen)))


def _head(space: Space, create: bool) -> Head | None:
    found, seen, url = read_head(space), last_seen(space), Bucket.of(space).url
    only_here = not seen and space.inbox.exists()
    if not found and not seen:
        if not (create or only_here):
            return None
        require_conditional_writes(space)
        new = Head(os.urandom(8).hex(), None if only_here else vars(Manifest()))
        if write_head(space, new, None) and only_here:
            mark_seen(space, seen := new)
            only_here = False
        found = read_head(space)
    if not found:
        raise SlowwaveError(f"{url} is gone. Check storage.url, or upload this copy by deleting {space.cache_mark}")
    head = found[0]
    if only_here or (seen and seen.id != head.id):
        raise SlowwaveError(f"{url} is another space than {space.folder}. Move the folder away, or rename it.")
    if head.manifest is None:
        if not seen:
            raise SlowwaveError(f"{url} is still being uploaded. Run any command on it in the home that it came from.")
        _upload(space)
        return _head(space, create)
    return head


def _upload(space: Space) -> None:
    manifest, bucket, after = read_manifest(space), Bucket.of(space), 0
    with closing(keyed.connect(space.inbox)) as db:
        while events := keyed.select(db, "WHERE seq > ? ORDER BY seq LIMIT ?", [after, _UPLOADED_AT_ONCE]):
            with suppress(event_log.PlaceTakenError):  # by an upload that was interrupted
                event_log.append(space, events)
            after = events[-1].seq
    for part in parts_of(manifest):
        bucket.upload(part.path, space.folder / part.path)
    change_head(space, manifest=vars(manifest))


def _follow(space: Space, head: Head) -> str | None:
    """Returns a file that could not be fetched, if any."""
    manifest = parse_manifest(space, head.manifest or {})
    if not (seen := last_seen(space)):
        mark_seen(space, seen := head)
    with closing(keyed.connect(space.inbox)) as db, keyed.transaction(db):
        event_log.catch_up(space, db)
    if missing := next((part.path for part in parts_of(manifest) if not _fetched(space, part)), None):
        return missing
    if not space.manifest.exists() or manifest.commit > read_manifest(space).commit:
        _adopt(space, manifest)
    if seen.erasures < head.erasures:
        _forget(space, manifest)
    mark_seen(space, head)
    return None


def _fetched(space: Space, part: Part) -> bool:
    if (space.folder / part.path).exists():
        return True
    found = Bucket.of(space).get(part.path)
    if not found or hashlib.sha256(found[0]).hexdigest() != part.sha256:
        return False
    with replacing(space.folder / part.path) as draft:
        draft.write_bytes(found[0])
    return True


def _adopt(space: Space, manifest: Manifest) -> None:
    if not manifest.tables:
        write_manifest(space, manifest)
        return
    from slowwave.warehouse.commit import swap_manifest  # loads DuckDB
    from slowwave.warehouse.compaction import clean_up

    swap_manifest(space, read_manifest(space), manifest)
    clean_up(space)


def _forget(space: Space, manifest: Manifest) -> None:
    """Takes every row from the bucket again, and deletes whatever was made from the old ones."""
    from slowwave.warehouse import erasure, parquet
    from slowwave.warehouse.compaction import clean_up

    for events in event_log.appends_after(space, 0):
        erasure.overwrite_changed(space.inbox, events)
    for part in manifest.tables.get("derived", []):
        rows = parquet.to_keyed(parquet.read_part(space, "derived", part))
        erasure.overwrite_changed(space.lookup, [keyed.from_row(row) for row in rows])
    clean_up(space, grace=-float("inf"))
    for path in (path for pattern in _MADE_HERE for path in list(space.folder.glob(pattern))):
        if path.is_dir():
            shutil.rmtree(path)
        else:
            path.unlink()
    erasure.scrub_stores(space)


def fetch_again(space: Space) -> None:
    """Mends a damaged cache by replacing all that it has from the bucket."""
    with writer_lock(space):
        _head(space, create=False)  # the copy is dropped only once the bucket is known to have the space
        lookup.disconnect()
        shutil.rmtree(space.tables, ignore_errors=True)
        for store in (space.manifest, space.inbox, space.lookup):
            for path in space.folder.glob(f"{store.name}*"):
                path.unlink()
        refresh(space)
