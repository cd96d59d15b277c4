"""Stage 7: what is due."""

from slowwave.model.item import Item, make_id
from slowwave.tasks.cycle import Cycle, Step
from slowwave.upkeep.commitments import open_commitments
from slowwave.warehouse.changes import Changes
from slowwave.warehouse.snapshot import Snapshot


def refresh_working_state(snapshot: Snapshot, cycle: Cycle) -> Changes:
    promises = open_commitments(snapshot)
    state = Item(
        id=make_id("state", cycle.id),
        kind="working_state",
        occurred_at=cycle.start,
        text="\n".join(map(str, promises)),
        needs_all=[promise.id for promise in promises],
    )
    return Changes().derive([state]).count(open=len(promises), overdue=sum(promise.overdue for promise in promises))


STEPS: tuple[Step, ...] = (refresh_working_state,)
