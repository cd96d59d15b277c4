"""Stage 8: archive what the policy calls stale. Nothing is deleted."""

from datetime import timedelta

from slowwave.model.item import Item, make_id
from slowwave.tasks.claim import report_back
from slowwave.tasks.cycle import Cycle, Step
from slowwave.warehouse.changes import Changes
from slowwave.warehouse.snapshot import Snapshot


def archive_stale(snapshot: Snapshot, cycle: Cycle) -> Changes:
    if (days := snapshot.policy.retention.archive_after_days) is None:
        return Changes()
    with Snapshot(snapshot.space, cycle.start - timedelta(days=days), with_inbox=False) as earlier:
        batch = earlier.pending("archive", ("message", "note"))
    marks = [
        Item(id=make_id("archive", i.id), kind="archive", occurred_at=cycle.start, target=i.id) for i in batch.items
    ]
    return Changes().derive(marks).processed(batch).count(archived=len(marks))


STEPS: tuple[Step, ...] = (report_back, archive_stale)
