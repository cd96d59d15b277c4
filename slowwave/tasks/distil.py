"""Stage 3, second part: each finished week gets a digest."""

from slowwave.distill.digests import digest_week
from slowwave.rules.periods import week_of, week_span
from slowwave.tasks.cycle import Cycle, Step
from slowwave.warehouse.changes import Changes
from slowwave.warehouse.snapshot import Snapshot


def digest_weeks(snapshot: Snapshot, cycle: Cycle) -> Changes:
    zone = snapshot.policy.zone
    with Snapshot(snapshot.space, week_span(week_of(cycle.start, zone), zone)[0], with_inbox=False) as finished:
        batch = finished.pending("digests", ("message", "note"))
    weeks = sorted({week_of(item.occurred_at, zone) for item in batch.items} - {week_of(cycle.start, zone)})
    digests = [digest for week in weeks if (digest := digest_week(snapshot, week))]
    return Changes().derive(digests).processed(batch).count(digests=len(digests))


STEPS: tuple[Step, ...] = (digest_weeks,)
