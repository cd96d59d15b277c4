"""Read-only figures on the state of a space."""

from slowwave.knowledge.beliefs import conflicts
from slowwave.model.report import Record
from slowwave.upkeep.commitments import open_commitments
from slowwave.upkeep.queue import waiting_tasks
from slowwave.warehouse.snapshot import Snapshot

# The cursor that moves once everything in the consolidate stage has seen an event.
CONSOLIDATED = "consolidated"


class Health(Record):
    backlog: int
    conflicts: int
    overdue: int
    waiting_tasks: int
    quarantined: int


def health(snapshot: Snapshot) -> Health:
    return Health(
        backlog=snapshot.count_pending(CONSOLIDATED),
        conflicts=len(conflicts(snapshot)),
        overdue=sum(commitment.overdue for commitment in open_commitments(snapshot)),
        waiting_tasks=len(waiting_tasks(snapshot)),
        quarantined=sum(part.rows for part in snapshot.manifest.tables.get("quarantine", [])),
    )
