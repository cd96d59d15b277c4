"""A Prefect server on loopback, as a child process that cannot outlive its parent."""

import os
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import httpx

from slowwave.model.errors import SlowwaveError
from slowwave.warehouse.locks import held

_START_SECONDS = 300


@contextmanager
def prefect_server(home: Path, port: int = 0, *, full: bool = False) -> Iterator[str]:
    """Yields the API's address. History is kept in the home. A `full` server has the UI, schedules and triggers."""
    folder = home / "prefect"
    folder.mkdir(parents=True, exist_ok=True)
    port = _free_port(port)
    url = f"http://127.0.0.1:{port}/api"
    settings = {
        "PREFECT_HOME": str(folder),
        "PREFECT_API_URL": url,
        "PREFECT_SERVER_UI_ENABLED": str(full),
        "PREFECT_SERVER_UI_SHOW_PROMOTIONAL_CONTENT": "false",
        "PREFECT_UI_STATIC_DIRECTORY": str(folder / "ui"),
        "PREFECT_SERVER_SERVICES_TASK_RUN_RECORDER_FLUSH_INTERVAL": "1",
        "PREFECT_SERVER_SERVICES_EVENT_PERSISTER_FLUSH_INTERVAL": "1",
    }
    command = [sys.executable, "-P", "-m", __name__, str(port), "full" if full else "brief"]
    child = None
    try:
        # Two servers must not migrate one database at once.
        with held(folder / "start.lock"), (folder / "server.log").open("wb") as log:
            child = subprocess.Popen(
                command,
                env=os.environ | settings,
                stdin=subprocess.PIPE,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
            _wait_until_up(child, url, folder / "server.log")
        yield url
    finally:
        if child:
            try:
                child.communicate(timeout=20)  # closes its stdin, which tells it to stop
            except subprocess.TimeoutExpired:
                child.kill()
                child.wait()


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


def _wait_until_up(child: subprocess.Popen[bytes], url: str, log: Path) -> None:
    deadline = time.monotonic() + _START_SECONDS
    with httpx.Client(trust_env=False) as client:
        while child.poll() is None and time.monotonic() < deadline:
            try:
                client.get(f"{url}/health").raise_for_status()
                return
            except httpx.HTTPError:
                time.sleep(0.2)
    raise SlowwaveError(f"Prefect's server did not start; see {log}. A cycle runs without it with --direct.")


def _serve(port: int, full: bool) -> None:
    import uvicorn
    from prefect.server.api.server import create_app

    app = create_app(ephemeral=not full, final=True)
    server = uvicorn.Server(uvicorn.Config(app, port=port, log_level="warning", timeout_graceful_shutdown=3))

    def stop_with_parent() -> None:
        os.read(0, 1)
        server.should_exit = True

    threading.Thread(target=stop_with_parent, daemon=True).start()
    server.run()


if __name__ == "__main__":
    _serve(int(sys.argv[1]), sys.argv[2] == "full")
