"""Finds the story arcs: entries that refer to each other, or carry on one piece of work."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import combinations

from slowwave.distill.strands import FEW_WORDS, Strand

_NAME = re.compile(r"[\w:.-]{8,}")
_ALIKE, _PER_REFERENCE = 0.19, 0.3
_PER_TITLE_WORD = 0.04
_LARGEST = 24  # short strands in one arc; a long one counts as three


def find_arcs(strands: Sequence[Strand], spread: Counter[str]) -> list[list[Strand]]:
    """Groups of strands, each in the order given. The closest pairs join first, while their groups stay alike."""
    close = _closeness(strands, spread)
    group: dict[int, tuple[int, ...]] = {place: (place,) for place in range(len(strands))}
    sizes = [1 if len(strand.words) <= FEW_WORDS else 3 for strand in strands]
    tried = set()
    for _, one, other in sorted((-closeness, *pair) for pair, closeness in close.items() if closeness >= _ALIKE):
        ours, theirs = group[one], group[other]
        if ours == theirs or (ours, theirs) in tried:
            continue
        tried.add((ours, theirs))
        if sum(sizes[place] for place in ours + theirs) <= _LARGEST:
            total = sum(close.get((a, b) if a < b else (b, a), 0) for a in ours for b in theirs)
            if total / len(ours) / len(theirs) >= _ALIKE / 2:
                group |= dict.fromkeys(ours + theirs, tuple(sorted(ours + theirs)))
    return [[strands[place] for place in members] for first, members in group.items() if members[0] == first]


def _closeness(strands: Sequence[Strand], spread: Counter[str]) -> dict[tuple[int, int], float]:
    """How alike each pair's words are, plus a bonus for what both refer to."""
    from slowwave.distill.likeness import likeness  # numpy is slow to load, and a read has no use for it

    close = defaultdict(float, likeness(strands, spread))
    referrers: defaultdict[str, list[int]] = defaultdict(list)
    for place, strand in enumerate(strands):
        for reference in strand.references():
            referrers[reference].append(place)
    for reference in sorted(referrers):
        if len(places := referrers[reference]) <= max(6, len(strands) // 8):
            for pair in combinations(places, 2):
                titled_file = "." in reference and strands[pair[0]].title
                close[pair] += _PER_REFERENCE / 4 if titled_file else _PER_REFERENCE
    for pair, closeness in _titles_closeness(strands, spread).items():
        close[pair] += closeness
    named: dict[str, int] = {}
    for place, strand in enumerate(strands):
        own = strand.names()
        mentioned = {name.rstrip(".:") for line in strand.lines[:6] for name in _NAME.findall(line.text)} - own
        for earlier in sorted({named[name] for name in mentioned if name in named}):
            close[earlier, place] += _PER_REFERENCE
        named |= dict.fromkeys(own - named.keys(), place)
    return close


def _titles_closeness(strands: Sequence[Strand], spread: Counter[str]) -> dict[tuple[int, int], float]:
    """Titles that share a word which few other strands use at all are about the same thing."""
    titles = [(place, strand.title.words & strand.words.keys()) for place, strand in enumerate(strands) if strand.title]
    uses = Counter(word for _, words in titles for word in words)
    usual = {word for word, count in uses.items() if count > max(4, len(titles) / 6)}
    close = {}
    for (one, ours), (other, theirs) in combinations(titles, 2):
        if shared := (ours & theirs) - usual:
            rarity = sum(sorted(math.log(len(strands) / spread[word]) for word in shared))
            close[one, other] = min(_ALIKE, _PER_TITLE_WORD * rarity)
    return close
