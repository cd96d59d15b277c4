"""The index and what it lacks, as one collection with one set of statistics."""

import math
import threading
from collections.abc import Collection, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Literal

from slowwave.recall.entries import Entry
from slowwave.recall.index import unindexed, update_index, usable_index
from slowwave.recall.recent import Recent
from slowwave.recall.scope import Scope
from slowwave.recall.stored import Stored
from slowwave.warehouse.snapshot import Snapshot

FAR_BEHIND = 5000  # items
_KEPT = 8
_IMAGINED = 50
_thread = threading.local()


class Shelf:
    def __init__(self, snapshot: Snapshot, *, with_index: bool = True):
        index = _index(snapshot) if with_index else None
        recent = _recent(snapshot, index)
        self._parts = [part for part in (index, recent) if part and part.mark.entries]
        marks = [part.mark for part in self._parts]
        self.size = sum(mark.entries for mark in marks)
        self.usual_length = sum(mark.stems for mark in marks) / max(1, self.size)
        self.languages = {language for mark in marks for language in mark.languages}
        self._frequencies: dict[str, int] = {}
        self.earliest = min((mark.earliest for mark in marks), default=0)
        self.latest = max((mark.latest for mark in marks), default=0)

    def frequency(self, stem: str) -> int:
        if stem not in self._frequencies:
            self._frequencies[stem] = sum([part.frequency(stem) for part in self._parts])
        return self._frequencies[stem]

    def rarity(self, frequency: float) -> float:
        """As if there were some unrelated text too, so that a word keeps a worth in a memory that is all about it."""
        return math.log((self.size + _IMAGINED) / (min(frequency, self.size) + 2))

    def starting(self, prefix: str) -> set[str]:
        return {stem for part in self._parts for stem in part.starting(prefix)}

    def actors(self, word: str) -> set[str]:
        return {actor for part in self._parts for actor in part.actors(word)}

    def best(self, weights: Mapping[str, float], scope: Scope, limit: int) -> tuple[list[Entry], bool]:
        """The best entries of each part, and whether more may match."""
        found = [part.best(weights, scope, limit) for part in self._parts]
        return [entry for entries in found for entry in entries], any(len(entries) == limit for entries in found)

    def at(self, by: Literal["place", "ref"], values: Collection[int]) -> list[Entry]:
        """The first passage of each of these items."""
        return [entry for part in self._parts for entry in part.at(by, values)]


def _index(snapshot: Snapshot) -> Stored | None:
    """An index that is far behind is caught up first: that takes no longer than holding the rest in memory, once."""
    index = usable_index(snapshot.space)
    if unindexed(snapshot, index) <= FAR_BEHIND:
        return index
    with suppress(OSError):  # the disk may be full, or not ours to write
        update_index(snapshot)
    return usable_index(snapshot.space)


def _recent(snapshot: Snapshot, index: Stored | None) -> Recent:
    """Kept between searches, so that each item is cut once."""
    kept: dict[Path, Recent] = _thread.__dict__.setdefault("kept", {})
    recent = kept.pop(snapshot.space.folder, None)
    if recent is None or recent.index is not index or not recent.matches(snapshot):
        recent = Recent(snapshot, index)
    recent.catch_up(snapshot)
    kept[snapshot.space.folder] = recent
    if len(kept) > _KEPT:
        del kept[next(iter(kept))]
    return recent
