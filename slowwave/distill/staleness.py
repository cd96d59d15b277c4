"""Which finished periods need a new summary. Only what has arrived, and the summaries themselves, are read."""

from collections.abc import Sequence

from slowwave.distill.months import digests_under
from slowwave.distill.summaries import (
    EDITION,
    EXTRACTIVE,
    finished_periods,
    is_entry,
    moved,
    still_active,
    version_of,
)
from slowwave.model.item import Item
from slowwave.model.kinds.distill import Summary
from slowwave.model.periods import Tier, period_of, tier_of
from slowwave.warehouse.snapshot import Snapshot


def stale_periods(snapshot: Snapshot, tier: Tier, summaries: dict[str, Item], arrived: Sequence[Item]) -> list[str]:
    """Those that lack a summary, and those whose summary these events or newer digests have outdated."""
    latest = {period: summary for period, summary in summaries.items() if tier_of(period) == tier}
    stale = _lacking(snapshot, tier, latest)
    for period, seq in _touched(snapshot, tier, arrived).items():
        if period in latest and (
            seq > Summary.of(latest[period]).coverage.last_event or not _holds(snapshot, latest[period])
        ):
            stale.add(period)
    if tier == "week":
        extracts = {week: Summary.of(digest) for week, digest in latest.items()}
        stale.update(week for week, each in extracts.items() if each.method == EXTRACTIVE and each.edition < EDITION)
    else:
        stale.update(month for month in latest if _outgrown(snapshot, month, summaries))
    return sorted(stale)


def _lacking(snapshot: Snapshot, tier: Tier, latest: dict[str, Item]) -> set[str]:
    """The periods with no summary, or whose last was erased, or made in another zone."""
    following = {f"digest-{period}-v{version_of(summary) + 1}": period for period, summary in latest.items()}
    return {
        *(period for period in finished_periods(snapshot, tier) if period not in latest),
        *(following[id] for id, item in snapshot.fetch(following, any_time=True).items() if item.kind == "erased"),
        *(period for period, summary in latest.items() if moved(snapshot, summary)),
    }


def _touched(snapshot: Snapshot, tier: Tier, arrived: Sequence[Item]) -> dict[str, int]:
    """The periods that the events add to or take from, each with the last event that adds to it."""
    # Zones differ from UTC by whole quarters of an hour, so one entry stands for all in its quarter.
    entries = {int(event.occurred_at.timestamp() // 900): event for event in arrived if is_entry(event)}
    ended = snapshot.fetch(e.replaces or e.target or "" for e in arrived if e.replaces or e.kind == "retract")
    touched: dict[str, int] = {}
    for item, seq in (*((entry, entry.seq) for entry in entries.values()), *((item, 0) for item in ended.values())):
        if item.occurred_at.year >= 1000:
            period = (
                item.key or "" if item.kind == "digest" else period_of(tier, item.occurred_at, snapshot.policy.zone)
            )
            touched[period] = max(seq, touched.get(period, 0))
    return touched


def _holds(snapshot: Snapshot, summary: Item) -> bool:
    """Whether it, and all that it rests on, still stand."""
    return len(still_active(snapshot, [summary, *snapshot.fetch(summary.needs_all).values()])) > len(summary.needs_all)


def _outgrown(snapshot: Snapshot, month: str, latest: dict[str, Item]) -> bool:
    """Whether a digest that the essential rests on has a newer version; or an extract lacks one that it should use."""
    essential = latest[month]
    if not (used := {id for id in essential.needs_all if id.startswith("digest-")}) <= {s.id for s in latest.values()}:
        return not _holds(snapshot, essential)
    return Summary.of(essential).method == EXTRACTIVE and not used >= {
        *digests_under(month, latest, snapshot.policy.zone)
    }
