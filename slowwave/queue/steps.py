"""Leases the tasks that a cycle can do, and ends those leases once the work has run."""

from contextlib import suppress

from slowwave.cycle import Cycle, step
from slowwave.model.access import CYCLE
from slowwave.model.errors import StaleError
from slowwave.queue import leases
from slowwave.queue.tasks import CYCLE_ACTIONS, Task, unfinished_tasks
from slowwave.warehouse.backlog import CONSOLIDATED
from slowwave.warehouse.changes import Changes
from slowwave.warehouse.snapshot import Snapshot

_MOST = 200  # tasks a cycle: each lease is a durable write


@step()
def claim(snapshot: Snapshot, cycle: Cycle) -> Changes:
    if cycle.scope != "full":
        return Changes()
    live = Snapshot(snapshot.space, cycle.start)  # workers lease through the inbox while a cycle runs
    tasks = unfinished_tasks(live, CYCLE_ACTIONS)
    drained = snapshot.fetch(task.id for task in tasks)
    tasks = [task for task in tasks if task.id in drained]
    # Cycles never overlap, so a lease that another cycle holds was left by one that failed.
    free = [task for task in tasks if task.status == "waiting" or _cycle_of(task) not in (None, cycle.id)]
    most = min(snapshot.policy.budget.rows, _MOST)
    claimed = sum(_cycle_of(task) == cycle.id for task in tasks)
    for task in free[: max(most - claimed, 0)]:
        with suppress(StaleError):
            leases.take(live, CYCLE, task.id, cycle.id, snapshot.policy.tasks.lease_seconds)
            claimed += 1
    return Changes(unfinished=len(free) > most).count(claimed=claimed)


@step()
def report_back(snapshot: Snapshot, cycle: Cycle) -> Changes:
    """Ends the cycle's leases, once the stages that do their work have run."""
    live, changes = Snapshot(snapshot.space, cycle.start), Changes()
    for task in unfinished_tasks(live, CYCLE_ACTIONS):
        if _cycle_of(task) == cycle.id:
            with suppress(StaleError):
                if error := _undone(snapshot, task):
                    leases.fail(live, CYCLE, task.id, task.token, error)
                else:
                    leases.complete(live, CYCLE, task.id, task.token, f"done in {cycle.id}")
                changes.count(**{"tasks_failed" if error else "tasks_done": 1})
    return changes


def _cycle_of(task: Task) -> str | None:
    return task.holder if task.principal == CYCLE.name else None


def _undone(snapshot: Snapshot, task: Task) -> str | None:
    if task.action != "consolidate":
        return None
    if task.target is None:
        left = snapshot.pending(CONSOLIDATED, ("message", "note", "claim"), limit=1).items
    else:
        named = snapshot.find(id=task.target, derived=False) + snapshot.find(conversation=task.target, derived=False)
        if not named:
            return "its target is no event or conversation"
        left = [item for item in named if not snapshot.processed(CONSOLIDATED, item)]
    return "the cycle's budget ran out first" if left else None
