"""Says when cycles or capture have stopped."""

from slowwave.model.report import counted, one_line
from slowwave.model.times import parse_span
from slowwave.operations.requests import open_request
from slowwave.session import read_settings, with_home_policy
from slowwave.tasks.history import last_cycle
from slowwave.warehouse.backlog import CONSOLIDATED
from slowwave.warehouse.clock import clock_fault
from slowwave.warehouse.failures import is_sleeping, last_failure
from slowwave.warehouse.heartbeat import read_heartbeat
from slowwave.warehouse.snapshot import Snapshot

_SESSIONS_WITHOUT_CAPTURE = 3


def stalled(snapshot: Snapshot) -> list[str]:
    found = (clock_fault(snapshot), _cycles(snapshot), _capture(snapshot), *_teachers(snapshot))
    return [warning for warning in found if warning]


def _teachers(snapshot: Snapshot) -> list[str]:
    failures = [failure.text for failure in snapshot.newest("teacher_failure") if failure.text]
    if not failures:
        return []
    settings = read_settings(snapshot.space)
    return failures if settings.consolidate.teacher or settings.distill.teacher else []


def _cycles(snapshot: Snapshot) -> str | None:
    space, last = snapshot.space, last_cycle(snapshot)
    sleep = f"slowwave sleep{space.options()}"
    if cause := last_failure(space):
        return f"The last sleep run did not finish: {one_line(cause, 300)} Run: {sleep}"
    if last and last.status == "failed":
        return f"The last sleep cycle failed in {(last.error or '').rstrip('.!')}. Run: {sleep}"
    if not with_home_policy(space, snapshot.policy).enabled.cycles:
        return None
    request = open_request(space, last.number if last else 0)
    if request and request.repeated and not is_sleeping(space):
        return f"Sleep cycles are asked for, but none starts. Look at the runs in Prefect, or run: {sleep}"
    # Judged by how long events have waited: an idle space needs no cycle.
    oldest = next((i for i in snapshot.pending(CONSOLIDATED, limit=100).items if i.origin != "system"), None)
    waited = oldest and snapshot.clock - max(oldest.received_at, oldest.occurred_at)
    if waited and waited > 2 * parse_span(read_settings(snapshot.space).schedule.every):
        length = counted(waited.days, "day") if waited.days else counted(waited.seconds // 3600, "hour")
        return f"Sleep cycles have stopped: events have waited {length}. Run: {sleep}, or slowwave schedule install"
    return None


def _capture(snapshot: Snapshot) -> str | None:
    heartbeat = read_heartbeat(snapshot.space)
    if heartbeat.failure:
        return f"Capture is failing: {heartbeat.failure} Run: slowwave doctor"
    if heartbeat.sessions > _SESSIONS_WITHOUT_CAPTURE:
        return f"Capture has stopped: nothing was kept of the last {heartbeat.sessions} sessions. Run: slowwave doctor"
    return None
