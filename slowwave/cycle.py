"""A step, and what every step of one cycle shares."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from typing import Literal, get_args

from slowwave.model.settings import Settings
from slowwave.session import Progress, silent
from slowwave.warehouse.changes import Changes
from slowwave.warehouse.snapshot import Snapshot

Effect = Literal["teacher", "network", "files"]
EVERY_EFFECT: frozenset[Effect] = frozenset(get_args(Effect))


@dataclass(frozen=True)
class Cycle:
    id: str
    number: int
    start: datetime  # the one clock; every snapshot of the cycle has it too
    settings: Settings
    scope: str = "full"
    deadline: float = float("inf")  # on time.monotonic(), when the budget of time is spent
    backfill: bool = False  # history is being replayed
    allowed: frozenset[Effect] = EVERY_EFFECT
    progress: Progress = silent  # for a step that works long without a commit
    indexed_ahead: Callable[[], int] = int  # waits for the items that another process is indexing, and counts them

    def teacher(self, name: str | None) -> str | None:
        """The named teacher, if this cycle may call one. For a step that can also do its work without."""
        return name if "teacher" in self.allowed else None


Work = Callable[[Snapshot, Cycle], Changes]


@dataclass(frozen=True)
class Step:
    """It sees the events drained when the cycle began, and whatever earlier steps committed. It may run many times."""

    work: Work
    effects: frozenset[Effect]
    rederives: bool
    in_backfill: bool

    @property
    def name(self) -> str:
        return self.work.__name__.replace("_", " ")

    def __call__(self, snapshot: Snapshot, cycle: Cycle) -> Changes:
        if self.effects <= cycle.allowed and (self.in_backfill or not cycle.backfill):
            return self.work(snapshot, cycle)
        return Changes()


def step(*effects: Effect, rederives: bool = False, in_backfill: bool = True) -> Callable[[Work], Step]:
    """Declares a step.

    `effects` are what it does besides proposing rows; a dry run skips a step that has any. With `rederives`, `forget`
    runs it again on the inputs that survive. Without `in_backfill`, it is skipped while history is replayed.
    """
    return lambda work: Step(work, frozenset(effects), rederives, in_backfill)
