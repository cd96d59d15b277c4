import os
import shutil
from importlib.util import find_spec

import pytest
from explorer.shop import PASSWORD, open_shop

from slowwave import Memory
from slowwave.model.settings.explorer import Explore


@pytest.fixture(scope="session")
def _served():
    missing = "Playwright is not installed: uv sync --extra explore"
    if find_spec("playwright"):
        from slowwave.explorer.browser import find_chromium

        missing = None if find_chromium(Explore()) else "Chromium is not on PATH"
    if missing:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(missing)
    with open_shop() as shop:
        yield shop


@pytest.fixture
def shop(_served, home, monkeypatch):
    monkeypatch.setenv("SLOWWAVE_APP_PASSWORD", PASSWORD)
    _served.reset()
    return _served


@pytest.fixture(scope="session")
def first_round(_served, tmp_path_factory):
    """One real round at level 3: its home, its report, and what reached the servers."""
    _served.reset()
    home = tmp_path_factory.mktemp("explored")
    report = Memory(home, "default").explore(
        _served.url, app="shop", user="boss", password=PASSWORD, level=3, direct=True
    )
    return home, report, dict(vars(_served))


@pytest.fixture
def explored(first_round, shop, home, memory):
    """A copy of that memory."""
    shutil.copytree(first_round[0], home, ignore=shutil.ignore_patterns("*-shm"))
    return memory
