"""Every space of a home, fanned out through a task runner. One space's failure leaves the others alone."""

import os
from datetime import datetime
from typing import Any, Literal

from prefect import flow, task
from prefect.cache_policies import NO_CACHE
from prefect.task_runners import TaskRunner, ThreadPoolTaskRunner

from slowwave.flows.sleep import sleep_cycle
from slowwave.flows.watcher import watcher
from slowwave.model.errors import SlowwaveError
from slowwave.model.extras import require_extra
from slowwave.warehouse.space import find_home, space_names

Scope = Literal["full", "quick"]


@task(name="space", task_run_name="{space}", cache_policy=NO_CACHE, persist_result=False)
def sleep_space(home: str, space: str, scope: Scope, at: datetime | None) -> str:
    return sleep_cycle(space, scope, at, home=home)


@flow(name="sleep-all", flow_run_name="all spaces: {scope} cycle", persist_result=False)
def sleep_all(
    scope: Scope = "full",
    at: datetime | None = None,
    dask: str | None = None,
    home: str | None = None,
) -> int:
    """Runs a cycle on each space: on this machine, or on the Dask cluster whose scheduler is at `dask`."""
    folder, watching = find_home(home), watcher()
    names = space_names(folder)
    errors: dict[str, str | None] = {}
    with _task_runner(dask) as runner:
        given = {"home": str(folder), "scope": scope, "at": at}
        futures = {name: runner.submit(sleep_space, {**given, "space": name}) for name in names}
        for name, future in futures.items():
            watching.progress(f"Space {len(errors) + 1:,} of {len(names):,}: {name}")
            try:
                future.result()
                errors[name] = None
            except Exception as error:
                errors[name] = str(error) or repr(error)
    watching.result = errors
    if failed := [name for name, error in errors.items() if error]:
        raise SlowwaveError(f"These spaces failed: {', '.join(failed)}")
    return len(names)


def _task_runner(dask: str | None) -> TaskRunner[Any]:
    if dask is None:
        return ThreadPoolTaskRunner(max_workers=min(4, os.cpu_count() or 1))
    require_extra("dask")
    from prefect_dask.task_runners import DaskTaskRunner

    return DaskTaskRunner(address=dask)
