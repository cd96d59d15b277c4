"""The nine stages as Prefect tasks, for slowwave's flow and for yours."""

from collections.abc import Callable, Mapping
from datetime import datetime
from typing import Literal
from uuid import UUID

from prefect import get_run_logger, task
from prefect.cache_policies import NO_CACHE
from prefect.client.orchestration import get_client
from prefect.runtime import flow_run

from slowwave.flows.artifacts import figures_of, publish, report_refusals
from slowwave.flows.assets import announce_tables
from slowwave.flows.watcher import watcher
from slowwave.model.errors import BadInputError, SlowwaveError
from slowwave.model.times import parse_time
from slowwave.operations.cycles import run_unattended
from slowwave.operations.fleet import existing_space
from slowwave.tasks.history import CycleRecord, StageRecord
from slowwave.tasks.runner import Runner
from slowwave.tasks.stages import STAGES
from slowwave.warehouse.space import Space

Between = Mapping[str, Callable[[StageRecord], object]]


def run_stages(
    space: str = "default",
    *,
    after: Between | None = None,
    scope: Literal["full", "quick"] = "full",
    at: datetime | None = None,
    backfill: bool = False,
    teacher: str | None = None,
    home: str | None = None,
) -> CycleRecord:
    """Runs one cycle inside the calling flow, and raises if it fails.

    `after` maps a stage's name to your task, which gets that stage's record once its rows are committed. If the task
    raises, the cycle fails there.
    """
    *followed, _ = STAGES  # the last one records the cycle, so a task after it belongs after this call
    if unknown := sorted((after or {}).keys() - followed):
        raise BadInputError(f'No task can follow "{unknown[0]}". Name one of: {", ".join(followed)}.')
    _tag_run(space)
    watching, place = watcher(), existing_space(home, space)
    tasks = _Tasks(place, after or {})
    runner = Runner(place, tasks.launch, watching.progress, flow_run.get_id(), scope, backfill, teacher=teacher)
    cycle = watching.result = run_unattended(runner, at and parse_time(at))
    publish(place, cycle)
    announce_tables(place, cycle)
    if cycle.status == "failed":
        raise SlowwaveError(f"{cycle.id} failed; the space's cycles view has the cause.")
    return cycle


def _tag_run(space: str) -> None:
    """From inside, because a trigger or a deployment creates the run before it knows the space."""
    if not (id := flow_run.get_id()):
        raise BadInputError("run_stages must be called inside a Prefect flow. Outside one, use Memory.sleep.")
    with get_client(sync_client=True) as client:
        client.update_flow_run(UUID(id), tags=sorted({*flow_run.get_tags(), f"space:{space}"}))


class _Tasks:
    def __init__(self, space: Space, after: Between):
        self._space, self._after = space, after
        self._previous: StageRecord | None = None

    def launch(self, name: str, work: Callable[[], StageRecord]) -> StageRecord:
        @task(
            name=name,
            task_run_name=name,
            tags=[f"space:{self._space.name}"],
            retries=2,
            retry_delay_seconds=[1, 3],
            cache_policy=NO_CACHE,
            persist_result=False,
        )
        def stage(follows: StageRecord | None) -> StageRecord:  # Prefect draws the order from this argument
            record = work()
            get_run_logger().info("%s: %s", name, figures_of(record) or "nothing to do")
            if "refused" in record.figures:
                report_refusals(self._space, record)
            return record

        self._previous = record = stage(self._previous)
        if name in self._after:
            self._after[name](record)
        return record
