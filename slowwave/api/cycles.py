"""`sleep` and `sleep_all`."""

import tempfile
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import Literal, Unpack

from slowwave.api.sleep_report import SleepReport, report_on
from slowwave.model.errors import BadInputError, SlowwaveError
from slowwave.model.extras import require_extra
from slowwave.model.report import Record, Report, counted, table
from slowwave.model.times import When, now
from slowwave.readers.intake import IngestReport, Input, take_in
from slowwave.readers.options import ReadOptions
from slowwave.session import Session, read_settings
from slowwave.tasks.history import CycleRecord, last_cycle
from slowwave.warehouse.snapshot import Snapshot
from slowwave.warehouse.space import Space, space_names

Scope = Literal["full", "quick"]


class SpaceResult(Record):
    space: str
    status: str
    cycle: str | None = None
    pending: int | None = None
    error: str | None = None


class AllReport(Report):
    status: str
    spaces: list[SpaceResult]
    ingested: IngestReport | None = None

    @property
    def exit_code(self) -> int:
        return 1 if self.status == "failed" else self.ingested.exit_code if self.ingested else 0

    def __str__(self) -> str:
        rows = [(s.space, s.cycle, s.status, s.pending, s.error) for s in self.spaces]
        failed = sum(space.status == "failed" for space in self.spaces)
        lines = [str(self.ingested)] if self.ingested else []
        lines += [table(["space", "cycle", "status", "pending", "error"], rows)] if rows else []
        return "\n".join([*lines, f"Slept on {counted(len(rows), 'space')}; {failed:,} failed."])


def sleep(
    session: Session,
    *paths: Input,
    at: When = None,
    direct: bool = False,
    quick: bool = False,
    dry_run: bool = False,
    **options: Unpack[ReadOptions],
) -> SleepReport:
    """Takes in the paths and what is new in the remembered sources, then runs a cycle.

    `direct` runs the same stages without Prefect. `quick` serves only tasks, watches and commitments. `dry_run` runs
    on a throwaway copy, and stores nothing. The other options are those of `ingest`.
    """
    from slowwave.operations.cycles import mend_if_cut_short
    from slowwave.tasks.runner import Runner, check_clock

    session.require("maintain")
    if options.get("space_by"):
        raise BadInputError("space_by fills many spaces, so it goes with sleep_all (on the command line: sleep --all).")
    read_settings(session.space)  # a misspelt setting stops us before anything is taken in
    mended = [] if dry_run else mend_if_cut_short(session.space)
    with Snapshot(session.space) as snapshot:
        before, clock = last_cycle(snapshot), None if at is None else session.time(at)
    check_clock(before, clock or now())
    scope: Scope = "quick" if quick else "full"
    if dry_run:
        return _rehearse(session, paths, clock, scope, options)
    if direct:
        taken = _take_in(session, paths, options)
        cycle = Runner(session.space, progress=session.progress, scope=scope).run(clock)
    else:
        taken, cycle = _as_a_flow(session, paths, clock, scope, options)
    with Snapshot(session.space, cycle.started_at) as snapshot:
        return report_on(snapshot, cycle, taken, repeated=cycle == before).model_copy(update={"repaired": mended})


def _as_a_flow(
    session: Session, paths: Sequence[Input], clock: datetime | None, scope: Scope, options: ReadOptions
) -> tuple[IngestReport | None, CycleRecord]:
    """Prefect's server starts on another core, while this one reads the files and loads its libraries."""
    from slowwave.flows.server import launched_if_needed

    with launched_if_needed(session.space.home) as starting:
        taken = _take_in(session, paths, options)
        from slowwave.flows.host import hosted
        from slowwave.flows.sleep import run_cycle_flow

        with hosted(session.space.home, session.progress, starting):
            return taken, run_cycle_flow(session.space, clock, scope, session.progress)


def _take_in(session: Session, paths: Sequence[Input], options: ReadOptions) -> IngestReport | None:
    """The paths, which are remembered from here on, and what is new in the other sources."""
    from slowwave.readers.sources import take_in_sources

    given = take_in(session, paths, remember=True, **options) if paths else None
    routine = take_in_sources(session.space, session.progress)
    if given and routine:
        given.added += routine.added  # the paths were just counted, so only what else is new is told
        given.rejected += routine.rejected
    return given or routine


def _rehearse(
    session: Session, paths: Sequence[Input], clock: datetime | None, scope: Scope, options: ReadOptions
) -> SleepReport:
    from slowwave.tasks.runner import Runner
    from slowwave.warehouse.copies import copy_space

    with tempfile.TemporaryDirectory(prefix="slowwave-", ignore_cleanup_errors=True) as folder:
        copy = replace(session.space, folder=Path(folder))
        copy_space(session.space, copy)
        taken = _take_in(replace(session, space=copy), paths, options)
        cycle = Runner(copy, progress=session.progress, scope=scope, dry_run=True).run(clock)
        with Snapshot(copy, cycle.started_at) as snapshot:
            return report_on(snapshot, cycle, taken, dry_run=True)


def sleep_all(
    session: Session,
    *paths: Input,
    at: When = None,
    direct: bool = False,
    quick: bool = False,
    dask: str | None = None,
    **options: Unpack[ReadOptions],
) -> AllReport:
    """Runs a cycle on every space of the home: on this machine, or on the Dask cluster whose scheduler is `dask`."""
    session.require_owner("Sleeping on every space")
    if direct and dask:
        raise BadInputError("A Dask cluster is reached through Prefect, so --dask cannot go with --direct.")
    if dask:
        require_extra("dask")  # before Prefect takes its time to start
    read_settings(session.space)
    home, clock = session.space.home, None if at is None else session.time(at)
    taken = take_in(session, paths, remember=True, **options) if paths else None
    scope: Scope = "quick" if quick else "full"
    if direct or not space_names(home):
        errors = {name: _directly(session, Space.at(home, name), clock, scope) for name in space_names(home)}
    else:
        from slowwave.flows import many
        from slowwave.flows.host import hosted
        from slowwave.flows.watcher import watched

        with hosted(home, session.progress), watched(session.progress) as watching:
            errors = watching.outcome(many.sleep_all(scope, clock, dask, str(home), return_state=True))
    results = [_result(Space.at(home, name), error) for name, error in errors.items()]
    return AllReport(status="failed" if any(errors.values()) else "completed", spaces=results, ingested=taken)


def _directly(session: Session, space: Space, clock: datetime | None, scope: Scope) -> str | None:
    from slowwave.operations.cycles import run_unattended
    from slowwave.tasks.runner import Runner

    try:
        return run_unattended(
            Runner(space, progress=lambda line: session.progress(f"{space.name}: {line}"), scope=scope), clock
        ).error
    except Exception as error:  # one space's failure leaves the others alone
        return str(error) or repr(error)


def _result(space: Space, error: str | None) -> SpaceResult:
    try:
        with Snapshot(space) as snapshot:
            last = last_cycle(snapshot)
    except SlowwaveError:
        last = None
    if last is None or (error and last.status != "failed"):
        return SpaceResult(space=space.name, status="failed", error=error)
    return SpaceResult(space=space.name, status=last.status, cycle=last.id, pending=last.pending, error=last.error)
