"""The sleep cycle as a Prefect flow: one task a stage."""

from collections.abc import Callable
from contextvars import ContextVar
from dataclasses import dataclass
from datetime import datetime

from prefect import flow, task
from prefect.cache_policies import NO_CACHE
from prefect.runtime import flow_run

from slowwave.flows.artifacts import publish
from slowwave.flows.hosting import hosted, wait_for_records
from slowwave.model.errors import SlowwaveError
from slowwave.session import Progress, silent
from slowwave.tasks.history import CycleRecord, StageRecord
from slowwave.tasks.runner import Runner
from slowwave.warehouse.space import Space


@dataclass
class _Watcher:
    """What the caller in this process learns of a run, without it passing through Prefect."""

    progress: Progress = silent
    tasks: int = 0
    cycle: CycleRecord | None = None


_watcher: ContextVar[_Watcher] = ContextVar("watcher")


@flow(name="sleep", flow_run_name="{space}: {scope} cycle", persist_result=False)
def sleep_cycle(home: str, space: str = "default", at: datetime | None = None, scope: str = "full") -> str:
    """Runs the nine stages on one space, and returns the cycle's id."""
    watcher, place = _watcher.get(_Watcher()), Space.at(home, space)

    def as_task(name: str, work: Callable[[], StageRecord]) -> StageRecord:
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

        watcher.tasks += 1
        return stage()

    cycle = watcher.cycle = Runner(place, as_task, watcher.progress, flow_run.get_id(), scope).run(at)
    publish(place, cycle)
    if cycle.status == "failed":
        raise SlowwaveError(f"{cycle.id} failed; the space's cycles view has the cause.")
    return cycle.id


def run_as_flow(space: Space, at: datetime | None, scope: str, progress: Progress) -> CycleRecord:
    watcher = _Watcher(progress)
    _watcher.set(watcher)
    with hosted(space.home, progress):
        state = sleep_cycle(str(space.home), space.name, at, scope, return_state=True)
        progress("Saving the run's history")
        wait_for_records(str(state.state_details.flow_run_id), watcher.tasks)
        if watcher.cycle is None:
            state.result()  # raises what stopped the flow before any stage
    assert watcher.cycle is not None
    return watcher.cycle
