"""The record of past cycles."""

from datetime import datetime, tzinfo

from slowwave.model.errors import BadInputError
from slowwave.model.report import Record
from slowwave.model.times import now, second_in
from slowwave.warehouse.clock import is_ahead, way_back
from slowwave.warehouse.snapshot import Snapshot


class StageRecord(Record):
    name: str
    figures: dict[str, int] = {}
    warnings: list[str] = []
    unfinished: bool = False


class CycleRecord(Record):
    """A row of `cycle_log`."""

    id: str
    number: int
    started_at: datetime
    scope: str
    status: str
    watermark: int
    last_derived: int
    pending: int
    unfinished: bool = False
    stages: list[StageRecord] = []
    error: str | None = None
    seconds: float | None = None
    flow_run: str | None = None


def last_cycle(snapshot: Snapshot, scope: str | None = None) -> CycleRecord | None:
    rows = snapshot.sql("FROM cycle_log WHERE scope = coalesce(?, scope) ORDER BY commit_no DESC LIMIT 1", scope)
    return CycleRecord.model_validate(rows[0]) if rows else None


def check_clock(last: CycleRecord | None, clock: datetime, zone: tzinfo) -> None:
    if clock > now():
        raise BadInputError(f"The clock {second_in(clock, zone)} is in the future.")
    if last and is_ahead(last.started_at):
        raise BadInputError(way_back(last.started_at, zone))
    if last and clock < last.started_at:
        raise BadInputError(
            f"The clock {second_in(clock, zone)} is earlier than the last cycle's, "
            f"{second_in(last.started_at, zone)}. To replay history, use: slowwave backfill --into SPACE"
        )
