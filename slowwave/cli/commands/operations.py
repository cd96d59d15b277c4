from pathlib import Path
from typing import Annotated

import typer

from slowwave.cli.command import Dask, Direct, command, group, session_of
from slowwave.cli.policy_changes import PolicyChanges, parse_changes
from slowwave.memory import Memory
from slowwave.model.report import Report

schedule = group("schedule", "Sleep", "Run cycles from a systemd timer or a launchd job.")


@command("Sleep", example="serve --port 4200")
def serve(memory: Memory, port: Annotated[int, typer.Option(min=0, max=65535)] = 4200, dask: Dask = None) -> None:
    """Run Prefect's server and UI, the schedule and the triggers, until stopped."""
    from slowwave.flows import service

    session = session_of(memory)
    session.require_owner("Serving")
    settings = session.settings.schedule

    def ready(address: str) -> None:
        print(
            f"Prefect's UI is at {address}\nA cycle runs every {settings.every}, and on triggers. Stop with Ctrl-C.",
            flush=True,
        )

    service.serve(session.space.home, settings, port, dask, ready)


@command("Sleep", under=schedule, example="schedule install --every 12h")
def install(
    memory: Memory,
    every: Annotated[str | None, typer.Option(help="Hours that divide a day. Default: schedule.every, 12h.")] = None,
    direct: Direct = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Print the files, and install nothing.")] = False,
) -> Report:
    """Run a cycle on every space of this home, on a timer."""
    return memory.install_schedule(every=every, direct=direct, dry_run=dry_run)


@command("Sleep", under=schedule)
def remove(memory: Memory) -> Report:
    """Remove this home's timer."""
    return memory.remove_schedule()


@command("Sleep", example="backfill --from 2026-01-05 --to 2026-06-01 --every 7d --into replay")
def backfill(
    memory: Memory,
    start: Annotated[str, typer.Option("--from", metavar="TIME", help="The first cycle's clock.")],
    end: Annotated[str, typer.Option("--to", metavar="TIME", help="The latest clock.")],
    every: Annotated[str, typer.Option(help="The step, such as 12h or 7d.")] = "1d",
    into: Annotated[str | None, typer.Option(metavar="SPACE", help="Replay the evidence into this new space.")] = None,
    changes: PolicyChanges = None,
    teacher: Annotated[str | None, typer.Option(help="The teacher that consolidates.")] = None,
    direct: Direct = False,
) -> Report:
    """Run the cycles that would have run over a span of history."""
    return memory.backfill(start, end, every, into=into, policy=parse_changes(changes), teacher=teacher, direct=direct)


@command("Inspect", example="diff cycle-3 cycle-7")
def diff(
    memory: Memory,
    left: Annotated[str, typer.Argument(help="SPACE, cycle-N or SPACE:cycle-N.")],
    right: Annotated[str | None, typer.Argument(help="The same. Default: this space now.")] = None,
) -> Report:
    """Compare what two spaces or two cycles conclude."""
    return memory.diff(left, right)


@command("Operate", example="doctor")
def doctor(memory: Memory) -> Report:
    """Check the set-up: the home, settings, Prefect, schedule, agents and extras."""
    from slowwave.cli.doctor import diagnose

    return diagnose(session_of(memory))


@command("Operate", example="verify --repair")
def verify(
    memory: Memory,
    repair: Annotated[bool, typer.Option("--repair", help="First mend what has a second copy.")] = False,
    secrets: Annotated[bool, typer.Option("--secrets", help="Also list stored events that hold a credential.")] = False,
    erase: Annotated[bool, typer.Option("--erase", help="With --secrets: erase those events for good.")] = False,
) -> Report:
    """Check files, digests and references."""
    return memory.verify(repair=repair, secrets=secrets, erase=erase)


@command("Operate", example="backup ~/backups/monday --all")
def backup(
    memory: Memory, folder: Path, all_spaces: Annotated[bool, typer.Option("--all", help="Every space.")] = False
) -> Report:
    """Write a consistent copy into a new folder, while everything runs."""
    return memory.backup(folder, all_spaces=all_spaces)


@command("Operate", example="restore ~/backups/monday --into recovered")
def restore(
    memory: Memory,
    folder: Path,
    into: Annotated[str | None, typer.Option(metavar="SPACE", help="Restore one space under this name.")] = None,
    replace: Annotated[bool, typer.Option("--replace", help="Move a space that exists aside first.")] = False,
) -> Report:
    """Restore the spaces of a backup."""
    return memory.restore(folder, into=into, replace=replace)
