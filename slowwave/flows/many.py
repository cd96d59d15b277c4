"""Every space of a home, fanned out through a task runner. One space's failure leaves the others alone."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import Any, Literal

from prefect import Task, flow, get_run_logger, task
from prefect.cache_policies import NO_CACHE
from prefect.settings import get_current_settings
from prefect.task_runners import TaskRunner, ThreadPoolTaskRunner

from slowwave.flows.host import hosted
from slowwave.flows.sleep import sleep_cycle
from slowwave.flows.watcher import watcher
from slowwave.model.errors import SlowwaveError
from slowwave.model.extras import require_extra
from slowwave.model.times import parse_time
from slowwave.operations.fleet import existing_home, matching, plan_round
from slowwave.operations.workers import Workers
from slowwave.warehouse.space import find_home, storage_url

Scope = Literal["full", "quick"]


@task(name="space", task_run_name="{space}", cache_policy=NO_CACHE, persist_result=False)
def sleep_space(home: str, space: str, scope: Scope, at: datetime | None) -> str:
    return sleep_cycle(space, scope, at, home=home)


@task(name="space", task_run_name="{space}", cache_policy=NO_CACHE, persist_result=False)
def sleep_space_elsewhere(home: str, space: str, scope: Scope, at: datetime | None) -> str:
    """A machine that shares only the bucket has a home of its own."""
    return sleep_cycle(space, scope, at, home=os.environ.get("SLOWWAVE_HOME") or home)


def _in_processes(processes: Workers) -> Task[..., str]:
    """Prefect's own process pool fails every space when one dies, and sends its events to a server of its own."""

    @task(name="space", task_run_name="{space}", cache_policy=NO_CACHE, persist_result=False)
    def sleep_space_apart(home: str, space: str, scope: Scope, at: datetime | None) -> str:
        return processes.run(_sleep_in_worker, home, space, scope, at)

    return sleep_space_apart


def _sleep_in_worker(home: str, space: str, scope: Scope, at: datetime | None) -> str:
    with hosted(Path(home)):
        return sleep_cycle(space, scope, at, home=home)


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
    with _each_space(folder, dask, workers) as each, _task_runner(dask, workers) as runner:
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


@contextmanager
def _each_space(home: Path, dask: str | None, workers: int | None) -> Iterator[Task[..., str]]:
    if dask:
        yield sleep_space_elsewhere if storage_url(home) else sleep_space
    elif workers and workers > 1:
        with Workers(workers, get_current_settings().to_environment_variables(exclude_unset=True)) as processes:
            yield _in_processes(processes)
    else:
        yield sleep_space


def _task_runner(dask: str | None, workers: int | None) -> TaskRunner[Any]:
    if dask:
        require_extra("dask")
        from prefect_dask.task_runners import DaskTaskRunner

        return DaskTaskRunner(address=dask)
    return ThreadPoolTaskRunner(max_workers=workers or min(4, os.cpu_count() or 1))
