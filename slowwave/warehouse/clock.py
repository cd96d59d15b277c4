"""Notices that a space was written under a clock that was ahead. Reads hide what is dated after the present."""

from datetime import datetime, timedelta, tzinfo

from slowwave.model.times import day_in, from_micros, minute_in, now, to_micros
from slowwave.warehouse.snapshot import Snapshot

_DRIFT = timedelta(minutes=10)  # less than this is soon made up


def is_ahead(time: datetime) -> bool:
    return time > now() + _DRIFT


def clock_fault(snapshot: Snapshot) -> str | None:
    soon = to_micros(now() + _DRIFT)
    stamped = snapshot.select(
        "occurred_at > ? AND +received_at > ?", soon, soon, order="occurred_at", limit=1, any_time=True
    )
    slept = [from_micros(time) for marks in snapshot.manifest.cursors.values() for _, time in marks if time > soon]
    ahead = [*(item.received_at for item in stamped), *slept]
    return way_back(max(ahead), snapshot.policy.zone) if ahead else None


def way_back(ahead: datetime, zone: tzinfo) -> str:
    today = day_in(now(), zone)
    return (
        f"This space was written with the clock at {minute_in(ahead, zone)}, so what was recorded then is hidden, "
        f"retractions too. If today's clock is right, replay it. Run: slowwave backfill --from {today} --to {today} "
        "--into NEW"
    )
