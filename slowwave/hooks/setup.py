"""`setup`: from nothing to the first briefing."""

import shutil
from pathlib import Path
from typing import NamedTuple

from slowwave.api.cycles import sleep
from slowwave.api.intake import add_source
from slowwave.api.retrieval import wake
from slowwave.api.schedules import install_schedule
from slowwave.hooks.clients import CLIENTS, existing_histories
from slowwave.hooks.connections import connect
from slowwave.hooks.hosts import HOSTS, PROGRAMS, edits_for
from slowwave.hooks.teaching import connect_teacher
from slowwave.model.errors import SlowwaveError
from slowwave.model.report import Report, counted
from slowwave.session import Session


class Plan(NamedTuple):
    hosts: list[str]
    histories: list[Path]
    schedule: bool
    steps: list[str]
    could_teach: str | None = None  # a host to offer as the teacher

    def __str__(self) -> str:
        return "\n".join(["Setting up will:", *(f"  {number}. {step}" for number, step in enumerate(self.steps, 1))])


class SetUp(Report):
    done: list[str]
    failed: list[str]
    briefing: str

    @property
    def exit_code(self) -> int:
        return 1 if self.failed else 0

    def __str__(self) -> str:
        lines = [*self.done, *(f"Not done: {failure}" for failure in self.failed)]
        return "\n".join([*lines, "", self.briefing]).strip()


def plan(session: Session, schedule: bool) -> Plan:
    session.require_owner("Setting up")
    hosts = [c.name for c in CLIENTS if c.name in HOSTS and (c.folder.is_dir() or shutil.which(PROGRAMS[c.name]))]
    histories = existing_histories()
    if not hosts and not histories:
        looked = ", ".join(str(client.folder) for client in CLIENTS)
        raise SlowwaveError(f"No coding agent was found in {looked}. To start from files: slowwave sleep PATH")
    steps = []
    for host in hosts:
        files = [str(edit.path) for edit in edits_for(host, session.space) if edit.add("")]
        steps.append(f"Connect {host}, by editing {', '.join(files)}.")
    steps += [f"Read {path}, now and at each cycle." for path in histories]
    if schedule:
        steps.append(f"Install a timer that runs a cycle every {session.settings.schedule.every}.")
    steps.append(f"Run the first cycle, and keep the memory in {session.space.folder}.")
    installed = (host for host in hosts if shutil.which(PROGRAMS[host]))
    return Plan(
        hosts, histories, schedule, steps, None if session.settings.consolidate.teacher else next(installed, None)
    )


def carry_out(session: Session, plan: Plan, teacher: str | None = None) -> SetUp:
    """A step that fails is reported, and the others still run."""
    done, failed = [], []
    for host in plan.hosts:
        try:
            done.append(connect(session, host, write=True).note)
        except SlowwaveError as error:
            failed.append(str(error))
    for path in plan.histories:
        try:
            read = add_source(session, path)
            refused = f" To see what was rejected: slowwave ingest --reread {path}" if read.rejected else ""
            done.append(f"Read {counted(read.added, 'event')} from {path}.{refused}")
        except SlowwaveError as error:
            failed.append(str(error))
    if (cycle := sleep(session, direct=True)).status == "failed":
        failed.append(str(cycle))
    else:
        done.append("Ran the first cycle.")
    # After the first cycle, which should be quick, and before the timer, which keeps the teacher's variables.
    if teacher:
        done.append(connect_teacher(session, teacher).note)
    elif plan.could_teach:
        done.append(f"To have its model read your conversations too: slowwave connect {plan.could_teach} --teacher")
    if plan.schedule:
        try:
            done.append(install_schedule(session, direct=True).note)
        except SlowwaveError as error:
            failed.append(str(error))
    return SetUp(done=done, failed=failed, briefing=wake(session).text)
