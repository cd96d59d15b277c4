"""Backfill as a flow: each past cycle is a run of the sleep flow beneath it."""

from collections.abc import Callable
from datetime import datetime
from typing import Any
from uuid import UUID

from prefect import flow
from prefect.artifacts import create_progress_artifact, update_progress_artifact

from slowwave.flows.sleep import run_cycle_flow
from slowwave.flows.watcher import watcher
from slowwave.model.access import LOCAL_OWNER
from slowwave.model.errors import BadInputError, SlowwaveError
from slowwave.model.times import parse_span, parse_time
from slowwave.operations.backfill import begin_replay, clocks, run_backfill
from slowwave.operations.fleet import existing_space
from slowwave.tasks.history import CycleRecord
from slowwave.warehouse.space import Space


@flow(name="backfill", flow_run_name="{space}: backfill every {every}", persist_result=False)
def backfill_history(
    start: datetime,
    end: datetime,
    every: str = "1d",
    space: str = "default",
    into: str | None = None,
    teacher: str | None = None,
    home: str | None = None,
    policy: dict[str, Any] | None = None,
) -> int:
    """Runs the cycles that would have run from `start` to `end`, and returns how many the span has.

    `into` replays the evidence into a new space, with `policy` changed by dotted names: {"decay.half_life_days": 7}.
    """
    watching, place = watcher(), existing_space(home, space)
    wanted = clocks(parse_time(start), parse_time(end), parse_span(every))
    if into:
        source, place = place, Space.at(home, into)
        begin_replay(source, place, policy or {}, LOCAL_OWNER, watching.progress)
    elif policy:
        raise BadInputError("A changed policy needs `into`, the space to replay into.")
    bar = create_progress_artifact(0, description="Cycles done")
    assert isinstance(bar, UUID)
    done = watching.result = run_backfill(place, wanted, _with_bar(place, wanted, teacher, bar), watching.progress)
    if done.error:
        raise SlowwaveError("A cycle failed; the space's cycles view has the cause.")
    return done.cycles


def _with_bar(
    space: Space, wanted: list[datetime], teacher: str | None, bar: UUID
) -> Callable[[datetime], CycleRecord]:
    def run(clock: datetime) -> CycleRecord:
        cycle = run_cycle_flow(space, clock, backfill=True, teacher=teacher)
        update_progress_artifact(bar, 100 * (wanted.index(clock) + 1) / len(wanted))
        return cycle

    return run
