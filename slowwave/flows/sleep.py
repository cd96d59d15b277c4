"""The sleep cycle as a Prefect flow: one task a stage."""

from collections.abc import Callable
from datetime import datetime
from typing import Literal

from prefect import flow, task
from prefect.cache_policies import NO_CACHE
from prefect.runtime import flow_run

from slowwave.flows.artifacts import publish
from slowwave.flows.watcher import watched, watcher
from slowwave.model.errors import SlowwaveError
from slowwave.model.times import parse_time
from slowwave.operations.cycles import run_unattended
from slowwave.session import Progress, silent
from slowwave.tasks.history import CycleRecord, StageRecord
from slowwave.tasks.runner import Runner
from slowwave.warehouse.space import Space


def _run_name() -> str:
    given = flow_run.get_parameters()
    as_of = f" as of {given['at']:%Y-%m-%d %H:%M}" if isinstance(given.get("at"), datetime) else ""
    return f"{given.get('space', 'default')}: {given.get('scope', 'full')} cycle{as_of}"


@flow(name="sleep", flow_run_name=_run_name, persist_result=False)
def sleep_cycle(
    space: str = "default",
    scope: Literal["full", "quick"] = "full",
    at: datetime | None = None,
    backfill: bool = False,
    teacher: str | None = None,
    home: str | None = None,
) -> str:
    """Runs the nine stages on one space, and returns the cycle's id. `home` defaults to the worker's SLOWWAVE_HOME."""
    watching, place = watcher(), Space.at(home, space)
    runner = Runner(place, _as_task, watching.progress, flow_run.get_id(), scope, backfill, teacher=teacher)
    cycle = watching.result = run_unattended(runner, at and parse_time(at))
    publish(place, cycle)
    if cycle.status == "failed":
        raise SlowwaveError(f"{cycle.id} failed; the space's cycles view has the cause.")
    return cycle.id


def _as_task(name: str, work: Callable[[], StageRecord]) -> StageRecord:
    @task(
        name=name,
        task_run_name=name,
        retries=2,
        retry_delay_seconds=[1, 3],
        cache_policy=NO_CACHE,
        persist_result=False,
    )
    def stage() -> StageRecord:
        return work()

    return stage()


def run_cycle_flow(
    space: Space,
    at: datetime | None,
    scope: Literal["full", "quick"] = "full",
    progress: Progress = silent,
    *,
    backfill: bool = False,
    teacher: str | None = None,
) -> CycleRecord:
    """Runs the flow on the server in force, and returns the cycle's record, failed or not."""
    with watched(progress) as watching:
        state = sleep_cycle(space.name, scope, at, backfill, teacher, str(space.home), return_state=True)
        cycle: CycleRecord = watching.outcome(state)
    return cycle
