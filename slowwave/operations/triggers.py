"""The cheap check: is there a reason to run a cycle before the next scheduled one?"""

from collections import Counter
from dataclasses import dataclass
from datetime import datetime

from slowwave.model.kinds.evidence import ToolCall
from slowwave.model.settings.schedule import Schedule
from slowwave.model.times import now, parse_span
from slowwave.operations.requests import ASK_AGAIN, Request, open_request, write_request
from slowwave.promises.watches import watches_due, watches_need_full_cycle
from slowwave.queue.tasks import claimable_tasks
from slowwave.review.health import health
from slowwave.skills.status import verdicts_due
from slowwave.tasks.history import last_cycle
from slowwave.warehouse.backlog import CONSOLIDATED
from slowwave.warehouse.snapshot import Snapshot
from slowwave.warehouse.space import Space

_EVENTFUL = ("constraint", "commitment", "decision", "retract")


@dataclass(frozen=True)
class Wanted:
    scope: str
    reasons: list[str]


def reasons_to_sleep(snapshot: Snapshot, schedule: Schedule) -> Wanted | None:
    last_full = snapshot.value("SELECT max(started_at) FROM cycle_log WHERE scope = 'full'")
    rested = last_full is None or snapshot.clock - last_full >= parse_span(schedule.rest)
    full = _reasons_for_a_full_cycle(snapshot, schedule) if rested else {}
    quick = {"watch": watches_due(snapshot), "task": bool(claimable_tasks(snapshot))}
    reasons = [reason for reason, holds in (full | quick).items() if holds]
    return Wanted("full" if any(full.values()) else "quick", reasons) if reasons else None


def _reasons_for_a_full_cycle(snapshot: Snapshot, schedule: Schedule) -> dict[str, bool]:
    waiting = snapshot.pending(CONSOLIDATED, limit=2 * schedule.backlog).items
    evidence = [item for item in waiting if item.origin != "system"]
    quiet_since = snapshot.clock - parse_span(schedule.quiet)
    live = {item.conversation for item in evidence if item.occurred_at > quiet_since}
    over = [item for item in evidence if item.conversation and item.conversation not in live]
    lengths = Counter(item.conversation for item in over)
    happenings = Counter(
        item.conversation
        for item in over
        if item.kind in _EVENTFUL or (item.kind == "tool_call" and ToolCall.of(item).failed)
    )
    return {
        "backlog": len(evidence) >= schedule.backlog,
        "long conversation": max(lengths.values(), default=0) >= schedule.long_conversation,
        "eventful conversation": max(happenings.values(), default=0) >= schedule.eventful_conversation,
        "watch deadline": watches_need_full_cycle(snapshot),
        "retention": health(snapshot).retention_backlog > 0,
        "verdict": verdicts_due(snapshot) > 0,
    }


def newly_wanted(space: Space, schedule: Schedule, clock: datetime | None = None) -> Wanted | None:
    """The cycle to ask for, unless one is running or was already asked for. So a burst gives one request."""
    clock = clock or now()
    with Snapshot(space, clock) as snapshot:
        last = last_cycle(snapshot)
        busy = last and last.status != "completed" and clock - last.started_at < ASK_AGAIN
        wanted = None if busy else reasons_to_sleep(snapshot, schedule)
    if wanted is None:
        return None
    after = last.number if last else 0
    earlier = open_request(space, after)
    if earlier and earlier.scope in ("full", wanted.scope) and not earlier.is_lost(clock):
        return None
    repeated = earlier is not None and (earlier.repeated or earlier.is_lost(clock))
    write_request(space, Request(after, wanted.scope, clock.isoformat(), repeated))
    return wanted
