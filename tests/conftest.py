import json
import os
import shutil

import pytest
from hypothesis import settings
from typer.testing import CliRunner

from slowwave import Memory
from slowwave.cli.app import app

pytest_plugins = ["refusals"]

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if {"page", "_served"} & set(item.fixturenames):  # these need Chromium
            item.add_marker("services")


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """No test reads the developer's home or reaches their Prefect server."""
    for name in [name for name in os.environ if name.startswith(("SLOWWAVE_", "PREFECT_API"))]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("SLOWWAVE_HOME", str(tmp_path / "home"))
    monkeypatch.chdir(tmp_path)
    return tmp_path / "home"


@pytest.fixture
def memory(home):
    return Memory(home)


@pytest.fixture
def cli():
    """Runs the command line in this process. With --json it returns the document, else the result."""

    def run(*arguments, exits=0, input=None):
        result = CliRunner().invoke(app, list(map(str, arguments)), input=input, catch_exceptions=False)
        assert result.exit_code == exits, result.output
        return json.loads(result.stdout) if "--json" in arguments else result

    return run


@pytest.fixture(scope="session")
def _prefect_url(tmp_path_factory):
    from slowwave.flows.server import prefect_server

    with prefect_server(tmp_path_factory.mktemp("prefect"), full=True) as url:
        yield url
        from prefect.events.worker import EventsWorker
        from prefect.logging.handlers import APILogWorker

        APILogWorker.drain_all()
        EventsWorker.drain_all()


@pytest.fixture
def prefect_url(_prefect_url, monkeypatch):
    """A real Prefect server, shared by the tests and configured as a user's would be."""
    from prefect.settings import PREFECT_API_URL, temporary_settings

    monkeypatch.setenv("PREFECT_API_URL", _prefect_url)
    with temporary_settings({PREFECT_API_URL: _prefect_url}):
        yield _prefect_url


@pytest.fixture
def page():
    """A page in real Chromium that can reach loopback only."""
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Chromium is not on PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        offline = ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--disable-background-networking"]
        browser = playwright.chromium.launch(executable_path=chromium, args=offline)
        page = browser.new_page()
        page.set_default_timeout(90_000)
        yield page
        browser.close()
