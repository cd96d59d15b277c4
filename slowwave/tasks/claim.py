"""Stage 2: take waiting tasks under a lease."""

from datetime import timedelta

from slowwave.tasks.cycle import Cycle, Step
from slowwave.upkeep.queue import waiting_tasks
from slowwave.warehouse.changes import Changes
from slowwave.warehouse.snapshot import Snapshot


def claim(snapshot: Snapshot, cycle: Cycle) -> Changes:
    tasks = waiting_tasks(snapshot)[: snapshot.policy.budget.rows]
    leases = [{"task": task.id, "holder": cycle.id, "expires_at": cycle.start + timedelta(hours=1)} for task in tasks]
    return Changes().add("leases", leases).count(claimed=len(tasks))


STEPS: tuple[Step, ...] = (claim,)
