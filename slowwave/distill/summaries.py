"""Stored summaries: their versions, and the evidence of their periods. Keyed look-ups only."""

from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from typing import Any

from slowwave.knowledge.validity import item_states
from slowwave.model.item import Item
from slowwave.model.kinds.distill import Summary
from slowwave.model.kinds.evidence import SPEAKERS, SPOKEN, ToolCall
from slowwave.model.periods import Tier, period_of, span_of, tier_of
from slowwave.warehouse.filters import Range
from slowwave.warehouse.selections import events_dated, find_any, highest_numbered
from slowwave.warehouse.snapshot import Snapshot

# A failed call is read too, for its exact error message.
FAILED_CALL = {"kind": "tool_call", "body": {"failed": True}}
ENTRIES = ({"kind": SPOKEN, "origin": SPEAKERS}, FAILED_CALL)
_EARLIEST = datetime(1000, 1, 8, tzinfo=UTC)
_CHUNK = 20_000

EDITION = 2  # raise it when weeks are summarised in another way, and the cycles make their extracts again

# Who wrote a summary. An amended one is a judge's, brought up to date by the cycle.
EXTRACTIVE, AMENDED, JUDGED = "extractive", "amended", "judged"


def is_entry(event: Item) -> bool:
    """Whether it passes one of the filters in ENTRIES."""
    if event.kind == "tool_call":
        return ToolCall.of(event).failed
    return event.kind in SPOKEN and event.origin in SPEAKERS


def latest_summaries(snapshot: Snapshot) -> dict[str, Item]:
    """The latest version for each period, oldest period first."""
    return {item.key: item for item in snapshot.newest("digest", order="key") if item.key}


def latest_summary(snapshot: Snapshot, period: str) -> Item | None:
    found = snapshot.find(kind="digest", key=period, derived=True, order="-seq", limit=1)
    return found[0] if found else None


def keys_ahead(snapshot: Snapshot, kind: str) -> set[str | None]:
    """The periods or lessons that a judge wrote after the clock. A version made now would bury that one unseen."""
    later = snapshot.find(occurred_at=Range(after=snapshot.clock), kind=kind, derived=True, order=None, any_time=True)
    return {item.key for item in later}


def next_id(snapshot: Snapshot, stem: str) -> str:
    """The id of the next version. Erased versions count, where their markers keep their ids."""
    last = highest_numbered(snapshot, f"{stem}-v")
    return f"{stem}-v{max(map(version_of, last), default=0) + 1}"


def version_of(item: Item) -> int:
    number = item.id.rpartition("-v")[2]
    return int(number) if number.isdecimal() else 0


def new_version(snapshot: Snapshot, period: str, text: str, needs: Sequence[str], method: str, **body: Any) -> Item:
    start, end = span_of(period, snapshot.policy.zone)
    earlier = latest_summary(snapshot, period)
    covers = {"from": start.isoformat(), "until": end.isoformat(), "last_event": snapshot.last_seq}
    return Item(
        id=next_id(snapshot, f"digest-{period}"),
        kind="digest",
        occurred_at=snapshot.clock,
        text=text,
        key=period,
        replaces=earlier.id if earlier else None,
        needs_all=sorted(set(needs)),
        body=Summary(tier=tier_of(period), covers=covers, method=method, **body).as_dict(),
    )


def moved(snapshot: Snapshot, summary: Item) -> bool:
    """Whether the space's zone has changed since it was made."""
    start, _ = span_of(summary.key or "", snapshot.policy.zone)
    return Summary.of(summary).coverage.from_ != start.isoformat()


def finished_periods(snapshot: Snapshot, tier: Tier) -> list[str]:
    """The finished periods that hold evidence, at one look-up each."""
    zone = snapshot.policy.zone
    start, end = _EARLIEST, span_of(period_of(tier, snapshot.clock, zone), zone)[0]
    periods = []
    while first := find_any(
        snapshot, ENTRIES, occurred_at=Range(since=start, before=end), derived=False, order="occurred_at", limit=1
    ):
        periods.append(period_of(tier, first[0].occurred_at, zone))
        start = span_of(periods[-1], zone)[1]
    return periods


def entries_between(snapshot: Snapshot, start: datetime, end: datetime, after: int = 0) -> Iterator[list[Item]]:
    """The entries that still stand and arrived after an event, in chunks, in order of arrival."""
    while chunk := events_dated(snapshot, ENTRIES, start, end, after, _CHUNK):
        yield still_active(snapshot, chunk)
        after = chunk[-1].seq


def still_active(snapshot: Snapshot, items: Sequence[Item]) -> list[Item]:
    states = item_states(snapshot, items)
    return [item for item in items if states[item.id] == "active" and item.kind != "erased"]
