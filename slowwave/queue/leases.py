"""Taking and ending leases. Each is an inbox record, written only if no one else has moved the task meanwhile."""

from datetime import timedelta

from slowwave.model.access import Caller
from slowwave.model.errors import BadInputError, NotAllowedError, StaleError
from slowwave.model.item import Item, make_id
from slowwave.model.kinds.kind import Body
from slowwave.model.kinds.queue import Lease, TaskResult, TaskRetry
from slowwave.queue.states import RECORDS, Progress
from slowwave.queue.tasks import progress
from slowwave.warehouse import inbox
from slowwave.warehouse.filters import Range
from slowwave.warehouse.scans import LiveInbox, find_live
from slowwave.warehouse.snapshot import Snapshot


def take(snapshot: Snapshot, caller: Caller, task: str, holder: str, seconds: float) -> int:
    """Returns the fencing token. Raises StaleError if the task has moved since the snapshot."""
    token = progress(snapshot, [task])[task].token + 1
    _write(snapshot, caller, task, holder, Lease(token=token, expires_at=_expiry(snapshot, seconds)))
    return token


def renew(snapshot: Snapshot, caller: Caller, task: str, token: int, seconds: float) -> None:
    holder = _held(snapshot, caller, task, token).actor
    _write(snapshot, caller, task, holder, Lease(token=token, expires_at=_expiry(snapshot, seconds)))


def complete(snapshot: Snapshot, caller: Caller, task: str, token: int, result: str) -> None:
    holder = _held(snapshot, caller, task, token).actor
    _write(snapshot, caller, task, holder, TaskResult(token=token, status="done", result=result))


def fail(snapshot: Snapshot, caller: Caller, task: str, token: int, error: str) -> None:
    holder = _held(snapshot, caller, task, token).actor
    _write(snapshot, caller, task, holder, TaskResult(token=token, status="failed", error=error))


def retry(snapshot: Snapshot, caller: Caller, task: str) -> None:
    if (status := progress(snapshot, [task])[task].status) != "parked":
        raise BadInputError(f'Task "{task}" is {status}. Only a parked task can be retried.')
    _write(snapshot, caller, task, None, TaskRetry())


def _expiry(snapshot: Snapshot, seconds: float) -> str:
    if not 0 < seconds <= 366 * 86_400:
        raise BadInputError("A lease lasts more than 0 seconds, and at most a year.")
    return (snapshot.clock + timedelta(seconds=seconds)).isoformat()


def _held(snapshot: Snapshot, caller: Caller, task: str, token: int) -> Item:
    state = progress(snapshot, [task])[task]
    if state.lease is None or state.token != token:
        raise StaleError(f'Token {token} does not hold task "{task}": {_why_not(state, token)}. Nothing was recorded.')
    if state.lease.principal != caller.name:
        raise NotAllowedError(f'Task "{task}" was claimed by "{state.lease.principal}", not by "{caller.name}".')
    return state.lease


def _why_not(state: Progress, token: int) -> str:
    if state.status == "done":
        return "it is already done"
    if not 0 < token <= state.token:
        return "no such lease was given"
    return f"it was taken over with token {state.token}" if token < state.token else "that lease is over"


def _write(snapshot: Snapshot, caller: Caller, task: str, holder: str | None, body: Body) -> None:
    def unmoved(db: LiveInbox) -> None:
        if find_live(db, target=task, seq=Range(after=snapshot.last_seq), kind=RECORDS):
            raise StaleError(f'Another worker has just moved task "{task}". Nothing was recorded.')

    kind = body.KIND.name
    id = make_id(kind, task, len(snapshot.targeting([task], *RECORDS, any_time=True)))
    record = Item(id=id, kind=kind, occurred_at=snapshot.clock, actor=holder, target=task, body=body.as_dict())
    if not inbox.append(snapshot.space, [record], caller, unmoved).added:
        raise StaleError(f'Task "{task}" was just forgotten. Nothing was recorded.')
