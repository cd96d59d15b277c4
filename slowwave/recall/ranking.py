"""Scores entries against a question."""

from collections import defaultdict
from typing import NamedTuple

from slowwave.recall.entries import Entry
from slowwave.recall.question import Question
from slowwave.recall.scope import Scope
from slowwave.recall.shelf import Shelf

NEIGHBOURS = {0: 1.0, 1: 0.5, 2: 0.3, -1: 0.3, -2: 0.15}


class Ranked(NamedTuple):
    score: float
    entry: Entry


def rank(question: Question, shelf: Shelf, scope: Scope, depth: int, strict: bool) -> tuple[list[Ranked], bool]:
    """The best passage of each item, best first; and whether a deeper search may find more."""
    terms = [term for term in question.terms if term.frequency]
    found, more = shelf.best({term.stem: term.weight for term in terms}, scope, depth) if terms else ([], False)
    total = sum(term.worth for term in question.terms)
    best: dict[int, Ranked] = {}
    for entry in found:
        norm = 0.6 + 0.6 * entry.length / shelf.usual_length
        counts = ((term.worth, entry.stems.count(f" {term.stem} ")) for term in terms)
        score = sum(worth * n / (n + norm) for worth, n in counts) / total
        best[entry.place] = max(best.get(entry.place, Ranked(0, entry)), Ranked(score, entry))
    scores: defaultdict[int, float] = defaultdict(float)
    for place, (score, _) in best.items():
        for step, share in NEIGHBOURS.items():
            scores[place + step] += share * score
    ranked = [
        Ranked(scores[place] * (2 if entry.actor in question.speakers else 1), entry)
        for place, (score, entry) in best.items()
        if score >= (0.25 if strict else 0.05)
    ]
    return sorted(ranked, reverse=True), more
