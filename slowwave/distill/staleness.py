"""Which finished periods need a new summary."""

from collections.abc import Sequence

from slowwave.distill.summaries import finished_periods, latest_summaries, standing, version_of
from slowwave.model.item import Item
from slowwave.model.times import parse_time
from slowwave.rules.periods import Tier, period_of, span_of
from slowwave.warehouse.snapshot import Snapshot


def stale_periods(snapshot: Snapshot, tier: Tier, arrived: Sequence[Item]) -> list[str]:
    """Those with no summary, or an erased one; and those whose summary these events have outdated."""
    zone, latest = snapshot.policy.zone, latest_summaries(snapshot, tier)
    stale = {period for period in finished_periods(snapshot, tier) if period not in latest}
    erased = snapshot.fetch((f"digest-{period}-v{version_of(s) + 1}" for period, s in latest.items()), any_time=True)
    stale |= {period for period, s in latest.items() if f"digest-{period}-v{version_of(s) + 1}" in erased}
    stale |= {
        period for period, s in latest.items() if parse_time(s.body["covers"]["from"]) != span_of(period, zone)[0]
    }

    # Zones differ from UTC by whole quarters of an hour, so one entry stands for all in its quarter.
    entries = {int(event.occurred_at.timestamp() // 900): event for event in arrived if _is_entry(event)}
    ended = snapshot.fetch(e.replaces or e.target or "" for e in arrived if e.replaces or e.kind == "retract")
    touched: dict[str, int] = {}
    for event, seq in (*((entry, entry.seq) for entry in entries.values()), *((item, 0) for item in ended.values())):
        if event.occurred_at.year >= 1000:
            period = event.key or "" if event.kind == "digest" else period_of(tier, event.occurred_at, zone)
            touched[period] = max(seq, touched.get(period, 0))
    for period in touched.keys() & latest.keys() - stale:
        summary = latest[period]
        if touched[period] > summary.body["covers"]["last_event"] or not holds(snapshot, summary):
            stale.add(period)
    return sorted(stale)


def holds(snapshot: Snapshot, summary: Item) -> bool:
    """Whether it, and all that it rests on, still stand."""
    return len(standing(snapshot, [summary, *snapshot.fetch(summary.needs_all).values()])) > len(summary.needs_all)


def _is_entry(event: Item) -> bool:
    if event.kind == "tool_call":
        return bool(event.body.get("failed"))
    return event.kind in ("message", "note") and event.origin in ("person", "agent")
