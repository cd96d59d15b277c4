"""The stratified comparison of two success rates.

Written on the standard library: SciPy has no weighted, stratified exact test, and a verdict must replay to the digit
whatever is installed. The tests hold it to SciPy where the two overlap.
"""

from collections import defaultdict
from collections.abc import Mapping
from functools import lru_cache
from math import comb, fsum, sqrt
from statistics import NormalDist

from slowwave.model.trials import Comparison, Counts

_GRID = 2000  # the weighted statistic takes about this many values, which bounds the work


def shares(counts: Counts) -> dict[str, float]:
    total = sum(attempts for _, attempts in counts.values())
    return {stratum: attempts / total for stratum, (_, attempts) in sorted(counts.items())}


def rate(counts: Counts, weights: Mapping[str, float]) -> float:
    return fsum(weight * counts[stratum][0] / counts[stratum][1] for stratum, weight in weights.items())


def exact_p(higher: Counts, lower: Counts, weights: Mapping[str, float]) -> float:
    """The chance of a weighted difference this large if, in each stratum, the arms do not differ.

    Given a stratum's total successes, those of one arm are hypergeometric, and the difference is linear in them.
    Rounding the coefficients changes the statistic a little, but the test of it stays exact. With one stratum this is
    Fisher's test.
    """
    slopes = {s: weight * (1 / higher[s][1] + 1 / lower[s][1]) for s, weight in sorted(weights.items())}
    scale = _GRID / fsum(slope * higher[s][1] for s, slope in slopes.items())
    chances, observed = {0: 1.0}, 0
    for stratum, slope in slopes.items():
        (x, n), (y, m), step = higher[stratum], lower[stratum], max(1, round(slope * scale))
        observed += step * x
        combined: defaultdict[int, float] = defaultdict(float)
        for k, chance in _hypergeometric(n, m, x + y):
            for value, before in chances.items():
                combined[value + step * k] += before * chance
        chances = combined
    return min(1.0, fsum(chance for value, chance in chances.items() if value >= observed))


def compare(treatment: Counts, baseline: Counts, weights: Mapping[str, float], alpha: float) -> Comparison:
    """The interval is Newcombe's, from each stratum's Wilson limits, and leaves `alpha` on either side."""
    z = -NormalDist().inv_cdf(max(alpha, 1e-300))
    below = above = 0.0
    for stratum, weight in sorted(weights.items()):
        (down, up), (base_down, base_up) = wilson(*treatment[stratum], z), wilson(*baseline[stratum], z)
        below += weight**2 * (down**2 + base_up**2)
        above += weight**2 * (up**2 + base_down**2)
    treated, control = rate(treatment, weights), rate(baseline, weights)
    return Comparison(
        treatment_rate=round(treated, 9),
        baseline_rate=round(control, 9),
        effect=round(treated - control, 9),
        low=round(treated - control - sqrt(below), 6),
        high=round(treated - control + sqrt(above), 6),
        p=float(f"{exact_p(treatment, baseline, weights):.9g}"),
    )


@lru_cache(maxsize=1024)
def _hypergeometric(n: int, m: int, successes: int) -> list[tuple[int, float]]:
    """The chance that k of the successes fall to the arm of n attempts rather than that of m."""
    ways = comb(n + m, successes)
    return [
        (k, comb(n, k) * comb(m, successes - k) / ways) for k in range(max(0, successes - m), min(n, successes) + 1)
    ]


def wilson(successes: int, attempts: int, z: float) -> tuple[float, float]:
    """How far the Wilson interval reaches below and above the observed rate."""
    centre = (successes + z * z / 2) / (attempts + z * z)
    reach = z * sqrt(successes * (attempts - successes) / attempts + z * z / 4) / (attempts + z * z)
    return successes / attempts - (centre - reach), centre + reach - successes / attempts
