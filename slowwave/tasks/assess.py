"""Stage 1: health figures. It writes nothing."""

from slowwave.cycle import Cycle, Step
from slowwave.review.health import health
from slowwave.warehouse.changes import Changes
from slowwave.warehouse.snapshot import Snapshot


def assess(snapshot: Snapshot, cycle: Cycle) -> Changes:
    return Changes().count(**health(snapshot).model_dump())


STEPS: tuple[Step, ...] = (assess,)
