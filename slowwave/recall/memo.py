"""Keeps what every recall needs between recalls, for as long as nothing arrives that could change it."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar
from weakref import WeakKeyDictionary

from slowwave.model.times import to_micros
from slowwave.warehouse.filters import Not, Range
from slowwave.warehouse.selections import find_any, id_at
from slowwave.warehouse.snapshot import Snapshot

T = TypeVar("T")
_KEPT = 64  # spaces, and values for each
# Conversation and its by-products change nothing that is kept here, unless they replace something.
_MATTERS = ({"kind": Not(("message", "note", "tool_call", "experience", "decision"))}, {"replaces": Not(None)})


@dataclass(frozen=True, slots=True)
class _Memo:
    values: dict[Hashable, Any]
    commit: Hashable
    last_seq: int
    last_id: str
    clock: int


_of_space: dict[Path, _Memo] = {}
_of_snapshot: WeakKeyDictionary[Snapshot, _Memo] = WeakKeyDictionary()


def remembered(snapshot: Snapshot, name: Hashable, compute: Callable[[], T]) -> T:
    """The value may depend on which items the clock shows, but on the clock in no other way. Do not change it."""
    if (memo := _of_snapshot.get(snapshot)) is None:
        if len(_of_space) > _KEPT:
            _of_space.clear()
        memo = _of_snapshot[snapshot] = _of_space[snapshot.space.folder] = _carried_over(snapshot)
    if name not in memo.values:
        memo.values[name] = compute()
    value: T = memo.values[name]
    return value


def _carried_over(snapshot: Snapshot) -> _Memo:
    manifest, last_id = snapshot.manifest, id_at(snapshot.space, False, snapshot.last_seq)
    commit = manifest.commit, manifest.watermark, manifest.last_derived
    kept = _of_space.get(snapshot.space.folder)
    values = kept.values if kept and kept.commit == commit and _holds(kept, snapshot) else {}
    return _Memo(values if len(values) < _KEPT else {}, commit, snapshot.last_seq, last_id, to_micros(snapshot.clock))


def _holds(kept: _Memo, snapshot: Snapshot) -> bool:
    clock = to_micros(snapshot.clock)
    if (
        kept.last_seq > snapshot.last_seq
        or kept.clock > clock
        or kept.last_id != id_at(snapshot.space, False, kept.last_seq)
    ):
        return False
    if kept.last_seq < snapshot.last_seq and find_any(
        snapshot, _MATTERS, seq=Range(after=kept.last_seq), derived=False, limit=1
    ):
        return False
    return not find_any(snapshot, _MATTERS, occurred_at=Range(after=kept.clock, through=clock), order=None, limit=1)
