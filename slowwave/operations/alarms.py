"""Says when cycles or capture have stopped."""

from slowwave.model.report import counted
from slowwave.model.times import parse_span
from slowwave.session import read_settings
from slowwave.tasks.history import last_cycle
from slowwave.warehouse.backlog import CONSOLIDATED
from slowwave.warehouse.clock import clock_fault
from slowwave.warehouse.heartbeat import read_heartbeat
from slowwave.warehouse.snapshot import Snapshot

_SESSIONS_WITHOUT_CAPTURE = 3


def stalled(snapshot: Snapshot) -> list[str]:
    return [warning for warning in (clock_fault(snapshot), _cycles(snapshot), _capture(snapshot)) if warning]


def _cycles(snapshot: Snapshot) -> str | None:
    last = last_cycle(snapshot)
    if last and last.status == "failed":
        return f"The last sleep cycle failed in {last.error}. Run: slowwave sleep"
    # Judged by how long events have waited: an idle space needs no cycle.
    oldest = next((i for i in snapshot.pending(CONSOLIDATED, limit=100).items if i.origin != "system"), None)
    waited = oldest and snapshot.clock - max(oldest.received_at, oldest.occurred_at)
    if waited and waited > 2 * parse_span(read_settings(snapshot.space).schedule.every):
        length = counted(waited.days, "day") if waited.days else counted(waited.seconds // 3600, "hour")
        return (
            f"Sleep cycles have stopped: events have waited {length}. Run: slowwave sleep, or slowwave schedule install"
        )
    return None


def _capture(snapshot: Snapshot) -> str | None:
    heartbeat = read_heartbeat(snapshot.space)
    if heartbeat.failure:
        return f"Capture is failing: {heartbeat.failure} Run: slowwave doctor"
    if heartbeat.sessions > _SESSIONS_WITHOUT_CAPTURE:
        return f"Capture has stopped: nothing was kept of the last {heartbeat.sessions} sessions. Run: slowwave doctor"
    return None
