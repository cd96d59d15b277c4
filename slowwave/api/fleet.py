"""`sleep_all` and `status_all`."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import Literal, Unpack

from slowwave.api.inspection import status
from slowwave.model.errors import BadInputError, SlowwaveError
from slowwave.model.extras import require_extra
from slowwave.model.report import Dated, Record, Report, counted, one_line, table
from slowwave.model.times import When
from slowwave.readers.intake import IngestReport, Input, take_in
from slowwave.readers.options import ReadOptions
from slowwave.session import Progress, Session, read_settings
from slowwave.tasks.history import last_cycle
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
    spaces: list[SpaceResult]  # those that slept
    idle: list[str] = []
    paused: list[str] = []
    ingested: IngestReport | None = None

    @property
    def exit_code(self) -> int:
        return 1 if self.status == "failed" else self.ingested.exit_code if self.ingested else 0

    def __str__(self) -> str:
        rows = [(s.space, s.cycle, s.status, s.pending, s.error) for s in self.spaces]
        failed = sum(space.status == "failed" for space in self.spaces)
        lines = [str(self.ingested)] if self.ingested else []
        lines += [table(["space", "cycle", "status", "pending", "error"], rows)] if rows else []
        total = f"Slept on {counted(len(rows), 'space')}; {failed:,} failed."
        if self.idle or self.paused:
            total += f" Skipped {len(self.idle):,} idle and {len(self.paused):,} paused."
        return "\n".join([*lines, total])


class SpaceStatus(Dated):
    space: str
    healthy: bool
    paused: bool = False
    last_cycle: datetime | None = None
    backlog: int | None = None
    quarantined: int | None = None
    problems: list[str] = []


class AllStatus(Report):
    spaces: list[SpaceStatus]

    @property
    def exit_code(self) -> int:
        return int(not all(space.healthy for space in self.spaces))

    def __str__(self) -> str:
        failing = [space for space in self.spaces if not space.healthy]
        rows = [
            (
                each.space,
                "FAILING" if not each.healthy else "paused" if each.paused else "healthy",
                each.last_cycle and each.minute(each.last_cycle),
                each.backlog,
                each.quarantined,
            )
            for each in self.spaces
        ]
        lines = [table(["space", "state", "last cycle", "backlog", "quarantined"], rows)] if rows else []
        lines += [f"{each.space}: {one_line(problem, 300)}" for each in failing for problem in each.problems]
        return "\n".join([*lines, f"{counted(len(rows), 'space')}; {len(failing):,} failing."])


def sleep_all(
    session: Session,
    *paths: Input,
    at: When = None,
    direct: bool = False,
    quick: bool = False,
    dask: str | None = None,
    if_needed: bool = False,
    match: str | Sequence[str] | None = None,
    workers: int | None = None,
    **options: Unpack[ReadOptions],
) -> AllReport:
    """Runs a cycle on every space that is not paused, or on those whose names `match` a pattern such as "acme-*".

    `if_needed` skips each space with no new input and nothing due. The cycles run in so many `workers` processes, or on
    the Dask cluster whose scheduler is `dask`.
    """
    from slowwave.operations import fleet
    from slowwave.tasks.attempts import noting_failure

    session.require_owner("Sleeping on every space")
    if direct and dask:
        raise BadInputError("A Dask cluster is reached through Prefect, so --dask cannot go with --direct.")
    if workers is not None and (workers < 1 or dask):
        raise BadInputError("--workers is a number of processes on this machine: 1 or more, and not with --dask.")
    if dask:
        require_extra("dask")  # before Prefect takes its time to start
    home, clock = session.space.home, None if at is None else session.time(at)
    with noting_failure(_every_space(home)):
        settings = read_settings(session.space)
    workers = workers or settings.schedule.workers
    taken = take_in(session, paths, remember=True, **options) if paths else None
    scope: Scope = "quick" if quick else "full"
    planned = fleet.plan_round(home, fleet.matching(home, match), if_needed, clock)
    spaces = [Space.at(home, name) for name in planned.due]
    if spaces and not direct:
        with noting_failure(spaces):
            errors = _as_a_flow(home, planned.due, clock, scope, dask, workers, session.progress)
    elif workers and workers > 1 and len(spaces) > 1:
        errors = fleet.sleep_in_processes(spaces, clock, scope, workers, session.progress)
    else:
        errors = [fleet.sleep_directly(space, clock, scope, session.progress) for space in spaces]
    return AllReport(
        status="failed" if any(errors) else "completed",
        spaces=[_result(space, error) for space, error in zip(spaces, errors, strict=True)],
        idle=planned.idle,
        paused=planned.paused,
        ingested=taken,
    )


def _every_space(home: Path) -> Iterator[Space]:
    yield from (Space.at(home, name) for name in space_names(home))


def _as_a_flow(
    home: Path,
    names: list[str],
    clock: datetime | None,
    scope: Scope,
    dask: str | None,
    workers: int | None,
    progress: Progress,
) -> list[str | None]:
    from slowwave.flows import many
    from slowwave.flows.host import hosted
    from slowwave.flows.watcher import watched

    with hosted(home, progress), watched(progress) as watching:
        state = many.sleep_all(scope, clock, dask, str(home), spaces=names, workers=workers, return_state=True)
        errors = watching.outcome(state)
    return [errors[name] for name in names]


def _result(space: Space, error: str | None) -> SpaceResult:
    try:
        space.refresh()
        with Snapshot(space) as snapshot:
            last = last_cycle(snapshot)
    except Exception:  # the run's own error names the damage
        last = None
    if last is None or (error and last.status != "failed"):
        return SpaceResult(space=space.name, status="failed", error=error)
    return SpaceResult(space=space.name, status=last.status, cycle=last.id, pending=last.pending, error=last.error)


def status_all(session: Session, *, match: str | Sequence[str] | None = None) -> AllStatus:
    """The health of every space, or of those whose names `match`. One that cannot be read is listed as failing."""
    from slowwave.operations.fleet import matching

    session.require_owner("Seeing every space")
    home = session.space.home
    return AllStatus(spaces=[_status(replace(session, space=Space.at(home, name))) for name in matching(home, match)])


def _status(session: Session) -> SpaceStatus:
    session.progress(f"Looking at {session.space.name}")
    try:
        found = status(session)
    except Exception as error:
        cause = str(error) if isinstance(error, SlowwaveError) else f"It cannot be read: {error}"
        return SpaceStatus(space=session.space.name, timezone="UTC", healthy=False, problems=[cause])
    return SpaceStatus(
        space=found.space,
        timezone=session.policy.timezone,
        healthy=found.healthy,
        paused=found.paused,
        last_cycle=found.last_cycle.started_at if found.last_cycle else None,
        backlog=found.health.backlog,
        quarantined=found.health.quarantined,
        problems=found.problems,
    )
