"""Gathers the passages that may answer a question, and scores each by its own words. scores.py weighs the rest."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from operator import attrgetter
from typing import NamedTuple

from slowwave.model.kinds.evidence import SPOKEN
from slowwave.recall.entries import Entry
from slowwave.recall.priors import DAYS_AFTER
from slowwave.recall.question import SPEAKER, Question
from slowwave.recall.scope import Scope, learned_kinds
from slowwave.recall.shelf import Shelf
from slowwave.recall.topics import topic_of
from slowwave.recall.weights import genre_of
from slowwave.text.stems import CHINESE

SATURATION, LENGTH = 0.8, 0.3  # BM25's k1 and b
PHRASE = 0.8
NEIGHBOURS = (-2, -1, 1, 2)
SEEDS = 20  # so many of the best turns bring their neighbours in
TOPICAL = 6  # so many of the best matches say what the topic is
_COMMON_NAME = 30  # a name in more passages than this links nothing in particular
_MANY = 2000  # passages; among fewer, the first search has found nearly all that is worth scoring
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
    asked: int = 0  # and for each that it holds in a question
    topic: float = 0.0  # the share of the best matches' common words that it holds
    link: "Match | None" = None  # a better match that names the same entity


@dataclass(slots=True)
class Ranking:
    question: Question
    shelf: Shelf
    scope: Scope
    more: bool = False  # a deeper search may find more
    genre: str = "people"
    matches: dict[int, Match] = field(default_factory=dict)  # by place
    support: dict[str, float] = field(default_factory=dict)  # by id: the best score of what was learned from the item

    def gather(self, depth: int, nearness: Nearness | None = None) -> None:
        """Finds the passages worth scoring."""
        question, scope = self.question, self.scope
        weights = {form: t.weight * share for t in question.terms for form, share in t.forms.items()}
        sought = weights
        if question.speakers and not question.vague:  # or every "Thanks, Ada!" would take a place
            names = {form for term in question.terms if term.weight == SPEAKER for form in term.forms}
            sought = {form: weight for form, weight in weights.items() if form not in names} or weights
        found, self.more = self.shelf.best(sought, scope, depth) if sought else ([], False)
        theirs = replace(scope, actors=scope.actors or question.speakers)
        if self.more and question.speakers:
            found += self.shelf.best(sought, theirs, depth // 4)[0]
        if question.spans:
            spans = tuple((first - 1, last + DAYS_AFTER) for first, last in question.spans)
            if self.more:
                found += self.shelf.best(sought, replace(theirs, spans=spans), depth // 2)[0]
            found += self.shelf.best({}, replace(theirs, spans=question.spans), depth // 4)[0]
        elif question.speakers and question.vague:
            found += self.shelf.best({}, theirs, depth // 4)[0]
        self.add(found)
        self.genre = genre_of([match.entry for match in self._best(SEEDS)])
        if self.more and self.genre == "project":
            # Tool output and an agent's short remarks fill the first places, and long answers come after them.
            prose = replace(scope, kinds=scope.kinds or learned_kinds().union(SPOKEN))
            self.add(self.shelf.best(sought, prose, 2 * depth)[0])
        if nearness:
            self._add_nearest(list(nearness.items), depth * 3 // 4)
            self._add_nearness(nearness)
        seeds = self._best(SEEDS)
        self._follow_links(seeds[:LINKING], weights)
        topic = topic_of([seed.entry for seed in seeds[:TOPICAL]], weights, self.shelf)
        if self.more and self.shelf.size > _MANY:
            self._widen(seeds[:LINKING], weights, topic, depth)
        around = {seed.entry.place + step for seed in seeds if seed.entry.place >= 0 for step in NEIGHBOURS}
        self.add(filter(scope.admits, self.shelf.at("place", around - self.matches.keys())))
        if nearness:
            self._add_nearness(nearness)
        self._add_support(weights, depth // 4)
        spaced = [(f" {stem} ", share) for stem, share in topic.items()]
        for match in self.matches.values():
            stems = match.entry.stems
            match.topic = sum([share for stem, share in spaced if stem in stems])

    def _best(self, count: int) -> list[Match]:
        return sorted(self.matches.values(), key=attrgetter("score"), reverse=True)[:count]

    def _widen(self, seeds: list[Match], weights: dict[str, float], topic: dict[str, float], depth: int) -> None:
        """Looks again, on the days of the best matches and with the words of their topic."""
        if not seeds:
            return
        wider = weights | dict.fromkeys(topic, 0.5)
        days = tuple((first, last) for seed in seeds for first, last in seed.entry.days[:1])
        found = self.shelf.best(wider, replace(self.scope, spans=days), depth // 2)[0]
        self.add(entry for entry in found if entry.place not in self.matches)

    def _add_support(self, weights: dict[str, float], depth: int) -> None:
        """What a cycle learned speaks for the evidence that it rests on, even when only evidence was asked for."""
        learned = self.matches
        if self.scope.kinds and weights:
            apart = Ranking(self.question, self.shelf, replace(self.scope, kinds=learned_kinds()))
            apart.add(self.shelf.best(weights, apart.scope, depth)[0])
            learned = apart.matches
        for match in learned.values():
            for id in match.entry.cites:
                self.support[id] = max(match.score, self.support.get(id, 0))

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
            if counts and entry.questions:
                match.asked |= sum({1 << place for form, place, _ in forms if form in entry.questions})
            if score + match.near > match.score:
                match.entry, match.score = entry, score + match.near
