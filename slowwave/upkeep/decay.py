"""Strength follows from salience, time and recorded use alone, so the number of cycles makes no difference."""

from collections.abc import Iterable, Sequence
from datetime import datetime, timedelta

NEVER_FADES = float("inf")


def faded(strength: float, age: timedelta, half_life_days: float) -> float:
    return float(strength * 0.5 ** (max(age / timedelta(days=1), 0) / half_life_days))


def strength_at(
    clock: datetime, born: datetime, salience: float, uses: Iterable[datetime], half_life_days: float, gain: float
) -> float:
    """Starts at the salience and halves each half-life. Each use restores the share `gain` of what is missing."""
    strength, since = salience, born
    for used in sorted(max(use, born) for use in uses if use <= clock):
        strength = faded(strength, used - since, half_life_days)
        strength, since = strength + gain * (1 - strength), used
    return faded(strength, clock - since, half_life_days)


def utility_of(rewards: Sequence[float]) -> float:
    """The mean reward, starting from one success and one failure: 0.5 means that nothing is known."""
    return (1 + sum(rewards)) / (2 + len(rewards))
