"""Strength fades with time alone, so the number of cycles makes no difference."""

from datetime import timedelta

ORDINARY, NOTABLE = 0.5, 0.8


def faded(salience: float, age: timedelta, half_life_days: float) -> float:
    return float(salience * 0.5 ** (max(age / timedelta(days=1), 0) / half_life_days))
