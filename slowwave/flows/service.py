"""Everything on one machine: a Prefect server with its UI, the deployments, and the check for triggers."""

import asyncio
import logging
import os
import signal
import threading
from collections.abc import Callable
from contextvars import copy_context
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from prefect import Flow
from prefect.client.schemas.objects import ConcurrencyLimitConfig, ConcurrencyLimitStrategy
from prefect.deployments.runner import RunnerDeployment
from prefect.events import DeploymentEventTrigger
from prefect.runner import Runner
from prefect.schedules import Interval
from prefect.types.entrypoint import EntrypointType

from slowwave.flows.backfill import backfill_history
from slowwave.flows.check import CYCLE_WANTED, raise_events
from slowwave.flows.host import using_server
from slowwave.flows.many import sleep_all
from slowwave.flows.server import prefect_server
from slowwave.flows.sleep import sleep_cycle
from slowwave.flows.think import think
from slowwave.model.errors import SlowwaveError
from slowwave.model.settings.schedule import Schedule
from slowwave.model.times import parse_span
from slowwave.operations.serving import ui_of


def deployments(home: Path, schedule: Schedule, dask: str | None) -> list[RunnerDeployment]:
    """The same as deployments/prefect.yaml, less the check, which `serve` runs itself."""

    def deploy(
        flow: Flow[..., Any], name: str, parameters: dict[str, Any] | None = None, **more: Any
    ) -> RunnerDeployment:
        given = {"home": str(home), **(parameters or {})}
        return RunnerDeployment.from_flow(
            flow, name, parameters=given, entrypoint_type=EntrypointType.MODULE_PATH, **more
        )

    from_event = {name: f"{{{{ event.resource['{name}'] }}}}" for name in ("space", "scope")}
    # After a long pause many scheduled runs are late at once; one is enough.
    one_at_a_time = ConcurrencyLimitConfig(limit=1, collision_strategy=ConcurrencyLimitStrategy.CANCEL_NEW)
    # Counted from a fixed 03:00, or each restart would put the next cycle off again.
    every = Interval(parse_span(schedule.every), anchor_date=datetime(2020, 1, 1, 3).astimezone(UTC))
    return [
        deploy(
            sleep_all,
            "scheduled",
            {"dask": dask, "if_needed": True, "workers": schedule.workers},
            schedule=every,
            concurrency_limit=one_at_a_time,
        ),
        deploy(
            sleep_cycle, "on-demand", triggers=[DeploymentEventTrigger(expect={CYCLE_WANTED}, parameters=from_event)]
        ),
        deploy(backfill_history, "on-demand"),
        deploy(think, "on-demand"),
    ]


def serve(home: Path, schedule: Schedule, port: int, dask: str | None, ready: Callable[[str], None]) -> None:
    """Runs until it is interrupted or terminated."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    home.mkdir(mode=0o700, parents=True, exist_ok=True)
    (home / "spaces").mkdir(exist_ok=True)  # a scheduled run fails without it
    with prefect_server(home, port, full=True) as url, using_server(url, home):
        runner = Runner("slowwave", query_seconds=2, limit=max(2, os.cpu_count() or 1))
        for deployment in deployments(home, schedule, dask):
            runner.add_deployment(deployment)
        ready(ui_of(url))
        stop = threading.Event()
        checker = threading.Thread(target=copy_context().run, args=(_keep_checking, home, schedule, stop), daemon=True)
        checker.start()
        try:
            asyncio.run(runner.start())
        except KeyboardInterrupt:
            pass
        finally:
            stop.set()
            checker.join(timeout=30)


def _keep_checking(home: Path, schedule: Schedule, stop: threading.Event) -> None:
    # In this process, because a flow run every half minute would cost seconds each time.
    while not stop.wait(parse_span(schedule.check_every).total_seconds()):
        try:
            raise_events(home)
        except SlowwaveError as error:  # such as a bucket that is out of reach for now
            logging.getLogger(__name__).warning("The spaces could not be listed: %s", error)
