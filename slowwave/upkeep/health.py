"""Read-only figures on the state of a space."""

from collections import Counter

from slowwave.knowledge.beliefs import conflicts
from slowwave.model.report import Record
from slowwave.upkeep.backlog import CONSOLIDATED, waiting_since
from slowwave.upkeep.commitments import open_commitments
from slowwave.upkeep.queue import tasks_of
from slowwave.upkeep.watches import states
from slowwave.warehouse.snapshot import Snapshot

__all__ = ["CONSOLIDATED", "Health", "health"]


class Health(Record):
    backlog: int
    backlog_age_seconds: int
    conflicts: int
    overdue: int
    armed_watches: int
    fired_watches: int
    waiting_tasks: int
    parked_tasks: int
    skills_due: int = 0
    quarantined: int
    retention_backlog: int = 0
    failed_operations: int = 0


def health(snapshot: Snapshot) -> Health:
    since, watches = waiting_since(snapshot), states(snapshot)
    tasks = Counter(task.status for task in tasks_of(snapshot))
    return Health(
        backlog=snapshot.count_pending(CONSOLIDATED),
        backlog_age_seconds=max(int((snapshot.clock - since).total_seconds()), 0) if since else 0,
        conflicts=len(conflicts(snapshot)),
        overdue=sum(commitment.overdue for commitment in open_commitments(snapshot)),
        armed_watches=sum(watch.status == "armed" for watch in watches),
        fired_watches=sum(watch.status == "fired" and not watch.resolved for watch in watches),
        waiting_tasks=tasks["waiting"],
        parked_tasks=tasks["parked"],
        quarantined=sum(part.rows for part in snapshot.manifest.tables.get("quarantine", [])),
        failed_operations=tasks["parked"],
    )
