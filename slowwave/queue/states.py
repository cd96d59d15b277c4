"""A task's state follows from the records about it: leases, their renewals and results, retries and reviews."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from slowwave.model.item import Item
from slowwave.model.kinds.knowledge import Review
from slowwave.model.kinds.queue import Lease, TaskResult
from slowwave.model.times import parse_time

Status = Literal["waiting", "leased", "parked", "done"]
RECORDS = ("lease", "task_result", "task_retry", "review")
LAPSED = "the lease expired"


@dataclass(slots=True)
class Progress:
    status: Status = "waiting"
    token: int = 0  # the fencing token of the latest lease
    lease: Item | None = None  # the one that holds
    failures: int = 0  # since the last retry
    result: str | None = None
    error: str | None = None
    finished_at: datetime | None = None

    @property
    def expires_at(self) -> datetime | None:
        return parse_time(Lease.of(self.lease).expires_at) if self.lease else None

    def count_failure(self, error: str) -> None:
        self.lease, self.failures, self.error = None, self.failures + 1, error


def progress_of(records: Iterable[Item], clock: datetime, max_attempts: int) -> Progress:
    """`records` are in the order of arrival."""
    state = Progress()
    for record in records:
        if record.kind == "lease":
            if state.lease and Lease.of(record).token > state.token:
                state.count_failure(LAPSED)
            state.lease, state.token = record, Lease.of(record).token
        elif record.kind == "task_retry":
            state.lease, state.failures = None, 0
        elif record.kind == "task_result" and TaskResult.of(record).status == "failed":
            state.count_failure(TaskResult.of(record).error)
        else:
            state.status, state.lease, state.error = "done", None, None
            state.result = Review.of(record).decision if record.kind == "review" else TaskResult.of(record).result
            state.finished_at = record.received_at
            return state
    if state.expires_at and state.expires_at <= clock:
        state.count_failure(LAPSED)
    state.status = "leased" if state.lease else "parked" if state.failures >= max_attempts else "waiting"
    return state
