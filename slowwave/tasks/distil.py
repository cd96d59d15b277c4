"""Stage 3, second part: lessons are nominated, and each finished week and month is summarised."""

import time
from collections.abc import Iterator

from slowwave.distill.digests import digest_week
from slowwave.distill.essentials import essential_of
from slowwave.distill.nominating import nominate
from slowwave.distill.staleness import stale_months, stale_weeks
from slowwave.distill.summaries import EXTRACTIVE, digest_ids, latest_summaries
from slowwave.distill.teaching import judge_due
from slowwave.model.item import Item
from slowwave.rules.periods import Tier
from slowwave.tasks.cycle import Cycle, Step
from slowwave.warehouse.changes import Changes
from slowwave.warehouse.snapshot import Snapshot


def nominate_lessons(snapshot: Snapshot, cycle: Cycle) -> Changes:
    batch = snapshot.pending("lessons")
    made = nominate(snapshot, batch.items)
    return Changes().derive(made).processed(batch).count(lessons=sum(item.kind == "lesson" for item in made))


def digest_weeks(snapshot: Snapshot, cycle: Cycle) -> Changes:
    batch = snapshot.pending("digests")
    changes = _in_time((digest_week(snapshot, week) for week in stale_weeks(snapshot, batch.items)), cycle, "digests")
    return changes if changes.unfinished else changes.processed(batch)


def judge_weeks(snapshot: Snapshot, cycle: Cycle) -> Changes:
    return _judge(snapshot, cycle, "week")


def distil_months(snapshot: Snapshot, cycle: Cycle) -> Changes:
    return _in_time(_essentials(snapshot), cycle, "essentials")


def judge_months(snapshot: Snapshot, cycle: Cycle) -> Changes:
    return _judge(snapshot, cycle, "month")


def _essentials(snapshot: Snapshot) -> Iterator[Item]:
    stale = stale_months(snapshot)
    yield from (essential_of(snapshot, month) for month in stale)
    for month, earlier in latest_summaries(snapshot, "month").items():
        # A week that it shares with another month may have a new digest that changes nothing here.
        renewed = earlier.body["method"] == EXTRACTIVE and earlier.body["digests"] != digest_ids(snapshot, month)
        if renewed and month not in stale:
            essential = essential_of(snapshot, month)
            if (essential.text, essential.needs_all) != (earlier.text, earlier.needs_all):
                yield essential


def _in_time(summaries: Iterator[Item], cycle: Cycle, figure: str) -> Changes:
    """As many as the budget of time allows, and at least one."""
    changes = Changes()
    for summary in summaries:
        if changes.items and time.monotonic() > cycle.deadline:
            changes.unfinished = True
            break
        changes.derive([summary]).count(**{figure: 1})
    return changes


def _judge(snapshot: Snapshot, cycle: Cycle, tier: Tier) -> Changes:
    if cycle.dry_run or cycle.backfill or cycle.settings.distill.teacher is None:
        return Changes()
    return judge_due(snapshot, cycle.settings, tier, cycle.deadline)


STEPS: tuple[Step, ...] = (nominate_lessons, digest_weeks, judge_weeks, distil_months, judge_months)
