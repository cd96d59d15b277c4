"""Stage 5: find what disagrees, and file it for review."""

from slowwave.knowledge.beliefs import conflicts
from slowwave.tasks.cycle import Cycle, Step
from slowwave.upkeep.queue import new_task
from slowwave.warehouse.changes import Changes
from slowwave.warehouse.snapshot import Snapshot


def file_conflicts(snapshot: Snapshot, cycle: Cycle) -> Changes:
    found = conflicts(snapshot)
    tasks = [new_task(snapshot, "review_conflict", c.claims[0], str(c), c.claims) for c in found]
    return Changes().derive(tasks).count(conflicts=len(found))


STEPS: tuple[Step, ...] = (file_conflicts,)
