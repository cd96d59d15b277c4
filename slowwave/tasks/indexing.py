"""Stage 9, first part: prepare the next recall."""

from slowwave.recall.index import update_index
from slowwave.tasks.cycle import Cycle, Step
from slowwave.warehouse.changes import Changes
from slowwave.warehouse.snapshot import Snapshot


def index(snapshot: Snapshot, cycle: Cycle) -> Changes:
    return Changes() if cycle.dry_run else Changes().count(indexed=update_index(snapshot))


STEPS: tuple[Step, ...] = (index,)
