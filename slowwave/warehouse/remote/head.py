"""The one object that holds a space's manifest and its lease.

They share an object so that one conditional write checks both: whoever has lost the lease cannot publish.
"""

import json
import os
import random
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from slowwave.model.errors import DamagedError, SlowwaveError
from slowwave.warehouse.remote.bucket import Bucket
from slowwave.warehouse.space import Space

_KEY = "head.json"
# The name under which this process holds each space's lease, by the space's folder.
HELD: dict[Path, str] = {}


class LeaseLostError(SlowwaveError):
    """Another worker took the space over."""


@dataclass
class Head:
    id: str  # tells this space from another of the same name
    manifest: dict[str, Any] | None  # None until a local space has been uploaded whole
    erasures: int = 0  # a cache that has seen fewer still holds forgotten words
    holder: str | None = None
    leased_until: float = 0
    failure: str | None = None


def read_head(space: Space) -> tuple[Head, str] | None:
    bucket = Bucket.of(space)
    if not (found := bucket.get(_KEY)):
        return None
    try:
        return Head(**json.loads(found[0])), found[1]
    except (ValueError, TypeError):
        raise DamagedError(f"{bucket.url}/{_KEY} is damaged, or a newer slowwave wrote it.") from None


def write_head(space: Space, head: Head, tag: str | None) -> bool:
    return Bucket.of(space).put_if(_KEY, json.dumps(vars(head)).encode(), tag)


def head_attempts(space: Space) -> Iterator[tuple[Head, str]]:
    """The latest head, again and again, until the caller's write wins. Raises if this process has lost its lease."""
    for _ in attempts():
        if not (found := read_head(space)):
            raise DamagedError(f"{Bucket.of(space).url}/{_KEY} is missing.")
        if (mine := HELD.get(space.folder)) and found[0].holder != mine:
            raise LeaseLostError(f'This worker lost its lease on "{space.name}". Another takes up the work.')
        yield found


def change_head(space: Space, **changes: Any) -> None:
    for head, tag in head_attempts(space):
        vars(head).update(changes)
        if write_head(space, head, tag):
            return


def attempts() -> Iterator[None]:
    """Paces the writers that race for one object."""
    for attempt in range(100):
        yield
        time.sleep(random.uniform(0, min(0.5, 0.02 * attempt)))
    raise SlowwaveError("Other machines kept writing first, so this write was not stored. Try again.")


def require_conditional_writes(space: Space) -> None:
    """Some servers accept a condition and ignore it, which would lose events silently."""
    bucket, key = Bucket.of(space), f"probe-{os.urandom(8).hex()}"
    bucket.put_if(key, b"", None)
    ignored = bucket.put_if(key, b"", None) or bucket.put_if(key, b"", f'"{"0" * 32}"')
    bucket.delete(key)
    if ignored:
        raise SlowwaveError(f"The server of {space.storage} ignores conditional writes, so it cannot hold a space.")
