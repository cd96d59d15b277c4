"""A Prefect server on loopback, as a child process that cannot outlive its parent."""

import asyncio
import gc
import os
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import httpx

from slowwave.flows.guard import guarded
from slowwave.model.errors import SlowwaveError
from slowwave.operations.serving import announced, served_api
from slowwave.warehouse.locks import held

FLUSH_SECONDS = 0.25  # how often the server writes the events that it has been told of
_START_SECONDS = 300


@dataclass(frozen=True)
class Starting:
    """A server that has been launched. The caller has its own libraries to load in the meantime."""

    child: subprocess.Popen[bytes]
    url: str
    log: Path

    def wait(self) -> str:
        """Returns the API's address once it answers."""
        deadline = time.monotonic() + _START_SECONDS
        while self.child.poll() is None and time.monotonic() < deadline:
            if _answers(self.url):
                return self.url
            time.sleep(0.1)
        raise SlowwaveError(f"Prefect's server did not start; see {self.log}. A cycle runs without it with --direct.")


@contextmanager
def launched(home: Path, port: int = 0, *, full: bool = False) -> Iterator[Starting]:
    """History is kept in the home. A `full` server has the UI, schedules and triggers."""
    folder = home / "prefect"
    folder.mkdir(parents=True, exist_ok=True)
    port = _free_port(port)
    url = f"http://127.0.0.1:{port}/api"
    settings = {
        "PREFECT_HOME": str(folder),
        "PREFECT_API_URL": url,
        "PREFECT_SERVER_UI_ENABLED": str(full),
        "PREFECT_SERVER_UI_SHOW_PROMOTIONAL_CONTENT": "false",
        "PREFECT_SERVER_UI_V2_ENABLED": "true",
        "PREFECT_SERVER_UI_API_URL": "/api",  # its own origin, also through a tunnel
        "PREFECT_UI_STATIC_DIRECTORY": str(folder / "ui"),
        "PREFECT_SERVER_REGISTER_BLOCKS_ON_START": str(full),
        "PREFECT_SERVER_MEMOIZE_BLOCK_AUTO_REGISTRATION": str(full),  # or it loads every plug-in to no end
        "PREFECT_SERVER_SERVICES_TRIGGERS_ENABLED": str(full),
        "PREFECT_SERVER_DATABASE_MIGRATE_ON_START": "false",  # the child does it, under a lock
        # Task runs are written at once. Leave their interval alone: Prefect rounds it down, and at 0 it spins.
        "PREFECT_SERVER_SERVICES_EVENT_PERSISTER_FLUSH_INTERVAL": str(FLUSH_SECONDS),
    }
    command = [sys.executable, "-P", "-m", __name__, str(port), "full" if full else "brief"]
    with (folder / "server.log").open("wb") as log:
        child = subprocess.Popen(
            command, env=os.environ | settings, stdin=subprocess.PIPE, stdout=log, stderr=log, start_new_session=True
        )
    try:
        yield Starting(child, url, folder / "server.log")
    finally:
        try:
            child.communicate(timeout=20)  # closes its stdin, which tells it to stop
        except subprocess.TimeoutExpired:
            child.kill()
            child.wait()


@contextmanager
def prefect_server(home: Path, port: int = 0, *, full: bool = False) -> Iterator[str]:
    """Yields the API's address. While a `full` one runs, `sleep` uses it instead of starting another."""
    with launched(home, port, full=full) as starting:
        url = starting.wait()
        with announced(home, url) if full else nullcontext():
            yield url


def running_server(home: Path) -> str | None:
    """The address of this home's `serve`, if one is up."""
    url = served_api(home)
    return url if url and _answers(url) else None


@contextmanager
def launched_if_needed(home: Path) -> Iterator[Starting | None]:
    if os.environ.get("PREFECT_API_URL") or running_server(home):
        yield None
    else:
        with launched(home) as starting:
            yield starting


@cache
def _client() -> httpx.Client:
    return httpx.Client(trust_env=False)


def _answers(url: str) -> bool:
    with suppress(httpx.HTTPError):
        return _client().get(f"{url}/health").is_success
    return False


def _free_port(wanted: int) -> int:
    with socket.socket() as probe:
        probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        try:
            probe.bind(("127.0.0.1", wanted))
        except OSError as error:
            raise SlowwaveError(
                f"Port {wanted} cannot be used: {error.strerror}. Choose another with --port."
            ) from None
        return int(probe.getsockname()[1])


def _serve(port: int, full: bool) -> None:
    dismissed, loaded = threading.Event(), threading.Event()

    def watch_parent() -> None:
        os.read(0, 1)
        dismissed.set()
        if not loaded.is_set():
            os._exit(0)  # it was not needed after all, and has touched nothing

    threading.Thread(target=watch_parent, daemon=True).start()
    gc.disable()  # all that is loaded here stays, so collecting it is a fifth of the start for nothing
    import uvicorn
    from prefect.server.api.server import create_app
    from prefect.server.database import provide_database_interface

    app = create_app(ephemeral=not full, final=full)
    loaded.set()
    server = uvicorn.Server(uvicorn.Config(guarded(app), port=port, log_level="warning", timeout_graceful_shutdown=3))

    def stop_with_parent() -> None:
        dismissed.wait()
        server.should_exit = True

    async def run() -> None:
        # Two servers must not migrate one database at once.
        with held(Path(os.environ["PREFECT_HOME"], "start.lock")):
            await provide_database_interface().create_db()
        gc.freeze()
        gc.enable()
        await server.serve()

    threading.Thread(target=stop_with_parent, daemon=True).start()
    asyncio.run(run())
    os._exit(0)  # all is saved, and the parent would wait half a second for Python to free its modules


if __name__ == "__main__":
    _serve(int(sys.argv[1]), sys.argv[2] == "full")
