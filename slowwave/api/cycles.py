"""`sleep`."""

import tempfile
from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Literal, Unpack

from slowwave.api.sleep_report import SleepReport, report_on
from slowwave.model.errors import BadInputError
from slowwave.model.times import When, now
from slowwave.readers.intake import IngestReport, Input, take_in
from slowwave.readers.options import ReadOptions
from slowwave.session import Session, read_settings
from slowwave.tasks.attempts import noting_failure
from slowwave.tasks.history import CycleRecord, check_clock, last_cycle
from slowwave.warehouse.snapshot import Snapshot

if TYPE_CHECKING:
    from slowwave.flows.server import Starting

Scope = Literal["full", "quick"]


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
    session.require("maintain")
    if options.get("space_by"):
        raise BadInputError("space_by fills many spaces, so it goes with sleep_all (on the command line: sleep --all).")
    with noting_failure([] if dry_run else [session.space]):
        read_settings(session.space)  # a misspelt setting stops us before anything is taken in
    # First, so that Prefect's server starts on another core while this one reads the files and loads its libraries.
    with nullcontext() if direct or dry_run else _server_for(session) as starting:
        from slowwave.operations.cycles import mend_if_cut_short
        from slowwave.tasks.runner import Runner

        with noting_failure([] if dry_run else [session.space]):
            mended = [] if dry_run else mend_if_cut_short(session.space)
        with Snapshot(session.space) as snapshot:
            before, clock = last_cycle(snapshot), None if at is None else session.time(at)
            check_clock(before, clock or now(), snapshot.policy.zone)
        scope: Scope = "quick" if quick else "full"
        if dry_run:
            return _rehearse(session, paths, clock, scope, options)
        taken = _take_in(session, paths, options)
        if direct:
            cycle = Runner(session.space, progress=session.progress, scope=scope).run(clock)
        else:
            cycle = _as_a_flow(session, clock, scope, starting)
    with Snapshot(session.space, cycle.started_at) as snapshot:
        return report_on(snapshot, cycle, taken, repeated=cycle == before).model_copy(update={"repaired": mended})


def _server_for(session: Session) -> "AbstractContextManager[Starting | None]":
    from slowwave.flows.server import launched_if_needed

    return launched_if_needed(session.space.home)


def _as_a_flow(session: Session, clock: datetime | None, scope: Scope, starting: "Starting | None") -> CycleRecord:
    from slowwave.flows.host import hosted
    from slowwave.flows.sleep import run_cycle_flow

    with noting_failure([session.space]), hosted(session.space.home, session.progress, starting):
        return run_cycle_flow(session.space, clock, scope, session.progress)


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
