"""Which finished periods need a new summary."""

from collections.abc import Sequence

from slowwave.distill.summaries import digest_ids, finished_periods, latest_summaries, moved, standing, version_of
from slowwave.knowledge.validity import has_late_evidence
from slowwave.model.item import Item
from slowwave.rules.periods import Tier, week_of, weeks_of
from slowwave.warehouse.snapshot import Snapshot


def stale_weeks(snapshot: Snapshot, arrived: Sequence[Item]) -> list[str]:
    """Those that lack a digest, and those whose digest these events have outdated."""
    zone, latest = snapshot.policy.zone, latest_summaries(snapshot, "week")
    stale = _lacking(snapshot, "week", latest)
    # Zones differ from UTC by whole quarters of an hour, so one entry stands for all in its quarter.
    entries = {int(event.occurred_at.timestamp() // 900): event for event in arrived if _is_entry(event)}
    ended = snapshot.fetch(e.replaces or e.target or "" for e in arrived if e.replaces or e.kind == "retract")
    touched: dict[str, int] = {}
    for event, seq in (*((entry, entry.seq) for entry in entries.values()), *((item, 0) for item in ended.values())):
        if event.occurred_at.year >= 1000:
            week = event.key or "" if event.kind == "digest" else week_of(event.occurred_at, zone)
            touched[week] = max(seq, touched.get(week, 0))
    for week in touched.keys() & latest.keys() - stale:
        if touched[week] > latest[week].body["covers"]["last_event"] or not holds(snapshot, latest[week]):
            stale.add(week)
    return sorted(stale)


def stale_months(snapshot: Snapshot) -> list[str]:
    """Late evidence shows first as a new digest, so only months with a new digest or an open week are searched."""
    latest = latest_summaries(snapshot, "month")
    stale = _lacking(snapshot, "month", latest)
    open_week = week_of(snapshot.clock, snapshot.policy.zone)
    for month, essential in latest.items():
        changed = essential.body.get("digests") != digest_ids(snapshot, month) or open_week in weeks_of(month)
        if not holds(snapshot, essential) or (changed and has_late_evidence(snapshot, essential)):
            stale.add(month)
    return sorted(stale)


def _lacking(snapshot: Snapshot, tier: Tier, latest: dict[str, Item]) -> set[str]:
    """The periods with no summary, or whose last was erased, or made in another zone."""
    following = {f"digest-{period}-v{version_of(summary) + 1}": period for period, summary in latest.items()}
    return {
        *(period for period in finished_periods(snapshot, tier) if period not in latest),
        *(following[id] for id, item in snapshot.fetch(following, any_time=True).items() if item.kind == "erased"),
        *(period for period, summary in latest.items() if moved(snapshot, summary)),
    }


def holds(snapshot: Snapshot, summary: Item) -> bool:
    """Whether it, and all that it rests on, still stand."""
    return len(standing(snapshot, [summary, *snapshot.fetch(summary.needs_all).values()])) > len(summary.needs_all)


def _is_entry(event: Item) -> bool:
    if event.kind == "tool_call":
        return bool(event.body.get("failed"))
    return event.kind in ("message", "note") and event.origin in ("person", "agent")
