"""Health figures. It writes nothing."""

from slowwave.cycle import Cycle, Step, step
from slowwave.review.health import health
from slowwave.warehouse.changes import Changes
from slowwave.warehouse.snapshot import Snapshot


@step()
def assess(snapshot: Snapshot, cycle: Cycle) -> Changes:
    return Changes().count(**health(snapshot).model_dump())


STEPS: tuple[Step, ...] = (assess,)
