"""Every space of a home, fanned out through a task runner. One space's failure leaves the others alone."""

import os
from datetime import datetime
from typing import Any, Literal

from prefect import flow, get_run_logger, task
from prefect.cache_policies import NO_CACHE
from prefect.task_runners import ProcessPoolTaskRunner, TaskRunner, ThreadPoolTaskRunner

from slowwave.flows.sleep import sleep_cycle
from slowwave.flows.watcher import watcher
from slowwave.model.errors import SlowwaveError
from slowwave.model.extras import require_extra
from slowwave.model.times import parse_time
from slowwave.operations.fleet import existing_home, matching, plan_round
from slowwave.warehouse.space import find_home, storage_url

Scope = Literal["full", "quick"]


@task(name="space", task_run_name="{space}", cache_policy=NO_CACHE, persist_result=False)
def sleep_space(home: str, space: str, scope: Scope, at: datetime | None) -> str:
    return sleep_cycle(space, scope, at, home=home)


@task(name="space", task_run_name="{space}", cache_policy=NO_CACHE, persist_result=False)
def sleep_space_elsewhere(home: str, space: str, scope: Scope, at: datetime | None) -> str:
    """A machine that shares only the bucket has a home of its own."""
    return sleep_cycle(space, scope, at, home=os.environ.get("SLOWWAVE_HOME") or home)


@flow(name="sleep-all", flow_run_name="all spaces: {scope} cycle", persist_result=False)
def sleep_all(
    scope: Scope = "full",
    at: datetime | None = None,
    dask: str | None = None,
    home: str | None = None,
    if_needed: bool = False,
    match: list[str] | None = None,
    workers: int | None = None,
    spaces: list[str] | None = None,
) -> int:
    """Runs a cycle on each space: in threads, in `workers` processes, or on the Dask cluster at `dask`.

    It runs exactly the `spaces`, if they are given. Otherwise it chooses among those that `match` the patterns.
    """
    folder, watching = existing_home(find_home(home)), watcher()
    if spaces is None:
        planned = plan_round(folder, matching(folder, match), if_needed, at and parse_time(at))
        get_run_logger().info("%d due, %d idle, %d paused", len(planned.due), len(planned.idle), len(planned.paused))
        spaces = planned.due
    errors: dict[str, str | None] = {}
    each = sleep_space_elsewhere if dask and storage_url(folder) else sleep_space
    with _task_runner(dask, workers) as runner:
        given = {"home": str(folder), "scope": scope, "at": at}
        futures = {name: runner.submit(each, {**given, "space": name}) for name in spaces}
        for name, future in futures.items():
            watching.progress(f"Space {len(errors) + 1:,} of {len(spaces):,}: {name}")
            try:
                future.result()
                errors[name] = None
            except Exception as error:
                errors[name] = str(error) or repr(error)
    watching.result = errors
    if failed := [name for name, error in errors.items() if error]:
        raise SlowwaveError(f"These spaces failed: {', '.join(failed)}")
    return len(spaces)


def _task_runner(dask: str | None, workers: int | None) -> TaskRunner[Any]:
    if dask:
        require_extra("dask")
        from prefect_dask.task_runners import DaskTaskRunner

        return DaskTaskRunner(address=dask)
    if workers and workers > 1:
        return ProcessPoolTaskRunner(max_workers=workers)
    return ThreadPoolTaskRunner(max_workers=workers or min(4, os.cpu_count() or 1))
