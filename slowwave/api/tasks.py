"""The task queue, for outside workers."""

from collections.abc import Sequence
from contextlib import suppress

from slowwave.model.errors import BadInputError, StaleError
from slowwave.model.report import Dated, Done, Report, one_line, table
from slowwave.promises.declarations import state_event
from slowwave.queue import leases
from slowwave.queue.tasks import Task, described, needs_a_person, tasks_of
from slowwave.review.entries import settled_tasks
from slowwave.session import Session
from slowwave.warehouse.snapshot import Snapshot

_STATUSES = ("waiting", "leased", "parked", "done")


class Tasks(Dated, Report):
    tasks: list[Task]
    total: int

    def __str__(self) -> str:
        rows = [(t.id, t.action, t.priority, t.status, one_line(_detail(self, t), 60)) for t in self.tasks]
        rest = f"\n… and {self.total - len(rows):,} more" if self.total > len(rows) else ""
        return table(("id", "action", "priority", "status", "detail"), rows) + rest if rows else "No tasks."


class TaskState(Dated, Report):
    """`task` is None when there was nothing to claim."""

    task: Task | None

    def __str__(self) -> str:
        if (task := self.task) is None:
            return "No task is waiting."
        lines = [f"Task {task.id} ({task.action}{f' on {task.target}' if task.target else ''}) is {task.status}."]
        lines += [f"  {line}" for line in (task.text, _detail(self, task)) if line and line != task.target]
        if task.status == "leased":
            lines.append(f"Finish it with: slowwave tasks complete {task.id} --token {task.token} --result TEXT")
        return "\n".join(dict.fromkeys(lines))


def _detail(report: Dated, task: Task) -> str:
    if task.expires_at:
        return f"held by {task.holder} until {report.minute(task.expires_at)}"
    return task.result or (task.error and f"failed {task.failures}×: {task.error}") or task.text or task.target or ""


def tasks(session: Session, *, status: str | None = None, actions: Sequence[str] = (), limit: int = 100) -> Tasks:
    """Tasks in the order in which they are claimed; finished ones come last, with their results."""
    if status not in (None, *_STATUSES):
        raise BadInputError(f'"{status}" is no status of a task. Use one of: {", ".join(_STATUSES)}.')
    found = [task for task in _as_they_stand(session.read(), actions) if status in (None, task.status)]
    found.sort(key=lambda task: task.status == "done")
    return Tasks(tasks=found[: max(limit, 0)], total=len(found))


def add_task(session: Session, action: str, *, target: str | None = None, priority: int = 0) -> Done:
    """Leaves a task for the cycle, a worker or a person."""
    id = state_event(session, "task", action=action, target=target, priority=priority)
    return Done(id=id, note=f"Added task {id}.")


def claim_task(
    session: Session,
    *,
    id: str | None = None,
    actions: Sequence[str] = (),
    worker: str | None = None,
    seconds: float | None = None,
) -> TaskState:
    """Leases the waiting task of highest priority, then age. Its `token` is needed to finish it.

    Tasks that `review` puts to a person go only to a caller with the maintain permission.
    """
    caller = session.require("observe")
    while True:
        snapshot = session.read()
        found = [_task(snapshot, id)] if id else _as_they_stand(snapshot, actions)
        if id and found[0].status != "waiting":
            raise StaleError(
                f'Task "{id}" is {found[0].status}: {_detail(Dated(timezone=snapshot.policy.timezone), found[0])}'
            )
        if id and needs_a_person(found[0].action):
            caller.require("maintain")
        free = (t for t in found if t.status == "waiting" and (caller.can("maintain") or not needs_a_person(t.action)))
        if (task := next(free, None)) is None:
            return TaskState(task=None)
        with suppress(StaleError):  # another worker was quicker
            leases.take(snapshot, caller, task.id, worker or caller.name, _lease(snapshot, seconds))
            return TaskState(task=_task(Snapshot(session.space, snapshot.clock), task.id))


def renew_task(session: Session, id: str, token: int, *, seconds: float | None = None) -> TaskState:
    """Extends a lease that has not expired. The token stays the same."""
    snapshot = _knowing(session, id)
    leases.renew(snapshot, session.caller, id, token, _lease(snapshot, seconds))
    return _state(session, id)


def complete_task(session: Session, id: str, token: int, *, result: str = "") -> TaskState:
    """Refused once the lease has expired or been taken over."""
    leases.complete(_knowing(session, id), session.caller, id, token, result)
    return _state(session, id)


def fail_task(session: Session, id: str, token: int, *, error: str) -> TaskState:
    """Gives the task back. After the policy's number of attempts it is parked with the error."""
    leases.fail(_knowing(session, id), session.caller, id, token, error)
    return _state(session, id)


def retry_task(session: Session, id: str) -> TaskState:
    """Puts a parked task back in the queue."""
    leases.retry(_knowing(session, id), session.require("maintain"), id)
    return _state(session, id)


def _as_they_stand(snapshot: Snapshot, actions: Sequence[str]) -> list[Task]:
    settled, done = settled_tasks(snapshot), {"status": "done", "result": "settled"}
    return [t.model_copy(update=done) if t.id in settled else t for t in tasks_of(snapshot, _listed(actions))]


def _listed(actions: Sequence[str]) -> Sequence[str]:
    return [actions] if isinstance(actions, str) else actions


def _lease(snapshot: Snapshot, seconds: float | None) -> float:
    return snapshot.policy.tasks.lease_seconds if seconds is None else seconds


def _knowing(session: Session, id: str) -> Snapshot:
    session.require("observe")
    _task(snapshot := session.read(), id)
    return snapshot


def _state(session: Session, id: str) -> TaskState:
    return TaskState(task=_task(session.read(), id))


def _task(snapshot: Snapshot, id: str) -> Task:
    if (item := snapshot.get(id)).kind != "task":
        raise BadInputError(f'"{id}" is not a task; its kind is {item.kind}.')
    return described(snapshot, [item])[0]
