"""What every step of one cycle shares."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime

from slowwave.model.settings import Settings
from slowwave.session import Progress, silent
from slowwave.warehouse.changes import Changes
from slowwave.warehouse.snapshot import Snapshot


@dataclass(frozen=True)
class Cycle:
    id: str
    number: int
    start: datetime  # the one clock; every snapshot of the cycle has it too
    settings: Settings
    scope: str = "full"
    deadline: float = float("inf")  # on time.monotonic(), when the budget of time is spent
    backfill: bool = False  # history is being replayed: no webhooks, exports or new trials
    dry_run: bool = False  # on a throwaway copy: nothing may leave it, and no teacher is called
    progress: Progress = silent  # for a step that works long without a commit


# A step sees the events drained when the cycle began, and whatever earlier steps committed. It may run more than once.
Step = Callable[[Snapshot, Cycle], Changes]
