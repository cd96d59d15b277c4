"""How alike the words of each two strands are. There are many pairs, so they are worked out column-wise."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from slowwave.distill.signs import WENT_WRONG, common
from slowwave.distill.strands import FEW_WORDS, Strand

_MOST_HOLDERS = 40  # a word that more strands have joins none
_KEY_WORDS = 400  # how many of a strand's words stand for it


def likeness(strands: Sequence[Strand], spread: Counter[str]) -> dict[tuple[int, int], float]:
    """The cosine of the weighted words of each pair that shares any, by their places, the earlier first."""
    holders = _holders(strands, spread)
    if not (words := sorted(word for word, held in holders.items() if 1 < len(held) <= _MOST_HOLDERS)):
        return {}
    # One row for each word in each strand that holds it.
    sizes = np.array([len(holders[word]) for word in words])
    place, weight = map(np.array, zip(*(row for word in words for row in holders[word]), strict=True))
    specific = np.repeat([word not in common() and word != WENT_WRONG for word in words], sizes)
    running = specific & np.repeat([spread[word] > 2 for word in words], sizes)

    ours, theirs = _pairs_within(sizes)
    pairs, pair = np.unique(place[ours] * len(strands) + place[theirs], return_inverse=True)
    one, other = np.divmod(pairs, len(strands))
    cosine, shared = np.bincount(pair, weight[ours] * weight[theirs]), np.bincount(pair)

    # One word in common may be chance, unless it runs through several entries. In short ones, two are telling.
    several = (shared > 2) | ((shared == 2) & (np.bincount(pair, specific[ours]) > 0))
    short = np.array([len(strand.words) <= FEW_WORDS for strand in strands])
    telling = short[one] & short[other] & (several | (np.bincount(pair, running[ours]) > 0))
    credit = np.select([telling, several], [1.5, 1], default=0.6)
    return dict(zip(zip(one.tolist(), other.tolist(), strict=True), (cosine * credit).tolist(), strict=True))


def _holders(strands: Sequence[Strand], spread: Counter[str]) -> dict[str, list[tuple[int, float]]]:
    """For each shared word, the strands that it stands for, and its weight in each."""
    # A word that no other strand has tells nothing of which is nearest, so it weighs little.
    rarity = {count: math.log(1 + len(strands) / count) * (1 if count > 1 else 0.5) for count in set(spread.values())}
    holders: defaultdict[str, list[tuple[int, float]]] = defaultdict(list)
    for place, strand in enumerate(strands):
        weights = {word: (1 + math.log(count)) * rarity[spread[word]] for word, count in strand.words.items()}
        if len(weights) > _KEY_WORDS:
            weights = dict(sorted(weights.items(), key=lambda each: (-each[1], each[0]))[:_KEY_WORDS])
        length = math.hypot(*sorted(weights.values(), reverse=True))  # in one order, so that it always rounds alike
        for word, weight in weights.items():
            if spread[word] > 1:
                holders[word].append((place, weight / length))
    return holders


def _pairs_within(sizes: NDArray[np.int_]) -> tuple[NDArray[np.int_], NDArray[np.int_]]:
    """For rows in consecutive groups of these sizes, each row with each later one of its group, in order."""
    rows = np.arange(sizes.sum())
    later = np.repeat(sizes.cumsum(), sizes) - rows - 1
    first = np.repeat(rows, later)
    steps = np.arange(len(first)) - np.repeat(later.cumsum() - later, later)
    return first, first + 1 + steps
