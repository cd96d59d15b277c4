"""Whether a cycle would find anything to do. A space found idle keeps a note of it, so that asking again is cheap."""

import json
from contextlib import suppress
from datetime import datetime, timedelta

from slowwave import __version__
from slowwave.forgetting.erasures import unfinished_erasures
from slowwave.model.access import CYCLE
from slowwave.model.item import SYSTEM
from slowwave.model.periods import month_of, span_of, week_of
from slowwave.model.times import parse_time
from slowwave.promises.commitments import open_commitments
from slowwave.promises.outbox import undelivered
from slowwave.promises.watches import watches_due, watches_need_full_cycle
from slowwave.queue.tasks import claimable_tasks
from slowwave.skills.status import verdicts_due
from slowwave.tasks.history import CycleRecord, last_cycle
from slowwave.upkeep.retention import retention_backlog
from slowwave.warehouse.failures import last_failure
from slowwave.warehouse.filters import Not, Range
from slowwave.warehouse.snapshot import Snapshot
from slowwave.warehouse.space import Space

# What is due stays due until a cycle runs. So a space with nothing due at a later time is idle until then.
_LOOK_AHEAD = (timedelta(days=7), timedelta(days=1), timedelta(hours=1), timedelta(0))


def is_idle(space: Space, clock: datetime) -> bool:
    if last_failure(space):
        return False
    with Snapshot(space, clock) as snapshot:
        note, state = space.folder / "idle.json", [__version__, snapshot.last_seq, snapshot.manifest.commit]
        with suppress(FileNotFoundError, ValueError):
            noted, until = json.loads(note.read_bytes())
            if noted == state and clock <= parse_time(until):
                return True
        last, full = last_cycle(snapshot), last_cycle(snapshot, scope="full")
        if not last or not full or _has_work_left(snapshot, last, full):
            return False
    for ahead in _LOOK_AHEAD:
        with Snapshot(space, clock + ahead) as later:
            if not _has_fallen_due(later, full.started_at):
                note.write_text(json.dumps([state, later.clock.isoformat()]))  # losing it costs one more look
                return True
    return False


def _has_work_left(snapshot: Snapshot, last: CycleRecord, full: CycleRecord) -> bool:
    """What a cycle itself puts in the inbox is no input, and nor is word of a backup."""
    newer = Range(after=full.watermark)
    return (
        last.status != "completed"
        or full.status != "completed"
        or full.unfinished
        or snapshot.manifest.last_derived > last.last_derived
        or snapshot.exists(seq=newer, principal=Not(CYCLE.name), kind=Not("copy"), derived=False, any_time=True)
        or bool(unfinished_erasures(snapshot))
        or bool(undelivered(snapshot))
    )


def _has_fallen_due(snapshot: Snapshot, since: datetime) -> bool:
    return (
        _has_evidence_to_read(snapshot, since)
        or any(each.overdue and each.due_at and each.due_at >= since for each in open_commitments(snapshot))
        or watches_due(snapshot)
        or watches_need_full_cycle(snapshot)
        or bool(claimable_tasks(snapshot))
        or verdicts_due(snapshot) > 0
        or retention_backlog(snapshot) > 0
    )


def _has_evidence_to_read(snapshot: Snapshot, since: datetime) -> bool:
    """Evidence dated after the last cycle, or in a week or a month that has ended since and so can be summarised."""
    zone = snapshot.policy.zone
    spans = (span_of(period, zone) for period in (week_of(since, zone), month_of(since, zone)))
    ended = [Range(since=start, before=end) for start, end in spans if end <= snapshot.clock]
    return any(
        snapshot.exists(occurred_at=span, origin=Not(SYSTEM), principal=Not(CYCLE.name), derived=False)
        for span in (Range(after=since), *ended)
    )
