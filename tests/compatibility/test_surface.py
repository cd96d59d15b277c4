import runpy
from pathlib import Path

import pytest


@pytest.fixture(scope="module")
def surface():
    script = runpy.run_path(str(Path(__file__).with_name("surface.py")))
    return script["listed"](), script["present"](), script["lacking"]


def test_nothing_that_was_released_has_gone(surface):
    listed, present, lacking = surface
    assert "python Memory.recall" in listed
    assert lacking(listed, present) == {}


def test_nothing_becomes_public_unnoticed(surface):
    listed, present, lacking = surface
    assert lacking(present, listed) == {}, "If it is meant to be public, run tests/compatibility/surface.py"
