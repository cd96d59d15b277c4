"""The sleep cycle as a Prefect flow: one task a stage."""

from datetime import datetime
from typing import Literal

from prefect import flow
from prefect.runtime import flow_run

from slowwave.flows.stages import run_stages
from slowwave.flows.watcher import watched
from slowwave.model.access import CYCLE
from slowwave.session import Progress, silent
from slowwave.tasks.history import CycleRecord
from slowwave.warehouse import inbox
from slowwave.warehouse.space import Space


def _run_name() -> str:
    given = flow_run.get_parameters()
    as_of = f" as of {given['at']:%Y-%m-%d %H:%M %Z}".rstrip() if isinstance(given.get("at"), datetime) else ""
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
    return run_stages(space, scope=scope, at=at, backfill=backfill, teacher=teacher, home=home).id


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
    if not space.exists():
        inbox.append(space, [], CYCLE)  # only a deployed run refuses a space that is not there
    with watched(progress) as watching:
        state = sleep_cycle(space.name, scope, at, backfill, teacher, str(space.home), return_state=True)
        cycle: CycleRecord = watching.outcome(state)
    return cycle
