"""Reads a query: its terms and their worth, the speakers that it names, and the days that it asks about."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from functools import cache

from slowwave.model.times import from_micros
from slowwave.recall.dates import Span, find_dates
from slowwave.recall.shelf import Shelf
from slowwave.recall.words import CHINESE, folded, listed, pairs, stem, words
from slowwave.rules.cues import cues

MOST_CHARACTERS = 4000
MOST_TERMS = 32
FRAMING, NAME, PAIR, CHARACTER = 0.3, 0.2, 0.7, 0.35


@dataclass(slots=True)
class Term:
    stem: str
    weight: float  # by its part in the query
    worth: float  # that, times its rarity
    frequency: int


@dataclass(slots=True)
class Question:
    terms: list[Term]
    speakers: frozenset[str]
    spans: tuple[Span, ...]
    asks_when: bool
    personal: bool


def read_question(query: str, shelf: Shelf, today: date) -> Question:
    text = folded(
        query if len(query) <= MOST_CHARACTERS else f"{query[: MOST_CHARACTERS // 2]} {query[-MOST_CHARACTERS // 2 :]}"
    )
    last = min(from_micros(shelf.latest).year, today.year)
    spans, undated = find_dates(text, today, range(max(from_micros(shelf.earliest).year, last - 9), last + 1))
    weights = dict.fromkeys(" ".join(map(stem, words(text))).split() if spans else (), 0.0)
    speakers: set[str] = set()
    for word in words(undated):
        named = shelf.actors(word.casefold())
        speakers |= named
        for found, weight in _weighed(word):
            weights[found] = max(weights.get(found, 0), NAME if named else weight)
    terms = []
    for found, weight in weights.items():
        frequency = shelf.frequency(found)
        weight = weight or NAME
        terms.append(Term(found, weight, weight * shelf.rarity(frequency), frequency))
    plain = {word.lower() for word in words(text)}
    return Question(
        terms=sorted(terms, key=lambda term: (not term.frequency, -term.worth))[:MOST_TERMS],
        speakers=frozenset(speakers),
        spans=tuple(spans),
        asks_when=bool(re.search(cues("recall")["asks_when"], text, re.IGNORECASE)),
        personal=not plain.isdisjoint(listed("first_person")),
    )


def _weighed(word: str) -> Iterator[tuple[str, float]]:
    if CHINESE.match(word):
        for run in _chinese_stops().split(word):
            yield from ((pair, PAIR) for pair in pairs(run))
            yield from ((character, CHARACTER if len(run) > 1 else 1.0) for character in run)
    elif word.lower() not in listed("idle"):
        yield from ((found, FRAMING if found in _framing() else 1.0) for found in stem(word).split())


@cache
def _framing() -> frozenset[str]:
    return frozenset(map(stem, listed("framing")))


@cache
def _chinese_stops() -> re.Pattern[str]:
    return re.compile("|".join(sorted(listed("stop_chinese"), key=len, reverse=True)))
