"""A round over many spaces: which of them sleep, and running those without Prefect."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from datetime import datetime
from fnmatch import fnmatchcase
from pathlib import Path

from slowwave.model.errors import NotFoundError, SlowwaveError
from slowwave.model.times import now
from slowwave.operations.idleness import is_idle
from slowwave.readers.sources import take_in_sources
from slowwave.session import Progress, silent, with_home_policy
from slowwave.tasks.policies import apply_home_policy
from slowwave.warehouse.snapshot import Snapshot
from slowwave.warehouse.space import Space, space_names, storage_url


@dataclass
class Round:
    due: list[str] = field(default_factory=list)
    idle: list[str] = field(default_factory=list)
    paused: list[str] = field(default_factory=list)


def existing_home(home: Path) -> Path:
    """For a worker, which must not take a disk that is not mounted for a home with nothing to do."""
    if not (home / "spaces").is_dir() and not storage_url(home):
        raise NotFoundError(f"{home} holds no spaces. Is it mounted, and does SLOWWAVE_HOME name it on this worker?")
    return home


def existing_space(home: str | None, name: str) -> Space:
    space = Space.at(home, name)
    if not space.exists():
        raise NotFoundError(f'There is no space "{name}" in {space.storage or existing_home(space.home)}.')
    return space


def matching(home: Path, patterns: str | Sequence[str] | None) -> list[str]:
    names = space_names(home)
    patterns = [patterns] if isinstance(patterns, str) else patterns or ()
    for pattern in patterns:
        if not any(fnmatchcase(name, pattern) for name in names):
            raise NotFoundError(f'No space matches "{pattern}". List them with: slowwave status --all')
    return [name for name in names if not patterns or any(fnmatchcase(name, pattern) for pattern in patterns)]


def plan_round(home: Path, names: Sequence[str], if_needed: bool, clock: datetime | None) -> Round:
    planned = Round()
    for name in names:
        space = Space.at(home, name)
        try:
            if is_paused(space):
                planned.paused.append(name)
            elif if_needed and _stays_idle(space, clock):
                planned.idle.append(name)
            else:
                planned.due.append(name)
        except Exception:  # its own run then fails, and names the cause
            planned.due.append(name)
    return planned


def is_paused(space: Space) -> bool:
    space.refresh()
    return not with_home_policy(space, Snapshot(space).policy).enabled.cycles


def _stays_idle(space: Space, clock: datetime | None) -> bool:
    apply_home_policy(space)
    take_in_sources(space, silent)
    return is_idle(space, clock or now())


def sleep_directly(space: Space, clock: datetime | None, scope: str, progress: Progress = silent) -> str | None:
    """Returns the error, if any: one space's failure leaves the others alone."""
    from slowwave.operations.cycles import run_unattended
    from slowwave.tasks.runner import Runner

    try:
        runner = Runner(space, progress=lambda line: progress(f"{space.name}: {line}"), scope=scope)
        return run_unattended(runner, clock).error
    except Exception as error:
        return str(error) or repr(error)


def sleep_in_processes(
    spaces: Sequence[Space], clock: datetime | None, scope: str, workers: int, progress: Progress
) -> list[str | None]:
    from slowwave.operations.workers import Workers  # multiprocessing is slow to import

    def run(space: Space) -> str | None:
        progress(f"Sleeping on {space.name}")
        try:
            return processes.run(sleep_directly, space, clock, scope)
        except SlowwaveError as error:
            return str(error)

    with Workers(workers) as processes, ThreadPoolExecutor(workers) as threads:
        return list(threads.map(run, spaces))
