"""Backfill as a flow: each past cycle is a run of the sleep flow beneath it."""

from collections.abc import Callable
from datetime import datetime
from uuid import UUID

from prefect import flow
from prefect.artifacts import create_progress_artifact, update_progress_artifact

from slowwave.flows.sleep import run_cycle_flow
from slowwave.flows.watcher import watcher
from slowwave.model.access import LOCAL_OWNER
from slowwave.model.errors import SlowwaveError
from slowwave.model.times import parse_span, parse_time
from slowwave.operations.backfill import check_target, clocks, replay_evidence, run_backfill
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
) -> int:
    """Runs the cycles that would have run from `start` to `end`, and returns how many the span has."""
    watching, place = watcher(), Space.at(home, space)
    wanted = clocks(parse_time(start), parse_time(end), parse_span(every))
    if into:
        source, place = place, Space.at(home, into)
        check_target(source, place)
        replay_evidence(source, place, LOCAL_OWNER, watching.progress)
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
