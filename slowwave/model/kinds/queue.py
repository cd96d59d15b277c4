"""Tasks, and the records that move them."""

from typing import Literal

from slowwave.model.kinds.kind import Body, Kind


class Task(Body):
    KIND = Kind("task", "task", derived=True, dispensable=True)

    action: str
    priority: int = 0
    # The rest belong to one action each.
    rule: str = ""  # review_constraint
    source: str = ""  # resolve_identity: the two names, and the id of their pair
    into: str = ""
    pair: str | None = None
    rows: int = 0  # inspect_quarantine
    items: list[str] = []  # review_retention
    cycle: str | None = None


class Lease(Body):
    """Its actor is the holder. A renewal has the same token."""

    KIND = Kind("lease")

    token: int
    expires_at: str


class TaskResult(Body):
    KIND = Kind("task_result")

    token: int
    status: Literal["done", "failed"]
    result: str | None = None
    error: str = ""


class TaskRetry(Body):
    KIND = Kind("task_retry")
