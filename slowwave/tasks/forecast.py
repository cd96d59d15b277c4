"""Stage 7: what is promised, what is due, and what was watched for."""

from slowwave.tasks.cycle import Cycle, Step
from slowwave.upkeep.commitments import open_commitments
from slowwave.upkeep.watches import all_watches, marks_after_settling, settle
from slowwave.upkeep.working_state import rebuilt_state
from slowwave.warehouse.changes import Changes
from slowwave.warehouse.snapshot import Snapshot


def settle_watches(snapshot: Snapshot, cycle: Cycle) -> Changes:
    # With the inbox: an answer that came in while the cycle ran must still prevent a silence.
    settlement = settle(Snapshot(snapshot.space, cycle.start))
    changes = Changes(unfinished=bool(settlement.waiting)).derive(settlement.results)
    if settlement.armed:
        marks = marks_after_settling(snapshot)
        changes.cursors = {name: mark for name, mark in marks.items() if mark != snapshot.manifest.cursors.get(name)}
    if settlement.waiting:
        changes.warnings.append("A watch on claims or promises is past its deadline, and waits for consolidation.")
    changes.figures.update(result.body["status"] for result in settlement.results)
    return changes


def refresh_working_state(snapshot: Snapshot, cycle: Cycle) -> Changes:
    promises = open_commitments(snapshot)
    state = rebuilt_state(snapshot, promises, all_watches(snapshot))
    changes = Changes().derive([state] if state else [])
    return changes.count(open=len(promises), overdue=sum(promise.overdue for promise in promises))


STEPS: tuple[Step, ...] = (settle_watches, refresh_working_state)
