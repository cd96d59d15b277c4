"""Stored summaries: their versions, and the evidence of their periods. Keyed look-ups only."""

from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from typing import Any

from slowwave.knowledge.validity import SUMMARISED, standings
from slowwave.model.item import Item
from slowwave.model.periods import Tier, period_of, span_of, tier_of
from slowwave.model.times import to_micros
from slowwave.warehouse.snapshot import Snapshot

# A failed call is read too, for its exact error message.
FAILED = "kind = 'tool_call' AND json_extract(body, '$.failed')"
ENTRY = f"(({SUMMARISED}) OR {FAILED})"
_WITHIN = "seq IN (SELECT seq FROM items INDEXED BY by_time WHERE occurred_at >= ? AND occurred_at < ? AND +seq > ?)"
_EARLIEST = datetime(1000, 1, 8, tzinfo=UTC)
_CHUNK = 20_000

# Who wrote a summary. An amended one is a judge's, brought up to date by the cycle.
EXTRACTIVE, AMENDED, JUDGED = "extractive", "amended", "judged"


def is_entry(event: Item) -> bool:
    """What ENTRY says in SQL."""
    if event.kind == "tool_call":
        return bool(event.body.get("failed"))
    return event.kind in ("message", "note") and event.origin in ("person", "agent")


def latest_summaries(snapshot: Snapshot) -> dict[str, Item]:
    """The latest version for each period, oldest period first."""
    newest = f"SELECT max(seq) FROM items WHERE kind = 'digest' AND {visible(snapshot)} GROUP BY key"
    found = snapshot.select(f"seq IN ({newest})", derived=True, order="key")
    return {item.key: item for item in found if item.key}


def latest_summary(snapshot: Snapshot, period: str) -> Item | None:
    found = snapshot.select("kind = 'digest' AND key = ?", period, derived=True, order="seq DESC", limit=1)
    return found[0] if found else None


def keys_ahead(snapshot: Snapshot, kind: str) -> set[str | None]:
    """The periods or lessons that a judge wrote after the clock. A version made now would bury that one unseen."""
    later = snapshot.select(
        "occurred_at > ? AND +kind = ?", to_micros(snapshot.clock), kind, derived=True, order="NULL", any_time=True
    )
    return {item.key for item in later}


def visible(snapshot: Snapshot) -> str:
    """The snapshot's own condition on derived items, for use inside a subquery."""
    return f"+seq <= {snapshot.manifest.last_derived} AND +occurred_at <= {to_micros(snapshot.clock)}"


def next_id(snapshot: Snapshot, stem: str) -> str:
    """The id of the next version. Erased versions count, where their markers keep their ids."""
    order = "length(id) DESC, id DESC"
    last = snapshot.select("id > ? AND id < ?", f"{stem}-v0", f"{stem}-v:", order=order, limit=1, any_time=True)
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
        body={"tier": tier_of(period), "covers": covers, "method": method, **body},
    )


def moved(snapshot: Snapshot, summary: Item) -> bool:
    """Whether the space's zone has changed since it was made."""
    start, _ = span_of(summary.key or "", snapshot.policy.zone)
    return bool(summary.body["covers"]["from"] != start.isoformat())


def finished_periods(snapshot: Snapshot, tier: Tier) -> list[str]:
    """The finished periods that hold evidence, at one look-up each."""
    zone = snapshot.policy.zone
    start, end = _EARLIEST, span_of(period_of(tier, snapshot.clock, zone), zone)[0]
    periods = []
    where = f"occurred_at >= ? AND occurred_at < ? AND {unindexed(ENTRY)}"
    while first := snapshot.select(
        where, to_micros(start), to_micros(end), derived=False, order="occurred_at", limit=1
    ):
        periods.append(period_of(tier, first[0].occurred_at, zone))
        start = span_of(periods[-1], zone)[1]
    return periods


def unindexed(condition: str) -> str:
    """Keeps SQLite from choosing its index by a condition."""
    return f"+({condition})"


def entries_between(snapshot: Snapshot, start: datetime, end: datetime, after: int = 0) -> Iterator[list[Item]]:
    """The entries that still stand and arrived after an event, in chunks, in order of arrival."""
    where = f"{_WITHIN} AND {unindexed(ENTRY)}"
    while chunk := snapshot.select(where, to_micros(start), to_micros(end), after, derived=False, limit=_CHUNK):
        yield standing(snapshot, chunk)
        after = chunk[-1].seq


def standing(snapshot: Snapshot, items: Sequence[Item]) -> list[Item]:
    states = standings(snapshot, items)
    return [item for item in items if states[item.id] == "active" and item.kind != "erased"]
