"""What kind of sentence this is: a logistic regression for each question. training/train.py makes the weights."""

from functools import cache
from math import exp, sqrt
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from slowwave.knowledge.statements.features import features

if TYPE_CHECKING:
    import numpy as np

WEIGHTS = Path(__file__).with_name("weights.npz")


class Odds(NamedTuple):
    """How likely it is to be each of these, from 0 to 1."""

    fact: float
    alone: float  # if it tells or asks something: it is understood without the sentences before it
    rule: float  # an instruction that is meant to last
    habit: float  # a rule, or a correction of how the assistant works
    promise: float
    asking: float  # a question, or a request about the task in hand


@cache
def _model() -> "tuple[dict[str, int], np.ndarray]":
    """The row of each feature, and the weights. Row 0 holds the intercepts."""
    import numpy as np

    with np.load(WEIGHTS) as stored:
        names = stored["features"].tobytes().decode().split("\n")
        # Row by row in memory, or `take` would copy them all for each sentence.
        return {name: row for row, name in enumerate(names, 1)}, stored["weights"].astype(np.float64, order="C")


def classify(text: str, plain: str) -> Odds:
    rows, weights = _model()
    seen = sorted(filter(None, map(rows.get, features(text, plain))))
    scores = weights[0] + weights.take(seen, axis=0).sum(axis=0) / sqrt(len(seen) or 1)
    return Odds(*(1 / (1 + exp(-score)) for score in scores.tolist()))
