"""Stage 3, second part: lessons are nominated, and each finished week and month is summarised."""

import time
from collections.abc import Iterator

from slowwave.distill.digests import digest_week
from slowwave.distill.essentials import digest_ids, essential_of
from slowwave.distill.nominating import nominate
from slowwave.distill.staleness import holds, stale_periods
from slowwave.distill.summaries import latest_summaries
from slowwave.distill.teaching import judge_due
from slowwave.model.item import Item
from slowwave.rules.periods import Tier
from slowwave.tasks.cycle import Cycle, Step
from slowwave.warehouse.changes import Changes
from slowwave.warehouse.snapshot import Batch, Snapshot


def nominate_lessons(snapshot: Snapshot, cycle: Cycle) -> Changes:
    batch = snapshot.pending("lessons")
    made = nominate(snapshot, batch.items)
    return Changes().derive(made).processed(batch).count(lessons=sum(item.kind == "lesson" for item in made))


def digest_weeks(snapshot: Snapshot, cycle: Cycle) -> Changes:
    batch = snapshot.pending("digests")
    digests = (digest_week(snapshot, week) for week in stale_periods(snapshot, "week", batch.items))
    return _in_time(digests, batch, cycle, "digests")


def judge_weeks(snapshot: Snapshot, cycle: Cycle) -> Changes:
    return _judge(snapshot, cycle, "week")


def distil_months(snapshot: Snapshot, cycle: Cycle) -> Changes:
    batch = snapshot.pending("essentials")
    return _in_time(_essentials(snapshot, batch), batch, cycle, "essentials")


def judge_months(snapshot: Snapshot, cycle: Cycle) -> Changes:
    return _judge(snapshot, cycle, "month")


def _essentials(snapshot: Snapshot, batch: Batch) -> Iterator[Item]:
    stale = stale_periods(snapshot, "month", batch.items)
    yield from (essential_of(snapshot, month) for month in stale)
    for month, earlier in latest_summaries(snapshot, "month").items():
        # A digest under it may have a new version: one that a judge wrote, or of a week shared with another month.
        rests_on_digests = any(id.startswith("digest-") for id in earlier.needs_all)
        if month in stale or not ("digests" in earlier.body or rests_on_digests):
            continue
        if "digests" not in earlier.body:
            yield from [] if holds(snapshot, earlier) else [essential_of(snapshot, month)]
        elif earlier.body["digests"] != digest_ids(snapshot, month):
            essential = essential_of(snapshot, month)
            yield from [essential] * ((essential.text, essential.needs_all) != (earlier.text, earlier.needs_all))


def _in_time(summaries: Iterator[Item], batch: Batch, cycle: Cycle, figure: str) -> Changes:
    """As many as the budget of time allows. The cursor moves only when all are made."""
    changes = Changes()
    for summary in summaries:
        if changes.items and time.monotonic() > cycle.deadline:
            changes.unfinished = True
            return changes
        changes.derive([summary]).count(**{figure: 1})
    return changes.processed(batch)


def _judge(snapshot: Snapshot, cycle: Cycle, tier: Tier) -> Changes:
    if cycle.dry_run or cycle.backfill or cycle.settings.distill.teacher is None:
        return Changes()
    return judge_due(snapshot, cycle.settings, tier, cycle.deadline)


STEPS: tuple[Step, ...] = (nominate_lessons, digest_weeks, judge_weeks, distil_months, judge_months)
