"""The cheap check: is there a reason to run a cycle before the next scheduled one?"""

import json
from collections import Counter
from dataclasses import dataclass
from datetime import datetime, timedelta

from slowwave.model.kinds.evidence import ToolCall
from slowwave.model.settings.schedule import Schedule
from slowwave.model.times import now, parse_span, parse_time
from slowwave.promises.watches import watches_due, watches_need_full_cycle
from slowwave.queue.tasks import claimable_tasks
from slowwave.review.health import health
from slowwave.skills.status import verdicts_due
from slowwave.tasks.history import last_cycle
from slowwave.warehouse.backlog import CONSOLIDATED
from slowwave.warehouse.files import write_text
from slowwave.warehouse.snapshot import Snapshot
from slowwave.warehouse.space import Space

_EVENTFUL = ("constraint", "commitment", "decision", "retract")
# If a requested cycle has not begun by then, the request is taken to be lost.
_ASK_AGAIN = timedelta(minutes=15)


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
    clock, path = clock or now(), space.folder / "requested.json"
    with Snapshot(space, clock) as snapshot:
        last = last_cycle(snapshot)
        busy = last and last.status != "completed" and clock - last.started_at < _ASK_AGAIN
        wanted = None if busy else reasons_to_sleep(snapshot, schedule)
    if wanted is None:
        return None
    request = {"after_cycle": last.number if last else 0, "scope": wanted.scope}
    if path.exists():
        earlier = json.loads(path.read_text())
        outstanding = earlier["after_cycle"] == request["after_cycle"] and earlier["scope"] in ("full", wanted.scope)
        if outstanding and clock - parse_time(earlier["at"]) < _ASK_AGAIN:
            return None
    write_text(path, json.dumps({**request, "at": clock.isoformat()}))
    return wanted
