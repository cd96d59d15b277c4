"""What the index lacks, held in memory and searched in the same way."""

import heapq
import math
from collections import defaultdict
from collections.abc import Collection, Mapping

from slowwave.recall.entries import Cutter, Entry
from slowwave.recall.index import last_seqs, reaches, searched_items
from slowwave.recall.scope import Scope
from slowwave.recall.stored import Mark, Stored
from slowwave.text.stems import words
from slowwave.warehouse.selections import id_at
from slowwave.warehouse.snapshot import Snapshot


class Recent:
    def __init__(self, snapshot: Snapshot, index: Stored | None):
        self.index = index
        self.mark = Mark(last=list(index.mark.last)) if index else Mark()
        self._cutter = Cutter(snapshot.policy.zone, index)
        self._entries: list[Entry] = []
        self._holding: defaultdict[str, list[int]] = defaultdict(list)
        self._first: dict[str, dict[int, Entry]] = {"place": {}, "ref": {}}
        self._by_start: defaultdict[str, list[str]] = defaultdict(list)
        self._names: defaultdict[str, set[str]] = defaultdict(set)

    def matches(self, snapshot: Snapshot) -> bool:
        return reaches(snapshot.space, self.mark.last)

    def catch_up(self, snapshot: Snapshot) -> None:
        for derived, through in zip((False, True), last_seqs(snapshot), strict=True):
            if through > (after := self.mark.last[derived][0]):
                entries = list(self._cutter.entries(searched_items(snapshot, derived, after, through)))
                for entry in entries:
                    self._add(entry)
                self.mark.count(entries)
                self.mark.last[derived] = (through, id_at(snapshot.space, derived, through))

    def _add(self, entry: Entry) -> None:
        for stem in set(entry.stems.split()):
            if stem not in self._holding:
                self._by_start[stem[:4]].append(stem)
            self._holding[stem].append(len(self._entries))
        for word in words(entry.actor):
            self._names[word].add(entry.actor)
        self._first["place"].setdefault(entry.place, entry)
        self._first["ref"].setdefault(entry.ref, entry)
        self._entries.append(entry)

    def frequency(self, stem: str) -> int:
        return len(self._holding.get(stem, ()))

    def starting(self, prefix: str) -> list[str]:
        return [stem for stem in self._by_start.get(prefix[:4], ()) if stem.startswith(prefix)]

    def actors(self, word: str) -> list[str]:
        return list(self._names.get(word, ()))

    def best(self, weights: Mapping[str, float], scope: Scope, limit: int) -> list[Entry]:
        entries = self._entries
        if not weights:
            return heapq.nlargest(limit, filter(scope.admits, entries), key=lambda entry: entry.time)
        scores: defaultdict[int, float] = defaultdict(float)
        usual = self.mark.stems / max(1, self.mark.entries)
        for stem, weight in weights.items():
            holding = self._holding.get(stem, ())
            worth = weight * math.log(1 + (len(entries) - len(holding) + 0.5) / (len(holding) + 0.5))
            for number in holding:
                times = entries[number].stems.count(f" {stem} ")
                scores[number] += worth * times / (times + 0.3 + 0.9 * entries[number].length / usual)
        admitted = (number for number in scores if scope.admits(entries[number]))
        return [entries[number] for number in heapq.nlargest(limit, admitted, key=scores.__getitem__)]

    def at(self, by: str, values: Collection[int]) -> list[Entry]:
        return [self._first[by][value] for value in values if value in self._first[by]]
