"""Learns whom to ask, and how. Old results fade, so a teacher long unasked gets another chance."""

import random
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

# What a result still weighs after each later one. warehouse/sql/teachers.sql has the same figure.
FADE = 0.98
# Draws are narrowed by this factor: plain Thompson sampling explores too much when its memory is this short.
_NERVE = 3.0
_BORROWED = 2.0  # how many results a teacher's trust on other topics is worth on a new one


@dataclass(frozen=True, slots=True)
class Result:
    teacher: str
    topic: str
    template: str
    score: float  # from 0, wrong, to 1, right


@dataclass(slots=True)
class _Tally:
    right: float = 0
    wrong: float = 0

    @property
    def mean(self) -> float:
        return (1 + self.right) / (2 + self.right + self.wrong)


class _Contest(defaultdict[str, _Tally]):
    """Rivals whose results fade together."""

    def __init__(self) -> None:
        super().__init__(_Tally)

    def add(self, rival: str, score: float) -> None:
        for tally in self.values():
            tally.right *= FADE
            tally.wrong *= FADE
        self[rival].right += score
        self[rival].wrong += 1 - score


class Trust:
    def __init__(self, results: Iterable[Result] = ()):
        self._contests: defaultdict[tuple[str, ...], _Contest] = defaultdict(_Contest)
        for result in results:
            self.add(result)

    def add(self, result: Result) -> None:
        self._contests["teacher", result.teacher].add("", result.score)
        self._contests["topic", result.topic].add(result.teacher, result.score)
        self._contests["template", result.topic, result.teacher].add(result.template, result.score)

    def of(self, teacher: str, topic: str | None = None) -> float:
        """The expected score of its next answer: one half for a stranger."""
        return (self._contests["topic", topic][teacher] if topic else self._contests["teacher", teacher][""]).mean

    def rank(self, teachers: Sequence[str], topic: str, chance: random.Random) -> list[str]:
        """Whom to ask first: each draws from what is known of it, and the highest draw wins."""
        contest = self._contests["topic", topic]
        return sorted(teachers, key=lambda name: -_draw(contest[name], self._prior(name, topic), chance))

    def template(self, teacher: str, topic: str, templates: Sequence[str], chance: random.Random) -> str:
        contest = self._contests["template", topic, teacher]
        return max(templates, key=lambda name: _draw(contest[name], 0.5, chance))

    def _prior(self, teacher: str, topic: str) -> float:
        # Only where the teacher is untried; elsewhere faded results must lead back to an open mind.
        tally = self._contests["topic", topic][teacher]
        return 0.5 if tally.right or tally.wrong else self.of(teacher)


def _draw(tally: _Tally, prior: float, chance: random.Random) -> float:
    return chance.betavariate(_BORROWED * prior + _NERVE * tally.right, _BORROWED * (1 - prior) + _NERVE * tally.wrong)
