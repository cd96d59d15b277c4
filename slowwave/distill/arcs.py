"""Finds the story arcs: entries that refer to each other, or carry on one piece of work."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import combinations

from slowwave.distill.lines import Line
from slowwave.rules.passages import width
from slowwave.rules.signs import COMMIT, common, content
from slowwave.rules.terms import CJK

# A ticket, a pull request or a file.
_REFERENCE = re.compile(r"#\d{2,}\b|\b[A-Z]{2,8}-\d{2,}\b|\b[\w-]{3,}\.[a-z]{2,4}\b", re.ASCII)
_NAME = re.compile(r"[\w:.-]{8,}")
_SEGMENT = re.compile(r"\s*(?:[+＋：，,、（）()→—/]|\s[×:-]\s)\s*")
_TOKEN = re.compile(f"[{CJK}]|[A-Za-z][A-Za-z0-9]*(?:[-_.][A-Za-z0-9]+)*|\\S")
_SHORT_RUN = re.compile(f"(?<![{CJK}])[{CJK}]{{1,7}}(?![{CJK}])")
_ALIKE, _PER_REFERENCE = 0.2, 0.3
_SHORTEST_TITLE, _LONGEST_TITLE = 12, 44
_PER_TITLE_WORD = 0.04
_LARGEST = 24  # short strands in one arc; a long one counts as three
_FEW_WORDS = 25  # in a strand so short, even a common word is a clue
_KEY_WORDS = 60  # how many of a strand's words stand for it


@dataclass(eq=False)
class Strand:
    """Lines that surely belong together: a titled file, a long conversation's day, or one entry."""

    lines: list[Line] = field(default_factory=list)
    title: Line | None = None
    behind: list[frozenset[str]] = field(default_factory=list)  # the words of the entries that its lines were cut from

    @cached_property
    def words(self) -> Counter[str]:
        said = [*(line.words for line in self.lines), *self.behind]
        counts = Counter(word for words in said for word in words if not word.isdigit())
        if len(counts) > _FEW_WORDS:
            counts = Counter({word: count for word, count in counts.items() if word not in common()})
        return counts + Counter(dict.fromkeys(self.title.words & counts.keys(), 6) if self.title else ())

    def references(self) -> set[str]:
        """What the start of it is about: a long file mentions many things in passing."""
        text = " ".join(line.text for line in self.lines[:6])
        return {*_REFERENCE.findall(text), *(commit[:7] for commit in COMMIT.findall(text))}

    def names(self) -> set[str]:
        """What another entry would call it."""
        entry = self.lines[0].entry
        return {name for name in (entry.id, (entry.conversation or "").rpartition("/")[2]) if len(name) > 7}


def find_arcs(strands: Sequence[Strand], alike: float = _ALIKE) -> list[list[Strand]]:
    """Groups of strands, each in the order given. The closest pairs join first, while their groups stay alike."""
    close = _closeness(strands)
    group: dict[int, tuple[int, ...]] = {place: (place,) for place in range(len(strands))}
    sizes = [1 if len(strand.words) <= _FEW_WORDS else 3 for strand in strands]
    tried = set()
    for _, one, other in sorted((-closeness, *pair) for pair, closeness in close.items() if closeness >= alike):
        ours, theirs = group[one], group[other]
        if ours == theirs or (ours, theirs) in tried:
            continue
        tried.add((ours, theirs))
        if sum(sizes[place] for place in ours + theirs) <= _LARGEST:
            total = sum(close.get((a, b) if a < b else (b, a), 0) for a in ours for b in theirs)
            if total / len(ours) / len(theirs) >= alike / 2:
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
    shared: defaultdict[tuple[int, int], float] = defaultdict(float)
    for word in sorted(holders):
        for (one, ours), (other, theirs) in combinations(holders[word] if len(holders[word]) <= 40 else (), 2):
            close[one, other] += ours * theirs
            shared[one, other] += 1 if word not in common() else 0.5
    for pair, count in shared.items():
        short = all(len(strands[place].words) <= _FEW_WORDS for place in pair)
        close[pair] *= 0.6 if count <= 1 else 1.5 if short else 1
    for reference in sorted(referrers):
        if len(places := referrers[reference]) <= max(6, len(strands) // 8):
            for pair in combinations(places, 2):
                close[pair] += _PER_REFERENCE / (1 + 3 * ("." in reference and bool(strands[pair[0]].title)))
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


def name_arc(arc: Sequence[Strand], spread: Counter[str], total: int) -> str:
    """The phrases that its strands share and others lack. `spread` counts the strands, of `total`, with each word."""
    titles = [strand.title for strand in arc if strand.title]
    titled = len(titles) == len(arc)
    within = Counter(
        w for strand in arc for w in strand.words if not titled or (strand.title and w in strand.title.words)
    )
    uses = sum((strand.words for strand in arc), Counter[str]())
    weights = {
        word: count * count / spread[word] * math.log(1 + uses[word]) * math.log(1 + total / spread[word])
        for word, count in within.items()
        if word not in common()
        and count >= min(2, len(arc))
        and uses[word] > 1
        and spread[word] <= max(2 * len(arc), total / 3)
    }
    key = set(sorted(weights, key=lambda word: (-weights[word], word))[:16])
    best = (
        titles
        if titled
        else [line for strand in arc for line in sorted(strand.lines, key=lambda line: -line.worth)[:30]]
    )
    phrases = Counter(
        phrase
        for line in best
        if line.words & key
        for phrase in (_SEGMENT.split(line.text) if titled else _phrases(line.text, key))
        if content(phrase) & key
    )

    def merit(phrase: str) -> float:
        parts = sorted(weights.get(word, 0) for word in content(phrase))
        return sum(parts) / math.pow(len(parts) or 1, 0.8 if titled else 0.5) * math.sqrt(min(phrases[phrase], 4))

    chosen: list[str] = []
    for phrase in sorted(phrases, key=lambda phrase: (-merit(phrase), phrase)):
        if len(chosen) < 3 and width(", ".join([*chosen, phrase])) <= _LONGEST_TITLE:
            chosen += [phrase] * content(phrase).isdisjoint(content(" ".join(chosen)))
    # One title says more than a word or two that several titles share.
    return "" if titled and width("".join(chosen)) < _SHORTEST_TITLE else ", ".join(chosen)


def _phrases(text: str, key: set[str]) -> list[str]:
    """The unbroken stretches of the text that are made of key words."""
    spans: list[list[int]] = []
    for token in _TOKEN.finditer(text):
        start, end = token.start(), token.end() + (not token[0].isascii())
        words = content(text[start:end]) if token[0][0].isalpha() and text[end - 1 : end].isalnum() else frozenset()
        if words and 2 * len(words & key) > len(words):
            if spans and (start < spans[-1][1] or text[spans[-1][1] : start] == " "):
                spans[-1][1] = end
            else:
                spans.append([start, end])
    # Pairs of characters are not words, so a short Chinese phrase is taken whole.
    for run in _SHORT_RUN.finditer(text):
        for span in spans:
            if span[0] < run.end() and run.start() < span[1]:
                span[:] = min(span[0], run.start()), max(span[1], run.end())
    return [text[start:end] for start, end in spans]
