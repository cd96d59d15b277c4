"""Keeps what every recall needs between recalls, for as long as nothing arrives that could change it."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Any, TypeVar

from slowwave.model.times import to_micros
from slowwave.recall.index import id_at
from slowwave.warehouse.snapshot import Snapshot

T = TypeVar("T")
_KEPT = 64
# Conversation and its by-products change nothing that is kept here, unless they replace something.
_MATTERS = "(+kind NOT IN ('message', 'note', 'tool_call', 'experience', 'decision') OR replaces IS NOT NULL)"


@dataclass(frozen=True, slots=True)
class _Kept:
    value: Any
    state: Hashable
    last_seq: int
    last_id: str
    clock: int


_kept: dict[Hashable, _Kept] = {}


def remembered(snapshot: Snapshot, name: Hashable, compute: Callable[[], T]) -> T:
    """The value may depend on which items the clock shows, but on the clock in no other way. Do not change it."""
    key, manifest = (snapshot.space.folder, name), snapshot.manifest
    state, clock = (manifest.commit, manifest.watermark, manifest.last_derived), to_micros(snapshot.clock)
    kept = _kept.get(key)
    value: T = kept.value if kept and kept.state == state and _holds(kept, snapshot, clock) else compute()
    if len(_kept) > _KEPT:
        _kept.clear()
    _kept[key] = _Kept(value, state, snapshot.last_seq, id_at(snapshot.space, False, snapshot.last_seq), clock)
    return value


def _holds(kept: _Kept, snapshot: Snapshot, clock: int) -> bool:
    if (
        kept.last_seq > snapshot.last_seq
        or kept.clock > clock
        or kept.last_id != id_at(snapshot.space, False, kept.last_seq)
    ):
        return False
    arrived = kept.last_seq < snapshot.last_seq and snapshot.count(f"seq > ? AND {_MATTERS}", kept.last_seq)
    dated = f"occurred_at > ? AND occurred_at <= ? AND {_MATTERS}", kept.clock, clock
    return not (arrived or snapshot.count(*dated) or snapshot.count(*dated, derived=True))
