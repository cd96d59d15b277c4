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
def _model() -> "tuple[dict[str, int], list[float], np.ndarray]":
    """The row of each feature, the intercepts, and the table.

    A row holds the feature's weight for each question, then a 1 for each question whose training saw it.
    """
    import numpy as np

    with np.load(WEIGHTS) as stored:
        names, weights = stored["features"].tobytes().decode().split("\n"), stored["weights"]
    # Row by row in memory, or `take` would copy them all for each sentence.
    table = np.hstack([weights, weights != 0]).astype(np.float64, order="C")
    return {name: row for row, name in enumerate(names, 1)}, weights[0].tolist(), table


def classify(text: str, plain: str) -> Odds:
    rows, intercepts, table = _model()
    # The weights have so few digits that their sum is exact, in any order.
    sums = table.take(list(filter(None, map(rows.get, features(text, plain)))), axis=0).sum(axis=0).tolist()
    questions = zip(intercepts, sums, sums[len(intercepts) :], strict=False)
    return Odds._make([1 / (1 + exp(-intercept - weight / sqrt(seen or 1))) for intercept, weight, seen in questions])
