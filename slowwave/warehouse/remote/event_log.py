"""The inbox in the bucket: one object for each append, named by its first event's place in the order of arrival.

Only one writer can create a name, so every machine sees the same order.
"""

import gzip
import json
import sqlite3
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor

from slowwave.model.errors import DamagedError
from slowwave.model.item import Item
from slowwave.warehouse import keyed
from slowwave.warehouse.remote.bucket import Bucket
from slowwave.warehouse.remote.head import attempts
from slowwave.warehouse.space import Space

_AT_ONCE = 8


class PlaceTakenError(Exception):
    """Another machine appended first."""


def append(space: Space, events: Sequence[Item]) -> None:
    if not Bucket.of(space).put_if(_key(events[0].seq), _packed(events), None):
        raise PlaceTakenError


def appends_after(space: Space, seq: int) -> Iterator[list[Item]]:
    bucket = Bucket.of(space)
    keys = bucket.keys("inbox/", after=_key(seq))
    with ThreadPoolExecutor(_AT_ONCE) as pool:
        for start in range(0, len(keys), _AT_ONCE):
            for events, _ in pool.map(lambda key: _read(bucket, key), keys[start : start + _AT_ONCE]):
                if events[0].seq != seq + 1:
                    raise DamagedError(f"{bucket.url}/{_key(seq + 1)} is missing.")
                seq = events[-1].seq
                yield events


def catch_up(space: Space, db: sqlite3.Connection) -> None:
    """Adds what other machines appended. The caller holds the inbox's transaction."""
    for events in appends_after(space, keyed.last_seq(db)):
        keyed.insert(db, events)


def overwrite(space: Space, events: Sequence[Item]) -> None:
    """Puts each event in the place of the one with its seq."""
    bucket, by_seq = Bucket.of(space), {event.seq: event for event in events}
    keys = bucket.keys("inbox/")
    for key in {keys[bisect_right(keys, _key(seq)) - 1] for seq in by_seq}:
        for _ in attempts():
            stored, tag = _read(bucket, key)
            if bucket.put_if(key, _packed([by_seq.get(event.seq, event) for event in stored]), tag):
                break


def _key(seq: int) -> str:
    return f"inbox/{seq:012}.json.gz"


def _packed(events: Sequence[Item]) -> bytes:
    return gzip.compress(json.dumps([keyed.to_row(event) for event in events]).encode(), compresslevel=3)


def _read(bucket: Bucket, key: str) -> tuple[list[Item], str]:
    content, tag = bucket.get(key) or (b"", "")
    try:
        return [keyed.from_row(row) for row in json.loads(gzip.decompress(content))], tag
    except (OSError, EOFError, ValueError):
        raise DamagedError(f"{bucket.url}/{key} is damaged.") from None
