"""Divides a life into phases where what was done, or how well, changed."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import date
from math import log

_SHORTEST = 3  # active days
_MOST_PHASES = 12
_MOST_AREAS = 8
# Events of one day hang together, so however many there are, they count as no more than this many observations.
_DAY_WEIGHT = 4


@dataclass(slots=True)
class Day:
    date: date
    areas: Counter[str] = field(default_factory=Counter)  # how much was done in each project or task family
    successes: int = 0
    failures: int = 0


def change_points(days: Sequence[Day]) -> list[int]:
    """The place of each phase's first day. Binary segmentation of a multinomial likelihood, with a BIC penalty."""
    if not days:
        return []
    areas = [area for area, _ in sum((day.areas for day in days), Counter[str]()).most_common(_MOST_AREAS)]
    sums = [[0.0] * (len(areas) + 3)]
    for day in days:
        known = [day.areas[area] for area in areas]
        weights = [*_capped([day.successes, day.failures]), *_capped([*known, day.areas.total() - sum(known)])]
        sums.append([so_far + weight for so_far, weight in zip(sums[-1], weights, strict=True)])

    def cost(start: int, end: int) -> float:
        counts = [last - first for first, last in zip(sums[start], sums[end], strict=True)]
        return _surprisal(counts[:2]) + _surprisal(counts[2:])

    def best_split(start: int, end: int) -> tuple[float, int]:
        """The gain beyond the penalty, and the place."""
        present = sum(last - first > 1e-9 for first, last in zip(sums[start], sums[end], strict=True))
        whole = cost(start, end) - (present + 1) / 2 * log(_DAY_WEIGHT * (end - start))
        places = range(start + _SHORTEST, end - _SHORTEST + 1)
        return max(((whole - cost(start, place) - cost(place, end), place) for place in places), default=(0, start))

    splits = {(0, len(days)): best_split(0, len(days))}
    while len(splits) < _MOST_PHASES:
        (start, end), (gain, place) = max(splits.items(), key=lambda split: split[1])
        if gain <= 0:
            break
        del splits[start, end]
        splits |= {span: best_split(*span) for span in ((start, place), (place, end))}
    return sorted(start for start, _ in splits)


def _capped(counts: Sequence[int]) -> Iterable[float]:
    scale = min(1, _DAY_WEIGHT / (sum(counts) or 1))
    return (count * scale for count in counts)


def _surprisal(counts: Sequence[float]) -> float:
    total = sum(counts)
    return -sum(count * log(count / total) for count in counts if count > 1e-9)
