"""`sleep`."""

import tempfile
from dataclasses import replace
from datetime import datetime
from pathlib import Path

from slowwave.api.sleep_report import SleepReport, report_on
from slowwave.model.times import When
from slowwave.readers.intake import IngestReport, Input, take_in
from slowwave.session import Session, read_settings
from slowwave.tasks.history import last_cycle
from slowwave.warehouse.snapshot import Snapshot


def sleep(
    session: Session, *paths: Input, at: When = None, direct: bool = False, quick: bool = False, dry_run: bool = False
) -> SleepReport:
    """Takes in the paths, then runs a cycle.

    `direct` runs the same stages without Prefect. `quick` serves only tasks, watches and commitments. `dry_run` runs
    on a throwaway copy, and stores nothing.
    """
    from slowwave.tasks.runner import Runner, check_clock

    with session.read(permission="maintain") as snapshot:
        before, clock = last_cycle(snapshot), None if at is None else session.time(at)
    check_clock(before, clock or session.time(None))
    read_settings(session.space)  # a misspelt setting stops us before anything is taken in
    scope = "quick" if quick else "full"
    if dry_run:
        return _rehearse(session, paths, clock, scope)
    taken = _take_in(session, paths)
    if direct:
        cycle = Runner(session.space, progress=session.progress, scope=scope).run(clock)
    else:
        from slowwave.flows.sleep import run_as_flow

        cycle = run_as_flow(session.space, clock, scope, session.progress)
    with Snapshot(session.space, cycle.started_at) as snapshot:
        return report_on(snapshot, cycle, taken, repeated=cycle == before)


def _take_in(session: Session, paths: tuple[Input, ...]) -> IngestReport | None:
    return take_in(session, paths) if paths else None


def _rehearse(session: Session, paths: tuple[Input, ...], clock: datetime | None, scope: str) -> SleepReport:
    from slowwave.tasks.runner import Runner
    from slowwave.warehouse.copies import copy_space

    with tempfile.TemporaryDirectory(prefix="slowwave-", ignore_cleanup_errors=True) as folder:
        copy = replace(session.space, folder=Path(folder))
        copy_space(session.space, copy)
        taken = _take_in(replace(session, space=copy), paths)
        cycle = Runner(copy, progress=session.progress, scope=scope, dry_run=True).run(clock)
        with Snapshot(copy, cycle.started_at) as snapshot:
            return report_on(snapshot, cycle, taken, dry_run=True)
