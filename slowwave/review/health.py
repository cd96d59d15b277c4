"""Read-only figures on the state of a space."""

from pydantic import Field

from slowwave.forgetting.erasures import unfinished_erasures
from slowwave.knowledge.beliefs import conflicts
from slowwave.model.report import Record
from slowwave.promises.commitments import open_commitments
from slowwave.promises.outbox import undelivered
from slowwave.promises.watches import states
from slowwave.queue.tasks import progress, task_counts
from slowwave.review.entries import settled_tasks
from slowwave.skills.status import verdicts_due
from slowwave.upkeep.retention import retention_backlog
from slowwave.warehouse.backlog import CONSOLIDATED, waiting_since
from slowwave.warehouse.failures import last_failure
from slowwave.warehouse.snapshot import Snapshot

_FAILED_CYCLES = """
    SELECT count(DISTINCT id) FROM cycle_log WHERE status = 'failed'
    AND commit_no > (SELECT coalesce(max(commit_no), 0) FROM cycle_log WHERE status = 'completed')"""


class Health(Record):
    """Each description is the figure's label."""

    backlog: int = Field(description="evidence not yet consolidated")
    backlog_age_seconds: int = Field(description="seconds that it has waited")
    conflicts: int = Field(description="beliefs in conflict")
    overdue: int = Field(description="overdue promises")
    armed_watches: int = Field(description="armed watches")
    fired_watches: int = Field(description="fired watches to look at")
    waiting_tasks: int = Field(description="waiting tasks")
    skills_due: int = Field(description="skills due for a verdict")
    quarantined: int = Field(description="rows in quarantine")
    retention_backlog: int = Field(description="items due for retention")
    failed_operations: int = Field(description="failed operations")
    # These four make up the failed operations.
    failed_cycles: int = Field(description="cycles failed since one completed")
    parked_tasks: int = Field(description="parked tasks")
    failed_deliveries: int = Field(description="webhook notices that failed")
    unfinished_erasures: int = Field(description="unfinished erasures")


def health(snapshot: Snapshot) -> Health:
    since, watches, tasks = waiting_since(snapshot), states(snapshot), task_counts(snapshot)
    recorded = snapshot.value(_FAILED_CYCLES) if "cycle_log" in snapshot.manifest.tables else 0
    settled = list(settled_tasks(snapshot))
    begun = progress(snapshot, settled)
    tasks.subtract(begun[id].status for id in settled)
    failed = {
        "failed_cycles": recorded + bool(last_failure(snapshot.space)),
        "parked_tasks": tasks["parked"],
        "failed_deliveries": sum(bool(failures) for _, failures in undelivered(snapshot)),
        "unfinished_erasures": len(unfinished_erasures(snapshot)),
    }
    return Health(
        backlog=snapshot.count_pending(CONSOLIDATED),
        backlog_age_seconds=max(int((snapshot.clock - since).total_seconds()), 0) if since else 0,
        conflicts=len(conflicts(snapshot)),
        overdue=sum(commitment.overdue for commitment in open_commitments(snapshot)),
        armed_watches=sum(watch.status == "armed" for watch in watches),
        fired_watches=sum(watch.status == "fired" and not watch.resolved for watch in watches),
        waiting_tasks=tasks["waiting"],
        skills_due=verdicts_due(snapshot),
        quarantined=sum(part.rows for part in snapshot.manifest.tables.get("quarantine", [])),
        retention_backlog=retention_backlog(snapshot),
        failed_operations=sum(failed.values()),
        **failed,
    )
