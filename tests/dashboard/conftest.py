"""One space with something for every section, in which every stored string is hostile."""

import shutil
import threading
from contextlib import ExitStack

import httpx
import pytest
from dashboard.hostile import fill

from slowwave import Memory
from slowwave.dashboard.server import Dashboard


@pytest.fixture(scope="session")
def _filled(tmp_path_factory):
    home = tmp_path_factory.mktemp("filled")
    with pytest.MonkeyPatch.context() as patch:
        for name in ("SLOWWAVE_SPACE", "SLOWWAVE_TOKEN"):
            patch.delenv(name, raising=False)
        fill(Memory(home), home)
    return home


@pytest.fixture
def filled(_filled, home, memory):
    shutil.copytree(_filled, home, ignore=shutil.ignore_patterns("*-shm"))
    return memory


@pytest.fixture
def serve():
    """Starts a dashboard on a free port, and returns a client for it."""
    with ExitStack() as stack:

        def start(memory):
            server = stack.enter_context(Dashboard(memory._session, 0))
            threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
            stack.callback(server.shutdown)
            client = httpx.Client(base_url=server.url, trust_env=False, timeout=180)
            return stack.enter_context(client)

        yield start
