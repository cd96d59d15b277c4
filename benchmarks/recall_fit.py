"""Fits the weights of recall's ranking, and reports by cross-validation how they do on questions that were left out.

    python benchmarks/recall_fit.py DATA/locomo DATA/beam DATA/lifebench DATA/sessions --keep DIR [--write]

The sets are those of recall.py. Each fold leaves out one memory of each set, or a fifth of the questions of a set that
has fewer than five. The loss is the cross-entropy of the evidence among a question's candidates. One set of weights is
fitted on all the questions, with a pull towards START; each genre's are then fitted on its own, with a pull towards
those. That keeps a weight sensible where the sets say little about it.
"""

import argparse
import json
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from recall_sets import Case, memory_of, parts_of
from scipy.optimize import minimize

from slowwave import Memory
from slowwave.model.report import table
from slowwave.model.times import to_micros
from slowwave.recall import weights
from slowwave.recall.entries import text_of
from slowwave.recall.question import read_question
from slowwave.recall.ranker import Ranking
from slowwave.recall.scope import Scope
from slowwave.recall.scores import SIGNAL_NAMES, features
from slowwave.recall.search import DEPTH
from slowwave.recall.shelf import Shelf

FOLDS, SHARPNESS = 5, 8.0
PULL, GENRE_PULL = 30.0, 40.0  # in the loss of all questions together, so a genre with few of them moves little
SIGNAL_PULL = 0.25  # a signal moves a score about half as much as a prior of the same weight
PRIOR_NAMES = [name for name in weights.WEIGHTS["people"] if name not in SIGNAL_NAMES]
START = {"base": 0.2, "own": 1.0, "answer": 0.5, "thread": 0.5, "alone": 0.5, "link": 0.4}
START |= {"speaker": 0.4, "requests": -0.2}
# Only what a cycle made, notes and tool calls stand alone, and few of those are labelled.
FIXED = ("own", "alone")
USUAL_BEST = 2.4  # the median score of a question's best match, which a new fit must not move
LEAST = {"base": 0.1, "link": 0.2}


@dataclass
class Asked:
    set: str
    fold: int
    genre: str
    signals: np.ndarray  # a row for each candidate
    priors: np.ndarray
    standing: np.ndarray
    right: np.ndarray
    wanted: int  # pieces of evidence; 0 if any one of the right candidates will do


def candidates(memory: Memory, cases: list[Case]):
    with memory._session.read() as snapshot:
        shelf = Shelf(snapshot)
        for case in cases:
            scope = Scope(until=to_micros(snapshot.clock), kinds=frozenset(case.kinds))
            ranking = Ranking(read_question(case.question, shelf, snapshot.clock.date()), shelf, scope)
            ranking.gather(DEPTH)
            found = list(features(ranking))
            entries = [each.entry for each in found]
            if case.pattern:
                items = snapshot.fetch(entry.id for entry in entries)
                right = [case.is_answered_by(text_of(items[e.id])[e.start : e.end]) for e in entries]
            else:
                right = [entry.id in case.evidence for entry in entries]
            yield (
                ranking.genre,
                np.array([each.signals for each in found]).reshape(-1, len(SIGNAL_NAMES)),
                np.array([[each.priors.get(n, 0) for n in PRIOR_NAMES] for each in found]).reshape(
                    -1, len(PRIOR_NAMES)
                ),
                np.log([each.standing for each in found]),
                np.array(right, bool),
                len(case.evidence),
            )


def log_scores(fitted: np.ndarray, signals: np.ndarray, priors: np.ndarray, standing: np.ndarray) -> np.ndarray:
    return np.log(signals @ fitted[: len(SIGNAL_NAMES)]) + priors @ fitted[len(SIGNAL_NAMES) :] + standing


def fit(asked: list[Asked], start: np.ndarray, pull: float) -> np.ndarray:
    """Each set counts by the root of its size."""
    sizes = Counter(each.set for each in asked)
    asked = [each for each in asked if each.right.any()]
    signals, priors, standing, right = (
        np.concatenate([getattr(each, name) for each in asked]) for name in ("signals", "priors", "standing", "right")
    )
    owner = np.repeat(np.arange(len(asked)), [len(each.right) for each in asked])
    importance = np.array([sizes[each.set] ** -0.5 for each in asked])
    importance = (importance / importance.mean())[owner]
    wanted = np.array([each.wanted for each in asked])[owner]
    pulls = pull * np.array([SIGNAL_PULL] * len(SIGNAL_NAMES) + [1] * len(PRIOR_NAMES))

    def loss(fitted: np.ndarray) -> tuple[float, np.ndarray]:
        odds = np.exp(SHARPNESS * log_scores(fitted, signals, priors, standing))
        chance = odds / np.bincount(owner, odds)[owner]
        any_right = np.bincount(owner, chance * right)[owner]
        target = importance * right * np.where(wanted, 1 / np.maximum(wanted, 1), chance / any_right)
        slope = SHARPNESS * (chance * np.bincount(owner, target)[owner] - target)
        gradient = np.concatenate([(slope / (signals @ fitted[: len(SIGNAL_NAMES)])) @ signals, slope @ priors])
        value = -target @ np.log(np.where(wanted, chance, any_right))
        return value + pulls @ (fitted - start) ** 2, gradient + 2 * pulls * (fitted - start)

    bounds = [(START[n], START[n]) if n in FIXED else (LEAST.get(n, 0), None) for n in SIGNAL_NAMES]
    bounds += [(None, None)] * len(PRIOR_NAMES)
    return minimize(loss, start, jac=True, bounds=bounds, method="L-BFGS-B", options={"ftol": 1e-6}).x


def fit_genres(asked: list[Asked]) -> dict[str, np.ndarray]:
    start = np.array([START.get(name, 0.1) for name in SIGNAL_NAMES] + [START.get(name, 0) for name in PRIOR_NAMES])
    shared, fitted = fit(asked, start, PULL), {}
    scale = USUAL_BEST / usual_best(shared, asked)
    for genre in weights.WEIGHTS:
        own = [each for each in asked if each.genre == genre]
        fitted[genre] = fit(own, shared, GENRE_PULL)
        # So that a score means the same in every genre.
        fitted[genre][: len(SIGNAL_NAMES)] *= scale * usual_best(shared, own) / usual_best(fitted[genre], own)
    return fitted


def usual_best(fitted: np.ndarray, asked: list[Asked]) -> float:
    return np.exp(
        np.median([log_scores(fitted, e.signals, e.priors, e.standing).max() for e in asked if e.right.any()])
    )


def share_found(fitted: dict[str, np.ndarray], each: Asked) -> float:
    """Of the evidence, in the top ten; or whether one of the top six passages holds the answer."""
    order = np.argsort(-log_scores(fitted[each.genre], each.signals, each.priors, each.standing))
    return each.right[order[:10]].sum() / each.wanted if each.wanted else float(each.right[order[:6]].any())


def report(asked: list[Asked], fitted: dict[str, np.ndarray]) -> str:
    without = [fit_genres([each for each in asked if each.fold != fold]) for fold in range(FOLDS)]
    rows = []
    for name in dict.fromkeys(each.set for each in asked):
        own = [each for each in asked if each.set == name]
        figures = (
            [share_found(fitted, each) for each in own],
            [share_found(without[each.fold], each) for each in own],
            [each.right.sum() / each.wanted if each.wanted else each.right.any() for each in own],
        )
        rows.append([name, len(own), *(f"{np.mean(shares):.3f}" for shares in figures)])
    return table(["set", "questions", "fitted", "left out", "among the candidates"], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("sets", type=Path, nargs="+")
    parser.add_argument("--keep", type=Path, metavar="DIR", required=True, help="keep the spaces here")
    parser.add_argument("--without", nargs="*", default=[], metavar="NAME", help="memories to leave out altogether")
    parser.add_argument("--write", action="store_true", help="replace the weights in the package")
    options = parser.parse_args()
    asked = []
    for folder in options.sets:
        parts = [part for part in parts_of(folder) if part[0].stem not in options.without]
        for file, (path, cases) in enumerate(parts):
            for n, arrays in enumerate(candidates(memory_of(path, options.keep / folder.name / path.stem), cases)):
                asked.append(Asked(folder.name, (file if len(parts) >= FOLDS else n) % FOLDS, *arrays))
    fitted = fit_genres(asked)
    print(report(asked, fitted))
    names = [*SIGNAL_NAMES, *PRIOR_NAMES]
    named = {genre: dict(zip(names, (np.round(own, 3) + 0).tolist(), strict=True)) for genre, own in fitted.items()}
    print(table(["", *named], ([name, *(own[name] for own in named.values())] for name in names)))
    if options.write:
        weights.FILE.write_text(json.dumps(named, indent=2) + "\n")


if __name__ == "__main__":
    main()
