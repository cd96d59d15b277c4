"""Finds the story arcs: entries that refer to each other, or carry on one piece of work."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import tzinfo
from functools import cached_property
from itertools import combinations, groupby

from slowwave.distill.lines import Line
from slowwave.distill.quotations import day_of, speaker_of
from slowwave.distill.signs import COMMIT, LEANING, WENT_WRONG, calendar, common

# A ticket, a pull request or a file.
REFERENCE = re.compile(r"#\d{2,}\b|\b[A-Z]{2,8}-\d{2,}\b|\b[\w-]{3,}\.[a-z]{2,4}\b", re.ASCII)
_NAME = re.compile(r"[\w:.-]{8,}")
_ALIKE, _PER_REFERENCE = 0.19, 0.3
_ONE_SITTING = 8  # a conversation with more entries than this in a day is one piece of work
_PER_TITLE_WORD = 0.04
_LARGEST = 24  # short strands in one arc; a long one counts as three
_FEW_WORDS = 25  # in a strand so short, even a common word is a clue
_MOST_HOLDERS = 40  # a word that more strands have joins none
_KEY_WORDS = 400  # how many of a strand's words stand for it


@dataclass(eq=False)
class Strand:
    """Lines that surely belong together: a titled file, a long conversation's day, an exchange or one entry."""

    lines: list[Line] = field(default_factory=list)
    title: Line | None = None
    sitting: bool = False  # it is a long conversation's day

    @cached_property
    def words(self) -> Counter[str]:
        counts = Counter(word for line in self.lines for word in line.words - calendar() if not word[0].isdigit())
        if len(counts) > _FEW_WORDS:
            counts = Counter({word: count for word, count in counts.items() if word not in common()})
        return counts + Counter(dict.fromkeys(self.title.words & counts.keys(), 6) if self.title else ())

    def references(self) -> set[str]:
        """What the start of it is about: a long file mentions many things in passing."""
        text = " ".join(line.text for line in self.lines[:6])
        return {*REFERENCE.findall(text), *(commit[:7] for commit in COMMIT.findall(text))}

    def names(self) -> set[str]:
        """What another entry would call it."""
        entry = self.lines[0].entry
        return {name for name in (entry.id, (entry.conversation or "").rpartition("/")[2]) if len(name) > 7}


def strands_of(lines: Sequence[Line], zone: tzinfo) -> list[Strand]:
    days: dict[object, list[Line]] = {}
    pieces: Counter[str | None] = Counter()  # a file may hold several titled pieces
    for line in lines:
        conversation = line.entry.conversation
        pieces[conversation] += line.is_title
        days.setdefault((conversation or line.entry.id, day_of(line, zone), pieces[conversation]), []).append(line)
    strands = []
    for day in days.values():
        entries = [list(own) for _, own in groupby(day, key=lambda line: line.entry.id)]
        if day[0].is_title:
            strands.append(Strand(day, day[0]))
        elif len(entries) > _ONE_SITTING and day[0].entry.kind != "note":
            strands.append(Strand(day, sitting=True))
        else:
            for own in entries:
                if own is not entries[0] and _replies(own[0], strands[-1].lines[-1]):
                    strands[-1].lines += own
                else:
                    headed = own[0].entry.kind == "note" and own[0].passage.form == "heading"
                    strands.append(Strand(own, own[0] if headed else None))
    return strands


def _replies(line: Line, before: Line) -> bool:
    """People in one room talk past each other; an agent and its tools answer what was just said."""
    if "note" in (line.entry.kind, before.entry.kind) or speaker_of(line.entry) == speaker_of(before.entry):
        return False
    return line.answers or bool(line.signs & LEANING) or {line.entry.origin, before.entry.origin} != {"person"}


def find_arcs(strands: Sequence[Strand]) -> list[list[Strand]]:
    """Groups of strands, each in the order given. The closest pairs join first, while their groups stay alike."""
    close = _closeness(strands)
    group: dict[int, tuple[int, ...]] = {place: (place,) for place in range(len(strands))}
    sizes = [1 if len(strand.words) <= _FEW_WORDS else 3 for strand in strands]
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


def _closeness(strands: Sequence[Strand]) -> dict[tuple[int, int], float]:
    """The cosine of each pair's weighted words, plus a bonus for what both refer to."""
    spread = Counter(word for strand in strands for word in strand.words)
    holders: defaultdict[str, list[tuple[int, float]]] = defaultdict(list)
    referrers: defaultdict[str, list[int]] = defaultdict(list)
    for place, strand in enumerate(strands):
        # A word that no other strand has tells nothing of which is nearest, so it weighs little.
        weights = {
            word: (1 + math.log(count)) * math.log(1 + len(strands) / spread[word]) * (1 if spread[word] > 1 else 0.5)
            for word, count in strand.words.items()
        }
        key = sorted(weights, key=lambda word: (-weights[word], word))[:_KEY_WORDS]
        length = math.hypot(*(weights[word] for word in key))
        for word in key:
            holders[word].append((place, weights[word] / length))
        for reference in strand.references():
            referrers[reference].append(place)
    close: defaultdict[tuple[int, int], float] = defaultdict(float)
    shared: defaultdict[tuple[int, int], list[str]] = defaultdict(list)
    for word in sorted(word for word, held in holders.items() if 1 < len(held) <= _MOST_HOLDERS):
        for (one, ours), (other, theirs) in combinations(holders[word], 2):
            close[one, other] += ours * theirs
            shared[one, other].append(word)
    for pair, words in shared.items():
        close[pair] *= _credit(words, spread, short=all(len(strands[place].words) <= _FEW_WORDS for place in pair))
    for reference in sorted(referrers):
        if len(places := referrers[reference]) <= max(6, len(strands) // 8):
            for pair in combinations(places, 2):
                titled_file = "." in reference and strands[pair[0]].title
                close[pair] += _PER_REFERENCE / 4 if titled_file else _PER_REFERENCE
    for pair, closeness in _titles_closeness(strands).items():
        close[pair] += closeness
    named: dict[str, int] = {}
    for place, strand in enumerate(strands):
        own = strand.names()
        mentioned = {name.rstrip(".:") for line in strand.lines[:6] for name in _NAME.findall(line.text)} - own
        for earlier in sorted({named[name] for name in mentioned if name in named}):
            close[earlier, place] += _PER_REFERENCE
        named |= dict.fromkeys(own - named.keys(), place)
    return close


def _credit(shared: list[str], spread: Counter[str], short: bool) -> float:
    """One word in common may be chance, unless it runs through several entries. In short ones, two are telling."""
    specific = [word for word in shared[:3] if word not in common() and word != WENT_WRONG]
    several = len(shared) > 2 or (len(shared) == 2 and bool(specific))
    if short and (several or any(spread[word] > 2 for word in specific)):
        return 1.5
    return 1 if several else 0.6


def _titles_closeness(strands: Sequence[Strand]) -> dict[tuple[int, int], float]:
    """Titles that share a word which few other strands use at all are about the same thing."""
    spread = Counter(word for strand in strands for word in strand.words)
    titles = [(place, strand.title.words & strand.words.keys()) for place, strand in enumerate(strands) if strand.title]
    uses = Counter(word for _, words in titles for word in words)
    usual = {word for word, count in uses.items() if count > max(4, len(titles) / 6)}
    close = {}
    for (one, ours), (other, theirs) in combinations(titles, 2):
        if shared := (ours & theirs) - usual:
            rarity = sum(sorted(math.log(len(strands) / spread[word]) for word in shared))
            close[one, other] = min(_ALIKE, _PER_TITLE_WORD * rarity)
    return close
