"""The levels through which a text passes: characters, words, a meaning, and its place among what is known."""

import math
import zlib
from collections.abc import Iterable
from dataclasses import dataclass

from slowwave.teachers.questions import key_terms
from slowwave.text.stems import words

_DIMENSIONS = 64
_MOST_WORDS = 200


@dataclass(slots=True)
class Reading:
    characters: int
    words: list[str]
    meaning: list[float]  # its stems, hashed into a vector of length one
    novelty: float  # its distance from what was lately heard, and once it has a place, from that too
    place: str | None = None  # the id of the nearest thing in memory

    def settle(self, id: str, text: str) -> None:
        self.place, self.novelty = id, min(self.novelty, _distance(self.meaning, _meaning(text)))


def read(text: str, recent: Iterable[Reading]) -> Reading:
    meaning = _meaning(text)
    novelty = min((_distance(meaning, other.meaning) for other in recent), default=1)
    return Reading(len(text), list(words(text))[:_MOST_WORDS], meaning, novelty)


def _meaning(text: str) -> list[float]:
    vector = [0.0] * _DIMENSIONS
    for term in key_terms(text):
        place, sign = divmod(zlib.crc32(term.encode(errors="replace")), 2)
        vector[place % _DIMENSIONS] += 1 if sign else -1
    length = math.hypot(*vector) or 1
    return [value / length for value in vector]


def _distance(one: list[float], other: list[float]) -> float:
    return round(min(1, max(0, 1 - sum(a * b for a, b in zip(one, other, strict=True)))), 3)
