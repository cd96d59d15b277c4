"""Gives a flow a Prefect server: the configured one, else one that lives as long as the run."""

import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path

from prefect.client.orchestration import get_client
from prefect.client.schemas.sorting import TaskRunSort
from prefect.events.worker import EventsWorker
from prefect.logging.handlers import APILogWorker
from prefect.settings import PREFECT_API_URL, PREFECT_HOME, get_current_settings, temporary_settings

from slowwave.expectations.validator import load_gate
from slowwave.flows.server import FLUSH_SECONDS, Starting, launched, running_server
from slowwave.model.errors import SlowwaveError
from slowwave.session import Progress, silent

_RECORD_SECONDS = 15


def configured_server() -> str | None:
    """The address of the user's own Prefect server, which must answer."""
    if url := get_current_settings().api.url:
        with get_client(sync_client=True) as client:
            if error := client.api_healthcheck():
                raise SlowwaveError(f"Prefect's server at {url} does not answer ({error}). Start it, or use --direct.")
    return url


@contextmanager
def hosted(home: Path, progress: Progress = silent, starting: Starting | None = None) -> Iterator[None]:
    """`starting` is a server that the caller launched earlier."""
    _quiet_console()
    if configured_server():
        yield
    elif url := running_server(home):
        with using_server(url, home):
            yield
    else:
        progress("Starting Prefect (--direct skips this)")
        with nullcontext(starting) if starting else launched(home) as server:
            load_gate()
            with using_server(server.wait(), home):
                yield
                progress("Saving the run's history")
                _wait_for_records()


@contextmanager
def using_server(url: str, home: Path) -> Iterator[None]:
    """Sends everything to a server of our own, and hands over what is queued before it stops."""
    with temporary_settings({PREFECT_API_URL: url, PREFECT_HOME: home / "prefect"}):
        try:
            yield
        finally:
            APILogWorker.drain_all()
            EventsWorker.drain_all()


def _wait_for_records() -> None:
    """Task runs reach the server as events, which it writes a moment later. Leaving at once would lose them."""
    EventsWorker.drain_all()
    deadline, before = time.monotonic() + _RECORD_SECONDS, None
    with get_client(sync_client=True) as client:
        while time.monotonic() < deadline:
            runs = client.read_task_runs(sort=TaskRunSort.EXPECTED_START_TIME_DESC, limit=1)
            newest = [(run.id, run.state_name) for run in runs]
            if newest == before and all(run.state and run.state.is_final() for run in runs):
                return
            before = newest
            time.sleep(2 * FLUSH_SECONDS)


def _quiet_console() -> None:
    """The report says what happened. Prefect's own log lines still go to its UI."""
    for logger in (logging.getLogger(), logging.getLogger("prefect.flow_runs"), logging.getLogger("prefect.task_runs")):
        for handler in logger.handlers:
            if handler.name == "console":
                handler.setLevel(logging.CRITICAL)
