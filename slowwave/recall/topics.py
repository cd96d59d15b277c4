"""Finds the words that the best matches share. They lead to other texts on the topic, whatever the query called it."""

import heapq
from collections import Counter
from collections.abc import Collection, Sequence

from slowwave.recall.entries import Entry
from slowwave.recall.shelf import Shelf

_STEMS = 10


def topic_of(best: Sequence[Entry], asked: Collection[str], shelf: Shelf) -> dict[str, float]:
    """The rarest stems that several of the entries hold, with weights that add up to 1."""
    holders = Counter(stem for stems in {entry.stems for entry in best} for stem in set(stems.split()))
    worths = [
        (times * shelf.rarity(shelf.frequency(stem)) ** 2, stem)
        for stem, times in holders.items()
        if times > 1 and len(stem) > 1 and stem not in asked
    ]
    chosen = heapq.nlargest(_STEMS, worths)
    total = sum(worth for worth, _ in chosen)
    return {stem: worth / total for worth, stem in chosen}
