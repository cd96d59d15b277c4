"""One space with something for every section, in which every stored string is hostile."""

import shutil
import threading
from contextlib import ExitStack

import httpx
import pytest
from dashboard.hostile import fill
from support import claimed, event, noon, said, sleep

from slowwave import Memory
from slowwave.api.choices import store_choice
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


@pytest.fixture(scope="session")
def _morning(tmp_path_factory):
    home = tmp_path_factory.mktemp("morning")
    asked = ["Always refund in full.", "Never quote prices.", "Always wrap the parcels.", "Always waive the fee."]
    sleep(
        Memory(home, "default"),
        "02-10",
        *(said(f"r{n}", f"01-0{n + 1}", text, actor=f"guest{n}") for n, text in enumerate(asked)),
        said("m1", "01-08", "Lesson: check the thermocouple before each firing."),
        claimed("k1", "01-07", "timezone", "CET", subject="studio"),
        claimed("k2", "01-09", "timezone", "EET", subject="studio", actor="lin"),
        event("commitment", "p1", "01-07", text="Send the glaze samples", due_at=noon("01-14")),
        event("watch", "w1", "01-07", kind="silence", match={"actor": "supplier"}, due_at=noon("01-12")),
    )
    return home


@pytest.fixture
def morning(_morning, home, memory):
    """A conflict, a fired watch, an overdue promise, four nominated rules and a lesson."""
    shutil.copytree(_morning, home, ignore=shutil.ignore_patterns("*-shm"))
    return memory


@pytest.fixture
def serve():
    """Starts a dashboard on a free port, and returns a client for it."""
    with ExitStack() as stack:

        def start(memory, deciding=False):
            server = stack.enter_context(Dashboard(memory._session, 0, store_choice if deciding else None))
            threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
            stack.callback(server.shutdown)
            client = httpx.Client(base_url=server.url, trust_env=False, timeout=180)
            client.server = server
            return stack.enter_context(client)

        yield start
