"""Tidy the files. The runner then records the cycle."""

from slowwave.cycle import Cycle, Step, step
from slowwave.warehouse.changes import Changes
from slowwave.warehouse.compaction import clean_up, compact
from slowwave.warehouse.snapshot import Snapshot


@step()
def tidy(snapshot: Snapshot, cycle: Cycle) -> Changes:
    compact(snapshot.space)
    clean_up(snapshot.space)
    return Changes()


STEPS: tuple[Step, ...] = (tidy,)
