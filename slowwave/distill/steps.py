"""Lessons are nominated, and each finished week and month is summarised."""

import time
from collections.abc import Callable

from slowwave.cycle import Cycle, Step, step
from slowwave.distill.digests import digest_week
from slowwave.distill.essentials import essential_of
from slowwave.distill.nominations import lessons_from, nominate
from slowwave.distill.staleness import stale_periods
from slowwave.distill.summaries import EXTRACTIVE, keys_ahead, latest_summaries, latest_summary
from slowwave.distill.teacher import judge_due
from slowwave.model.item import Item
from slowwave.model.kinds.distill import Summary
from slowwave.model.periods import Tier, period_of, tier_of
from slowwave.warehouse.changes import Changes
from slowwave.warehouse.snapshot import Snapshot


@step(rederives=True)
def nominate_lessons(snapshot: Snapshot, cycle: Cycle) -> Changes:
    batch = snapshot.pending("lessons")
    made = nominate(snapshot, batch.items)
    return Changes().derive(made).processed(batch).count(lessons=sum(item.kind == "lesson" for item in made))


@step()
def reconsider_lessons(snapshot: Snapshot, cycle: Cycle) -> Changes:
    """Holds each stored lesson to today's standard, once. Rename the cursor when that standard changes."""
    batch = snapshot.pending("lessons_reconsidered_2", ("lesson",), derived=True)
    made = lessons_from(snapshot, [], {lesson.key or "" for lesson in batch.items if lesson.text})
    return Changes().derive(made).processed(batch)


@step(rederives=True)
def digest_weeks(snapshot: Snapshot, cycle: Cycle) -> Changes:
    return _summarise(snapshot, cycle, "week", "digests", digest_week)


@step()
def digest_notes(snapshot: Snapshot, cycle: Cycle) -> Changes:
    """A teacher may read a conversation long after its week was digested."""
    batch, changes = snapshot.pending("notes_digested", ("teacher_note",), derived=True), Changes()
    newest = {period_of("week", note.occurred_at, snapshot.policy.zone): note.seq for note in batch.items}
    for week in sorted(newest.keys() - keys_ahead(snapshot, "digest")):
        earlier = latest_summary(snapshot, week)
        if not earlier or earlier.seq > newest[week] or Summary.of(earlier).method != EXTRACTIVE:
            continue
        if (digest := digest_week(snapshot, week)).text != earlier.text:
            changes.derive([digest]).count(digests=1)
    return changes.processed(batch)


@step("teacher", in_backfill=False)
def judge_weeks(snapshot: Snapshot, cycle: Cycle) -> Changes:
    return _judge(snapshot, cycle, "week")


@step(rederives=True)
def distil_months(snapshot: Snapshot, cycle: Cycle) -> Changes:
    return _summarise(snapshot, cycle, "month", "essentials", essential_of)


@step("teacher", in_backfill=False)
def judge_months(snapshot: Snapshot, cycle: Cycle) -> Changes:
    return _judge(snapshot, cycle, "month")


def _summarise(
    snapshot: Snapshot, cycle: Cycle, tier: Tier, name: str, summary_of: Callable[[Snapshot, str], Item]
) -> Changes:
    """As many stale periods as the budget of time allows, and at least one. `name` is the cursor's and the figure's."""
    changes, latest = Changes(), latest_summaries(snapshot)
    # Until there is a summary to outdate, what arrived need not be read.
    batch = snapshot.pending(name, () if tier in map(tier_of, latest) else ("retract",))
    stale, ahead = stale_periods(snapshot, tier, latest, batch.items), keys_ahead(snapshot, "digest")
    for period in (period for period in stale if period not in ahead):
        if changes.items and time.monotonic() > cycle.deadline:
            changes.unfinished = True
            return changes
        changes.derive([summary_of(snapshot, period)]).count(**{name: 1})
    return changes.processed(batch) if ahead.isdisjoint(stale) else changes


def _judge(snapshot: Snapshot, cycle: Cycle, tier: Tier) -> Changes:
    if cycle.settings.distill.teacher is None:
        return Changes()
    return judge_due(snapshot, cycle.settings, tier, cycle.deadline)


STEPS: tuple[Step, ...] = (
    reconsider_lessons,
    nominate_lessons,
    digest_weeks,
    digest_notes,
    judge_weeks,
    distil_months,
    judge_months,
)
