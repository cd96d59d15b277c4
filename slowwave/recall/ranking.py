"""Scores items against a question: by their own words, by the turns around them, and by who spoke and when.

The weights were fitted on some conversations of two public sets and checked on others; see docs/recall.md.
"""

import heapq

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from slowwave.recall.entries import TURN_BITS, Entry
from slowwave.recall.question import SPEAKER, Question
from slowwave.recall.scope import Scope
from slowwave.recall.shelf import Shelf

SATURATION, LENGTH = 0.8, 0.3  # BM25's k1 and b
PHRASE = 0.6
# What a turn gets of the score of the turn so many places before it.
NEIGHBOURS = {1: 0.15, 2: 0.3, -1: 0.22}
ANSWER = 0.5  # more, if the turn before it was a question
REPLY = 0.3  # more, if the turn after it is an agent's reply
WINDOW = 0.15  # for the share of the query that the five turns around it hold together
THREAD = 0.6  # for the best turn of its conversation
ALONE = 0.5  # what an item outside any conversation gets in place of neighbours
BASE = 0.2
SEEDS = 20  # so many of the best turns bring their neighbours in
TAIL = 0.35  # an item that scores less than this share of the best is not relevant

KINDS = {"claim": 1.15, "lesson": 1.15, "insight": 1.1, "skill": 1.1, "digest": 0.8, "tool_call": 0.75}


class Ranked(NamedTuple):
    score: float
    entry: Entry
    coverage: float  # the share of the query's subject that the item and its neighbours hold


@dataclass(slots=True)
class Match:
    entry: Entry  # the item's best passage
    score: float = 0.0
    terms: int = 0  # a bit for each term that it holds
    kindred: int = 0  # and for each that it holds in another form


@dataclass(slots=True)
class Ranking:
    question: Question
    shelf: Shelf
    scope: Scope
    more: bool = False  # a deeper search may find more
    matches: dict[int, Match] = field(default_factory=dict)  # by place

    def gather(self, depth: int) -> None:
        """Finds the passages worth scoring."""
        question, scope = self.question, self.scope
        weights = {form: t.weight * share for t in question.terms for form, share in t.forms.items()}
        found, self.more = self.shelf.best(weights, scope, depth) if weights else ([], False)
        theirs = replace(scope, actors=scope.actors or question.speakers)
        if self.more and question.speakers:
            found += self.shelf.best(weights, theirs, depth // 4)[0]
        if question.spans:
            spans = tuple((first - 1, last + _DAYS_AFTER) for first, last in question.spans)
            if self.more:
                found += self.shelf.best(weights, replace(theirs, spans=spans), depth // 2)[0]
            found += self.shelf.best({}, replace(theirs, spans=question.spans), depth // 4)[0]
        elif question.speakers and not any(term.topical for term in question.terms):
            found += self.shelf.best({}, theirs, depth // 4)[0]
        self.add(found)
        seeds = heapq.nlargest(SEEDS, self.matches.values(), key=lambda match: match.score)
        around = {seed.entry.place + step for seed in seeds if seed.entry.place >= 0 for step in NEIGHBOURS}
        self.add(filter(scope.admits, self.shelf.at("place", around - self.matches.keys())))

    def add(self, entries: Iterable[Entry]) -> None:
        terms = [term for term in self.question.terms if term.forms]
        total = sum(term.worth for term in terms)
        wanted = [
            (1 << place, term.worth / total, [(f" {form} ", share) for form, share in term.forms.items()])
            for place, term in enumerate(terms)
        ]
        phrases = [
            (1 << a | 1 << b, phrase, PHRASE * min(terms[a].worth, terms[b].worth) / total)
            for phrase, a, b in self.question.phrases
        ]
        for entry in entries:
            damping = SATURATION * (1 - LENGTH + LENGTH * entry.length / self.shelf.usual_length)
            score, held, kindred, count = 0.0, 0, 0, entry.stems.count
            for bit, worth, forms in wanted:
                times = 0.0
                for form, share in forms:
                    times += share * count(form)
                if times:
                    score += worth * times / (times + damping)
                    held, kindred = (held | bit, kindred) if times >= 1 else (held, kindred | bit)
            for bits, phrase, worth in phrases:
                if held & bits == bits and phrase in entry.stems:
                    score += worth
            match = self.matches.setdefault(entry.place, Match(entry))
            match.terms, match.kindred = match.terms | held, match.kindred | kindred
            if score > match.score:
                match.entry, match.score = entry, score

    def ranked(self, lifts: Mapping[int, float]) -> list[Ranked]:
        """Best first. `lifts` multiplies the scores of items, by ref, that something other than words speaks for."""
        threads: dict[int, float] = {}
        for place, match in self.matches.items():
            if match.score > threads.get(place >> TURN_BITS, 0) and place >= 0:
                threads[place >> TURN_BITS] = match.score
        shares, found = _Shares(self.question), []
        for place, match in self.matches.items():
            entry, score, held, kindred = match.entry, match.score, match.terms, match.kindred
            in_dialogue = False
            for step in (-2, -1, 1, 2) if place >= 0 else ():
                if other := self.matches.get(place - step):
                    held, kindred = held | other.terms, kindred | other.kindred
                    score += other.score * _lent(step, other.entry)
                    in_dialogue |= other.entry.actor != entry.actor
            score += THREAD * threads.get(place >> TURN_BITS, 0) if place >= 0 else (THREAD + ALONE) * match.score
            window, coverage = shares[held, kindred]
            prior, asked_for = _prior(entry, self.question)
            # A turn without a word of the query counts as the other side of an exchange, or if it was asked for.
            if match.score or (in_dialogue and window) or asked_for or entry.ref in lifts:
                score = (BASE + score + WINDOW * window) * prior * lifts.get(entry.ref, 1)
                found.append(Ranked(score, entry, coverage))
        found.sort(key=lambda ranked: (-ranked.score, -ranked.entry.time, ranked.entry.ref))
        return found


_DAYS_AFTER = 7  # what happened is often told some days later


def _lent(step: int, neighbour: Entry) -> float:
    share = NEIGHBOURS.get(step, 0.0)
    if step == 1 and neighbour.asks:
        return share + ANSWER
    return share + REPLY if step == -1 and neighbour.origin == "agent" else share


def _prior(entry: Entry, question: Question) -> tuple[float, bool]:
    """What speaks for an entry apart from its words, and whether its time or its speaker alone is reason to return it."""
    prior = KINDS.get(entry.kind, 1.0) * (1 + 0.009 * entry.personal)
    if entry.size > 500:
        prior *= min(entry.size / 500, 10) ** -0.11
    if entry.kind == "message" and entry.origin != ("agent" if question.asks_agent else "person"):
        prior *= 0.8
    if entry.asks:
        prior *= 0.92
    if entry.particular:
        prior *= 1.1
    if entry.standing:
        prior *= 1.15
    if entry.place >= 0 and entry.place % (1 << TURN_BITS) < 2:
        prior *= 1.07  # news comes first
    if question.asks_when and entry.tells_when:
        prior *= 1.4
    theirs = entry.actor in question.speakers
    if theirs or (question.speakers and entry.kind != "message" and _names_speaker(entry, question)):
        prior *= 1.6
    if not question.spans:
        return prior, theirs and not any(term.topical for term in question.terms)
    said = entry.days[0][0]
    for first, last in question.spans:
        # "Last year" says too little to answer a question about one day.
        if any(a <= last and b >= first and b - a <= max(31, last - first) for a, b in entry.days):
            return prior * 1.75, True
    return prior * (1.3 if any(first - 1 <= said <= last + _DAYS_AFTER for first, last in question.spans) else 1), False


def _names_speaker(entry: Entry, question: Question) -> bool:
    return any(not term.topical and term.weight == SPEAKER and f" {term.stem} " in entry.stems for term in question.terms)


class _Shares(dict[tuple[int, int], tuple[float, float]]):
    """For a set of terms: its share of the terms that the memory holds, and of those that say what the query is about."""

    def __init__(self, question: Question):
        self._terms = [term for term in question.terms if term.forms]
        self._known = sum(term.worth for term in self._terms)
        # A long query is related if some part of it is.
        self._subject = sum(heapq.nlargest(8, (term.worth for term in question.terms if term.topical)))

    def __missing__(self, bits: tuple[int, int]) -> tuple[float, float]:
        known = topical = 0.0
        for place, term in enumerate(self._terms):
            worth = term.worth * (1 if bits[0] >> place & 1 else 0.6 * (bits[1] >> place & 1))
            known += worth
            topical += worth * term.topical
        self[bits] = shares = (known and known / self._known, min(1, topical / self._subject) if self._subject else 1)
        return shares
