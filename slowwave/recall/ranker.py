"""Scores items against a question: by their own words, by the turns around them, and by who spoke and when.

The weights were fitted on some conversations of two public sets and checked on others; see docs/recall.md.
"""

import heapq
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from slowwave.recall.entries import TURN_BITS, Entry
from slowwave.recall.priors import DAYS_AFTER, prior_of
from slowwave.recall.question import Question
from slowwave.recall.scope import Scope
from slowwave.recall.shelf import Shelf
from slowwave.text.stems import CHINESE

SATURATION, LENGTH = 0.8, 0.3  # BM25's k1 and b
PHRASE = 0.8
# What a turn gets of the score of the turn so many places before it.
NEIGHBOURS = {1: 0.15, 2: 0.3, -1: 0.22, -2: 0.05}
ANSWER = 0.5  # more, if the turn before it was a question
REPLY = 0.45  # more, if the turn after it is an agent's reply
WINDOW = 0.25  # for the share of the query that the five turns around it hold together
THREAD = 0.6  # for the best turn of its conversation
ALONE = 0.5  # what an item outside any conversation gets in place of neighbours
BASE = 0.2
SEEDS = 30  # so many of the best turns bring their neighbours in
LINK = 0.4  # what an item gets of the score of a match that names the same entity
_COMMON_NAME = 30  # a name in more passages than this links nothing in particular
LINKING = 3  # so many of the best matches lend to others in that way


class Ranked(NamedTuple):
    score: float
    entry: Entry
    evidence: float  # the worth of the query's topical terms that the item and its neighbours hold


class Closeness(NamedTuple):
    """How near an item's nearest passage is in meaning."""

    score: float
    start: int
    end: int
    likeness: float  # 1 is near enough to be related without a word in common


class Nearness(NamedTuple):
    items: dict[int, Closeness]  # by ref, the nearest first
    embedded: list[int]  # the last event and the last derived item that have vectors


@dataclass(slots=True)
class Match:
    entry: Entry  # the item's best passage
    score: float = 0.0
    near: float = 0.0  # the part of the score that comes from meaning
    terms: int = 0  # a bit for each term that it holds
    kindred: int = 0  # and for each that it holds in another form
    link: "Match | None" = None  # a better match that names the same entity


@dataclass(slots=True)
class Ranking:
    question: Question
    shelf: Shelf
    scope: Scope
    more: bool = False  # a deeper search may find more
    matches: dict[int, Match] = field(default_factory=dict)  # by place

    def gather(self, depth: int, nearness: Nearness | None = None) -> None:
        """Finds the passages worth scoring."""
        question, scope = self.question, self.scope
        weights = {form: t.weight * share for t in question.terms for form, share in t.forms.items()}
        found, self.more = self.shelf.best(weights, scope, depth) if weights else ([], False)
        theirs = replace(scope, actors=scope.actors or question.speakers)
        if self.more and question.speakers:
            found += self.shelf.best(weights, theirs, depth // 4)[0]
        if question.spans:
            spans = tuple((first - 1, last + DAYS_AFTER) for first, last in question.spans)
            if self.more:
                found += self.shelf.best(weights, replace(theirs, spans=spans), depth // 2)[0]
            found += self.shelf.best({}, replace(theirs, spans=question.spans), depth // 4)[0]
        elif question.speakers and question.vague:
            found += self.shelf.best({}, theirs, depth // 4)[0]
        self.add(found)
        if nearness:
            self._add_nearest(list(nearness.items), depth * 3 // 4)
            self._add_nearness(nearness)
        seeds = heapq.nlargest(SEEDS, self.matches.values(), key=lambda match: match.score)
        self._follow_links(seeds[:LINKING], weights)
        around = {seed.entry.place + step for seed in seeds if seed.entry.place >= 0 for step in NEIGHBOURS}
        self.add(filter(scope.admits, self.shelf.at("place", around - self.matches.keys())))
        if nearness:
            self._add_nearness(nearness)

    def _add_nearest(self, refs: list[int], wanted: int) -> None:
        for start in range(0, len(refs), wanted):
            admitted = list(filter(self.scope.admits, self.shelf.at("ref", refs[start : start + wanted])))
            self.add(admitted)
            if len(admitted) * 2 >= wanted:
                return

    def _add_nearness(self, nearness: Nearness) -> None:
        """What has no vector yet gains as much as the rest do, in proportion, so that both stay on one scale."""
        waiting, by_words, by_meaning = [], 0.0, 0.0
        for match in self.matches.values():
            match.score, entry = match.score - match.near, match.entry
            if abs(entry.ref) > nearness.embedded[entry.ref < 0] or entry.kind == "tool_call":
                waiting.append(match)
            elif close := nearness.items.get(entry.ref):
                if not match.score:
                    match.entry = entry._replace(start=close.start, end=close.end)
                by_words, by_meaning = by_words + match.score**2, by_meaning + match.score * close.score
                match.score, match.near = match.score + close.score, close.score
            else:
                by_words += match.score**2
        for match in waiting:
            match.near = match.score * min(1, by_meaning / by_words) if by_words else 0
            match.score += match.near

    def _follow_links(self, seeds: list[Match], weights: dict[str, float]) -> None:
        """For "where does my sister live?", one item names the sister, and another says where that person lives."""
        for seed in seeds:
            for name in seed.entry.links:
                if name in weights or (CHINESE.match(name) and len(name) == 1):
                    continue
                if not 1 < self.shelf.frequency(name) <= _COMMON_NAME:
                    continue
                if self.more:
                    self.add(self.shelf.best({name: 1}, self.scope, _COMMON_NAME)[0])
                for match in self.matches.values():
                    adds = (
                        match.terms & ~seed.terms and not match.link and abs(match.entry.place - seed.entry.place) > 2
                    )
                    if adds and f" {name} " in match.entry.stems:
                        match.link = seed

    def add(self, entries: Iterable[Entry]) -> None:
        terms = [term for term in self.question.terms if term.forms]
        total = sum(term.worth for term in terms)
        forms = [(f" {form} ", place, share) for place, term in enumerate(terms) for form, share in term.forms.items()]
        phrases = [
            (1 << a | 1 << b, phrase, PHRASE * min(terms[a].worth, terms[b].worth) / total)
            for phrase, a, b in self.question.phrases
        ]
        for entry in entries:
            stems = entry.stems
            counts: dict[int, float] = {}
            for form, place, share in forms:
                if form in stems:
                    counts[place] = counts.get(place, 0) + share * stems.count(form)
            damping = SATURATION * (1 - LENGTH + LENGTH * entry.length / self.shelf.usual_length)
            score, held, kindred = 0.0, 0, 0
            for place, times in counts.items():
                score += terms[place].worth / total * times / (times + damping)
                held, kindred = (held | 1 << place, kindred) if times >= 1 else (held, kindred | 1 << place)
            for bits, phrase, worth in phrases:
                if held & bits == bits and phrase in stems:
                    score += worth
            match = self.matches.setdefault(entry.place, Match(entry))
            match.terms, match.kindred = match.terms | held, match.kindred | kindred
            if score + match.near > match.score:
                match.entry, match.score = entry, score + match.near

    def ranked(self) -> list[Ranked]:
        """Best first."""
        threads: dict[int, float] = {}
        for place, match in self.matches.items():
            if match.score > threads.get(place >> TURN_BITS, 0) and place >= 0:
                threads[place >> TURN_BITS] = match.score
        shares, found, at = _Shares(self.question), [], self.matches.get
        for place, match in self.matches.items():
            entry, score, held, kindred = match.entry, match.score, match.terms, match.kindred
            in_dialogue = False
            for step in NEIGHBOURS if place >= 0 else ():
                if other := at(place - step):
                    in_dialogue = in_dialogue or other.entry.actor != entry.actor
                    if other.score:
                        held, kindred = held | other.terms, kindred | other.kindred
                        score += other.score * _lent(step, other.entry)
            score += THREAD * threads.get(place >> TURN_BITS, 0) if place >= 0 else (THREAD + ALONE) * match.score
            if link := match.link:
                score, held = score + LINK * link.score, held | link.terms
            window, evidence = shares[held, kindred]
            prior, asked_for = prior_of(entry, self.question)
            # A turn without a word of the query counts as the other side of an exchange, or if it was asked for.
            if match.score or (in_dialogue and window) or asked_for:
                score = (BASE + score + WINDOW * window) * prior
                found.append(Ranked(score, entry, evidence))
        found.sort(key=lambda ranked: (-ranked.score, -ranked.entry.time, ranked.entry.ref))
        return found


def _lent(step: int, neighbour: Entry) -> float:
    share = NEIGHBOURS[step]
    if step == 1 and neighbour.asks:
        return share + ANSWER
    return share + REPLY if step == -1 and neighbour.origin == "agent" else share


class _Shares(dict[tuple[int, int], tuple[float, float]]):
    """For a set of terms: its share of those that the memory holds, and the worth of those that are topical."""

    def __init__(self, question: Question):
        self._terms = [term for term in question.terms if term.forms]
        self._known = sum(term.worth for term in self._terms)

    def __missing__(self, bits: tuple[int, int]) -> tuple[float, float]:
        known = topical = 0.0
        for place, term in enumerate(self._terms):
            if bits[0] >> place & 1:
                worth = term.worth
            elif bits[1] >> place & 1:
                worth = term.worth * 0.6
            else:
                continue
            known += worth
            if term.topical:
                topical += worth
        self[bits] = shares = (known and known / self._known, topical)
        return shares
