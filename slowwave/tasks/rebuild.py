"""After an erasure, derives again from what remains, by showing the cycle's own steps the surviving inputs."""

from collections.abc import Collection, Iterator
from datetime import datetime

from slowwave.cycle import Cycle
from slowwave.expectations.gate import store
from slowwave.forgetting.erasures import Order
from slowwave.model.access import CYCLE
from slowwave.model.item import Item
from slowwave.model.kinds.evidence import SPEAKERS, SPOKEN
from slowwave.model.settings import Settings
from slowwave.tasks.history import last_cycle
from slowwave.tasks.stages import STAGES
from slowwave.warehouse.filters import Range
from slowwave.warehouse.locks import writer_lock
from slowwave.warehouse.snapshot import Batch, Snapshot
from slowwave.warehouse.space import Space

_DAY = 86_400_000_000
_MOST_BATCHES = 100


class _Revisiting(Snapshot):
    """Its pending items are the given ones that a cursor has already passed, and what the rebuilding has derived."""

    def __init__(self, space: Space, clock: datetime, items: list[Item], derived_since: int):
        super().__init__(space, clock, with_inbox=False)
        self._again, self._derived_since = items, derived_since

    def pending(
        self, cursor: str, kinds: Collection[str] = (), *, limit: int | None = None, derived: bool = False
    ) -> Batch:
        items = [item for item in self._again if item.derived == derived and self.processed(cursor, item)]
        items += self.find(seq=Range(after=self._derived_since), derived=True) if derived else []
        wanted = [item for item in items if (not kinds or item.kind in kinds) and item.occurred_at <= self.clock]
        return Batch(wanted, cursor, None, more=False)


def rebuild(space: Space, order: Order) -> None:
    """As of the last cycle's clock, with no teacher, and moving no cursor."""
    with Snapshot(space) as present:
        last = last_cycle(present)
    if last is None or not any(row.derived for row in order.rows):
        return
    before = Snapshot(space, last.started_at, with_inbox=False)
    inputs = {item.id: item for item in _each_day(before, order.spans)} | before.fetch(order.revisit)
    items, size = sorted(inputs.values(), key=lambda item: (item.derived, item.seq)), before.policy.budget.rows
    cycle = Cycle(last.id, last.number, last.started_at, Settings(), backfill=True, allowed=frozenset())
    for step in (step for steps in STAGES.values() for step in steps if step.rederives):
        for start in range(0, len(items) or 1, size):
            for _ in range(_MOST_BATCHES):
                seen = items[start : start + size]
                with (
                    writer_lock(space),
                    _Revisiting(space, cycle.start, seen, before.manifest.last_derived) as snapshot,
                ):
                    changes = step(snapshot, cycle)
                    changes.cursors.clear()
                    if not (store(snapshot, changes, CYCLE, "forget").rows.total() and changes.more):
                        break


def _each_day(snapshot: Snapshot, spans: list[tuple[int, int]]) -> Iterator[Item]:
    """One text a day is enough to have a summary's period summarised again."""
    for start, end in spans:
        for day in range(start, end, _DAY):
            within = Range(since=day, before=min(day + _DAY, end))
            yield from snapshot.find(
                occurred_at=within, kind=SPOKEN, origin=SPEAKERS, derived=False, order="occurred_at", limit=1
            )
