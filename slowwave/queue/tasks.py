"""Tasks left by the agent or by a stage, and how far each has come."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from datetime import datetime
from typing import Any

from slowwave.model.item import Item, make_id
from slowwave.model.kinds.queue import Task as TaskBody
from slowwave.model.report import Record
from slowwave.queue.states import RECORDS, Progress, Status, progress_of
from slowwave.warehouse.filters import Not
from slowwave.warehouse.scans import distinct
from slowwave.warehouse.snapshot import Snapshot

# What every full cycle does. Tasks of other actions wait for a worker or a person.
CYCLE_ACTIONS = ("consolidate", "refresh_self_model")


class Task(Record):
    id: str
    action: str
    target: str | None
    text: str
    priority: int
    created_at: datetime
    status: Status
    token: int
    holder: str | None
    principal: str | None  # under whose grant it is held
    expires_at: datetime | None
    failures: int
    result: str | None
    error: str | None
    finished_at: datetime | None


def new_task(snapshot: Snapshot, action: str, target: str, text: str, **details: Any) -> Item:
    """A task for `Changes.derive`. The same action on the same target, with the same details, is filed only once."""
    return Item(
        id=make_id("task", action, target, details),
        kind="task",
        occurred_at=snapshot.clock,
        text=text,
        target=target,
        body=TaskBody(action=action, priority=0, **details).as_dict(),
    )


def needs_a_person(action: str) -> bool:
    """Whether `slowwave review` lists tasks of this action."""
    return action.startswith("review_") or action in ("resolve_identity", "inspect_quarantine")


def progress(snapshot: Snapshot, ids: Sequence[str]) -> defaultdict[str, Progress]:
    """A lease binds whatever the clock, or a cycle in the past could take a task that a worker holds."""
    records = defaultdict(list)
    for record in snapshot.targeting(ids, *RECORDS, any_time=True):
        records[record.target or ""].append(record)
    attempts = snapshot.policy.tasks.max_attempts
    return defaultdict(Progress, {id: progress_of(each, snapshot.clock, attempts) for id, each in records.items()})


def tasks_of(snapshot: Snapshot, actions: Sequence[str] = ()) -> list[Task]:
    """Every task, or those of these actions: highest priority first, then oldest."""
    return _in_turn(snapshot, snapshot.find(kind="task", body=_doing(actions)))


def unfinished_tasks(snapshot: Snapshot, actions: Sequence[str] = ()) -> list[Task]:
    """As `tasks_of`, but those that are done are not loaded, however many there are."""
    return _in_turn(snapshot, unfinished_items(snapshot, actions))


def unfinished_items(snapshot: Snapshot, actions: Sequence[str] = ()) -> list[Item]:
    return snapshot.find(kind="task", id=Not(_done(snapshot)), body=_doing(actions))


def _done(snapshot: Snapshot) -> set[str]:
    """What a worker completed or a review decided. Either is final."""
    completed = distinct(snapshot, "target", kind="task_result", body={"status": "done"}, any_time=True)
    return completed | distinct(snapshot, "target", kind="review", any_time=True)


def _doing(actions: Sequence[str]) -> dict[str, Sequence[str]]:
    return {"action": actions} if actions else {}


def _in_turn(snapshot: Snapshot, items: list[Item]) -> list[Task]:
    items.sort(key=lambda item: (-TaskBody.of(item).priority, item.occurred_at, item.derived, item.seq))
    return described(snapshot, items)


def claimable_tasks(snapshot: Snapshot) -> list[Task]:
    """Those that a full cycle would claim and do now."""
    return [task for task in unfinished_tasks(snapshot, CYCLE_ACTIONS) if task.status == "waiting"]


def task_counts(snapshot: Snapshot) -> Counter[Status]:
    """By status. Only the unfinished tasks that someone has touched are read."""
    done = _done(snapshot)
    touched = distinct(snapshot, "target", kind=RECORDS, any_time=True) - done
    begun = list(distinct(snapshot, "id", id=touched, kind="task"))
    counts = Counter(state.status for state in progress(snapshot, begun).values())
    if finished := snapshot.tally(id=done, kind="task"):
        counts["done"] = finished
    counts["waiting"] += snapshot.tally(kind="task") - len(begun) - finished
    return counts


def described(snapshot: Snapshot, items: Sequence[Item]) -> list[Task]:
    states = progress(snapshot, [item.id for item in items])
    return [_task(item, states[item.id]) for item in items]


def _task(item: Item, state: Progress) -> Task:
    return Task(
        id=item.id,
        action=TaskBody.of(item).action,
        target=item.target,
        text=item.text,
        priority=TaskBody.of(item).priority,
        created_at=item.occurred_at,
        status=state.status,
        token=state.token,
        holder=state.lease.actor if state.lease else None,
        principal=state.lease.principal if state.lease else None,
        expires_at=state.expires_at,
        failures=state.failures,
        result=state.result,
        error=state.error,
        finished_at=state.finished_at,
    )


def finished_tasks(snapshot: Snapshot, ids: Sequence[str]) -> set[str]:
    """Those that a worker completed or a review decided."""
    return {id for id, state in progress(snapshot, ids).items() if state.status == "done"}
