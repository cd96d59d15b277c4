"""A cycle as it runs unattended: mend cut-off files, pick up what is new in the sources, then run."""

from datetime import datetime

from slowwave.readers.sources import take_in_sources
from slowwave.tasks.attempts import attempted
from slowwave.tasks.history import CycleRecord
from slowwave.tasks.runner import Runner
from slowwave.warehouse.repair import looks_cut_short, repair
from slowwave.warehouse.space import Space


def mend_if_cut_short(space: Space) -> list[str]:
    return repair(space) if looks_cut_short(space) else []


def run_unattended(runner: Runner, at: datetime | None) -> CycleRecord:
    with attempted(runner.space, runner.progress):
        mend_if_cut_short(runner.space)
        if not runner.backfill:
            take_in_sources(runner.space, runner.progress)
        return runner.run(at)
