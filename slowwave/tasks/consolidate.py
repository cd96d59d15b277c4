"""Stage 3, first part: evidence becomes beliefs."""

from slowwave.tasks.cycle import Cycle, Step
from slowwave.upkeep.health import CONSOLIDATED
from slowwave.warehouse.changes import Changes
from slowwave.warehouse.snapshot import Snapshot


def consolidate(snapshot: Snapshot, cycle: Cycle) -> Changes:
    batch = snapshot.pending(CONSOLIDATED)
    return Changes().processed(batch).count(read=len(batch.items), claims=sum(i.kind == "claim" for i in batch.items))


STEPS: tuple[Step, ...] = (consolidate,)
