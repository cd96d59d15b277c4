"""`backfill` and `diff`."""

from collections.abc import Mapping
from dataclasses import replace
from datetime import datetime, timedelta
from typing import Any

from pydantic import Field

from slowwave.model.errors import BadInputError, NotFoundError
from slowwave.model.report import Report, counted, one_line, section
from slowwave.model.times import parse_span
from slowwave.operations.differences import Difference, differences, policy_changes
from slowwave.session import Session
from slowwave.warehouse.backlog import CONSOLIDATED
from slowwave.warehouse.snapshot import Snapshot
from slowwave.warehouse.space import Space


class BackfillReport(Report):
    space: str
    status: str
    cycles: int
    ran: int
    error: str | None
    paused: bool = False
    pending: int = 0  # events dated after the last cycle
    options: str = Field("", exclude=True)  # for the command that it prints

    @property
    def exit_code(self) -> int:
        return 1 if self.error else 0

    def __str__(self) -> str:
        if self.error:
            return f"Stopped after {counted(self.ran, 'cycle')}, in {self.error}\nRun the same command to go on."
        earlier = f" ({self.cycles - self.ran:,} had run before)" if self.ran < self.cycles else ""
        done = f'Backfilled {counted(self.cycles, "cycle")} in space "{self.space}"{earlier}.'
        if self.pending:
            done += f" {counted(self.pending, 'event')} came after the last cycle, and await the next."
        release = f"slowwave policy --set enabled.cycles=true{self.options}"
        return f"{done}\nSchedules and triggers leave it alone until you run: {release}" if self.paused else done


class Diff(Report):
    left: str
    right: str
    differences: list[Difference]
    policy: list[Difference] = []  # the settings that differ, which may be their cause

    def __str__(self) -> str:
        lines = [f"From {self.left} to {self.right}: {counted(len(self.differences), 'difference')}."]
        lines += section("Policy", list(map(_line, self.policy)), most=25)
        for topic in dict.fromkeys(found.topic for found in self.differences):
            lines += section(topic.capitalize(), [_line(d) for d in self.differences if d.topic == topic], most=25)
        return "\n".join(lines)


def _line(found: Difference) -> str:
    if found.left is None or found.right is None:
        sign = "+" if found.left is None else "-"
        if found.topic == "lines of summaries":
            return f"{sign} {one_line(found.name, 200)}"
        return f"{sign} {one_line(found.name, 80)}: {one_line(found.left or found.right or '', 40)}"
    return f"~ {one_line(found.name, 60)}: {one_line(found.left, 40)} → {one_line(found.right, 40)}"


def backfill(
    session: Session,
    start: datetime | str,
    end: datetime | str,
    every: timedelta | str = "1d",
    *,
    into: str | None = None,
    policy: Mapping[str, Any] | None = None,
    teacher: str | None = None,
    direct: bool = False,
) -> BackfillReport:
    """Runs the cycles that would have run, in order, each seeing only events up to its clock.

    `into` replays the evidence into a new space, with `policy` changed as `Memory.policy` would change it. `teacher`
    names the one that consolidates.
    """
    from slowwave.operations.backfill import clocks, run_backfill, still_to_run
    from slowwave.tasks.runner import Runner

    session.require("read" if into else "maintain")
    step = parse_span(every)
    wanted = clocks(session.time(start), session.time(end), step)
    if not session.space.exists():
        raise NotFoundError(f'Space "{session.space.name}" is empty. Take in its history first: slowwave ingest PATH')
    if teacher and teacher not in session.settings.teachers:
        raise BadInputError(f'slowwave.toml has no teacher named "{teacher}".')
    if policy and not into:
        raise BadInputError("A changed policy needs --into. To change this space's own, use: slowwave policy --set")
    space = _replay(session, into, policy or {}) if into else session.space
    still_to_run(space, wanted)
    if direct:
        done = run_backfill(space, wanted, Runner(space, backfill=True, teacher=teacher).run, session.progress)
    else:
        from slowwave.flows.backfill import backfill_history
        from slowwave.flows.host import hosted
        from slowwave.flows.watcher import watched

        with hosted(space.home, session.progress), watched(session.progress) as watching:
            span = (wanted[0], wanted[-1], f"{step.total_seconds():.0f}s" if isinstance(every, timedelta) else every)
            state = backfill_history(*span, space.name, None, teacher, str(space.home), return_state=True)
            done = watching.outcome(state)
    status = "failed" if done.error else "completed"
    return BackfillReport(
        space=space.name,
        status=status,
        cycles=done.cycles,
        ran=done.ran,
        error=done.error,
        options=space.options(),
        pending=Snapshot(space).count_pending(CONSOLIDATED),
        paused=not Snapshot(space).policy.enabled.cycles,
    )


def _replay(session: Session, into: str, changes: Mapping[str, Any]) -> Space:
    from slowwave.operations.backfill import begin_replay

    target = replace(session, space=Space.at(session.space.home, into))
    begin_replay(session.space, target.space, changes, target.require("manage_policy"), session.progress)
    return target.space


def diff(session: Session, left: str, right: str | None = None) -> Diff:
    """What differs between two spaces or cycles, each written SPACE, cycle-N or SPACE:cycle-N.

    With one, it is compared with this space now.
    """
    right = right or session.space.name
    with _named(session, left).read() as before, _named(session, right).read() as after:
        return Diff(
            left=left, right=right, differences=differences(before, after), policy=policy_changes(before, after)
        )


def _named(session: Session, name: str) -> Session:
    space, _, cycle = (session.space.name, "", name) if name.startswith("cycle-") else name.partition(":")
    found = replace(session, space=Space.at(session.space.home, space), as_of=cycle or None)
    if not found.space.exists():
        raise NotFoundError(f'There is no space "{space}". Name each side as SPACE, cycle-N or SPACE:cycle-N.')
    return found
