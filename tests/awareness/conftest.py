import pytest

from slowwave.awareness import core
from slowwave.awareness.body import Machine


@pytest.fixture(autouse=True)
def idle_machine(monkeypatch):
    """The core rests under load, and a test run is load."""
    monkeypatch.setattr(core, "Sensors", lambda folder: Machine)


@pytest.fixture
def practise(memory):
    """Stores runs of (tool, failed) steps as experiences."""

    def store(*runs):
        mind = core.Awareness(memory)
        for number, run in enumerate(runs):
            for tool, failed in run:
                mind.observe(tool, f"Error: no seats on flight HAT{number}" if failed else "ok", failed=failed)
            mind.finish("Book a flight")

    return store


@pytest.fixture
def reflect(memory):
    """The awareness steps of a cycle, at the present. Returns their figures."""
    from collections import Counter

    from slowwave.awareness.steps import STEPS
    from slowwave.model.access import CYCLE
    from slowwave.model.times import now
    from slowwave.session import apply_step

    def run():
        figures = Counter()
        for step in STEPS:
            changes, stored = apply_step(
                memory._session.space, now(), lambda s, step=step: step.work(s, None), CYCLE, "test", with_inbox=True
            )
            assert not stored.refusals
            figures.update(changes.figures)
        return figures

    return run
