"""Makes a commit the bucket's: upload its files, then swap the head by a conditional write."""

from slowwave.model.errors import StaleError
from slowwave.warehouse.manifest import Manifest, parse_manifest, parts_of
from slowwave.warehouse.remote.bucket import Bucket
from slowwave.warehouse.remote.cache import refresh
from slowwave.warehouse.remote.head import LeaseLostError, head_attempts, read_head, write_head
from slowwave.warehouse.space import Space


def publish(space: Space, before: Manifest, after: Manifest, erasing: bool) -> None:
    """Raises StaleError if another machine committed first, and LeaseLostError if one took the lease."""
    if not space.cache_mark.exists():
        refresh(space, create=True)
    bucket = Bucket.of(space)
    for part in set(parts_of(after)) - set(parts_of(before)):
        bucket.upload(part.path, space.folder / part.path)
    try:
        for head, tag in head_attempts(space):
            if parse_manifest(space, head.manifest or {}).commit != before.commit:
                raise StaleError("Another machine committed meanwhile. Try again.")
            head.manifest = vars(after)
            if erasing:
                head.erasures, head.failure = head.erasures + 1, None  # an error may quote memory
            if write_head(space, head, tag):
                break
    except (StaleError, LeaseLostError):
        sweep(space)  # what was just uploaded may hold words that were forgotten meanwhile
        refresh(space)
        raise
    if set(parts_of(before)) - set(parts_of(after)):
        sweep(space)


def sweep(space: Space) -> None:
    """Deletes the files that no commit can list any more. A name begins with the commit that it was written for."""
    bucket = Bucket.of(space)
    if found := read_head(space):
        manifest = parse_manifest(space, found[0].manifest or {})
        for key in set(bucket.keys("tables/")) - {part.path for part in parts_of(manifest)}:
            written_for = key.rpartition("/")[2].partition("-")[0]
            if written_for.isdecimal() and int(written_for) <= manifest.commit:
                bucket.delete(key)
