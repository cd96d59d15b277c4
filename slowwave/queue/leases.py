"""Taking and ending leases. Each is an inbox record, written only if no one else has moved the task meanwhile."""

import sqlite3
from datetime import datetime, timedelta

from slowwave.model.access import Caller
from slowwave.model.errors import BadInputError, NotAllowedError, StaleError
from slowwave.model.item import Item, make_id, to_json
from slowwave.queue.states import RECORDS, Progress
from slowwave.queue.tasks import progress
from slowwave.warehouse import inbox
from slowwave.warehouse.snapshot import ANY_OF, Snapshot


def take(snapshot: Snapshot, caller: Caller, task: str, holder: str, seconds: float) -> int:
    """Returns the fencing token. Raises StaleError if the task has moved since the snapshot."""
    token = progress(snapshot, [task])[task].token + 1
    _write(snapshot, caller, task, "lease", holder, token=token, expires_at=_expiry(snapshot, seconds))
    return token


def renew(snapshot: Snapshot, caller: Caller, task: str, token: int, seconds: float) -> None:
    holder = _held(snapshot, caller, task, token).actor
    _write(snapshot, caller, task, "lease", holder, token=token, expires_at=_expiry(snapshot, seconds))


def complete(snapshot: Snapshot, caller: Caller, task: str, token: int, result: str) -> None:
    holder = _held(snapshot, caller, task, token).actor
    _write(snapshot, caller, task, "task_result", holder, token=token, status="done", result=result)


def fail(snapshot: Snapshot, caller: Caller, task: str, token: int, error: str) -> None:
    holder = _held(snapshot, caller, task, token).actor
    _write(snapshot, caller, task, "task_result", holder, token=token, status="failed", error=error)


def retry(snapshot: Snapshot, caller: Caller, task: str) -> None:
    if (status := progress(snapshot, [task])[task].status) != "parked":
        raise BadInputError(f'Task "{task}" is {status}. Only a parked task can be retried.')
    _write(snapshot, caller, task, "task_retry", None)


def _expiry(snapshot: Snapshot, seconds: float) -> datetime:
    if not 0 < seconds <= 366 * 86_400:
        raise BadInputError("A lease lasts more than 0 seconds, and at most a year.")
    return snapshot.clock + timedelta(seconds=seconds)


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


def _write(snapshot: Snapshot, caller: Caller, task: str, kind: str, holder: str | None, **body: object) -> None:
    def unmoved(db: sqlite3.Connection) -> None:
        later = f"SELECT 1 FROM items WHERE target = ? AND +seq > ? AND +kind {ANY_OF}"
        if db.execute(later, [task, snapshot.last_seq, to_json(RECORDS)]).fetchone():
            raise StaleError(f'Another worker has just moved task "{task}". Nothing was recorded.')

    id = make_id(kind, task, len(snapshot.targeting([task], *RECORDS, any_time=True)))
    record = Item(id=id, kind=kind, occurred_at=snapshot.clock, actor=holder, target=task, body=body)
    if not inbox.append(snapshot.space, [record], caller, unmoved).added:
        raise StaleError(f'Task "{task}" was just forgotten. Nothing was recorded.')
