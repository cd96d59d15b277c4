"""What a step has processed, although events neither arrive nor are handled in the order of their times.

A mark (seq, time) covers every item that arrived up to `seq` and is dated up to `time`. A frontier is a few such
marks, with rising seq and falling time. An event dated after a cycle's clock lies outside it, and so stays pending.
"""

from collections.abc import Iterator

Mark = tuple[int, int]
Frontier = list[Mark]
BEFORE_ALL = -(2**62)


def advance(frontier: Frontier, mark: Mark) -> Frontier:
    if covers(frontier, *mark):
        return frontier
    return sorted([mark, *((seq, time) for seq, time in frontier if seq > mark[0] or time > mark[1])])


def covers(frontier: Frontier, seq: int, time: int) -> bool:
    return any(seq <= last_seq and time <= last_time for last_seq, last_time in frontier)


def gaps(frontier: Frontier, last_seq: int) -> Iterator[tuple[int, int, int]]:
    """What is not covered, as (after seq, through seq, after time), in order of arrival."""
    start = 0
    for seq, time in [*frontier, (last_seq, BEFORE_ALL)]:
        if min(seq, last_seq) > start:
            yield start, min(seq, last_seq), time
        start = seq
