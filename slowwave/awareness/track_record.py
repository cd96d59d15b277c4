"""For each project: what the agent is reliable at, where it keeps failing, and what it was corrected on."""

from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import datetime

from slowwave.knowledge.constraints import constraints_in_force
from slowwave.knowledge.projects import names_of
from slowwave.model.item import Item
from slowwave.model.kinds.playbook import Fix
from slowwave.model.report import Record, counted, one_line, section
from slowwave.playbook.entries import holding, latest
from slowwave.playbook.records import Session, sessions_by_project
from slowwave.skills.trials.statistics import wilson
from slowwave.warehouse.snapshot import Snapshot

_Z = 1.96
_MOST = 5
_RELIABLE, _TROUBLED = 0.7, 0.2  # what the interval of successes, or of failures, must lie above


class Reliability(Record):
    """Sessions are counted, not calls: the calls of one session are no independent tries."""

    command: str
    sessions: int
    clean: int  # those in which it never failed
    low: float
    high: float
    example: str

    def __str__(self) -> str:
        tally = f"worked every time in {self.clean} of {counted(self.sessions, 'session')}"
        return f"`{self.command}` {tally} (95% interval {self.low:.0%} to {self.high:.0%}) [#{self.example}]"


class Setback(Record):
    """A recurring failure. Each pair is the sessions that met it, and those that ran its command."""

    fix: str
    command: str
    error: str
    before: tuple[int, int]  # until its fix was learned
    since: tuple[int, int]

    def __str__(self) -> str:
        error = f' with "{one_line(self.error, 90)}"' if self.error else ""
        since = f", and in {self.since[0]} of {self.since[1]} since its fix was learned" if self.since[1] else ""
        before = f"{self.before[0]} of {counted(self.before[1], 'session')}"
        return f"`{self.command}` failed{error} in {before}{since} [#{self.fix}]"


class Correction(Record):
    id: str
    text: str


class TrackRecord(Record):
    project: str
    sessions: int
    reliable: list[Reliability]
    unreliable: list[Reliability]
    setbacks: list[Setback]
    corrections: list[Correction]

    def lines(self) -> list[str]:
        return [
            *("", f"{self.project}, {counted(self.sessions, 'session')}"),
            *section("Reliable at", list(map(str, self.reliable))),
            *section("Often needs more than one try", list(map(str, self.unreliable))),
            *section("Keeps meeting", list(map(str, self.setbacks))),
            *section("Corrected on", [f"{one_line(each.text, 160)} [#{each.id}]" for each in self.corrections]),
        ]


def track_records(snapshot: Snapshot) -> Iterator[TrackRecord]:
    for project, sessions in sorted(sessions_by_project(snapshot).items(), key=lambda each: -len(each[1])):
        names = names_of(snapshot, project)
        rates = [each for each in _rates(sessions) if each.sessions >= snapshot.policy.awareness.trait_after]
        fixes = sorted(holding(snapshot, latest(snapshot, "fix", names)), key=lambda fix: -Fix.of(fix).sessions)
        rules = [rule for rule in constraints_in_force(snapshot, names) if rule.context]
        record = TrackRecord(
            project=project,
            sessions=len(sessions),
            reliable=[each for each in rates if each.low > _RELIABLE][:_MOST],
            unreliable=[each for each in rates if 1 - each.high > _TROUBLED][:_MOST],
            setbacks=[_setback(fix, _learned_at(snapshot, fix), sessions) for fix in fixes[:_MOST]],
            corrections=[Correction(id=rule.id, text=rule.text) for rule in rules[:_MOST]],
        )
        if project and (record.reliable or record.unreliable or record.setbacks or record.corrections):
            yield record


def _rates(sessions: Sequence[Session]) -> Iterator[Reliability]:
    """Of the commands that test, check or build, the commonest first."""
    ran, stumbled, examples = Counter[str](), Counter[str](), dict[str, str]()
    for session in sessions:
        runs = [run for run in session.runs if run.purpose]
        ran.update({run.name for run in runs})
        stumbled.update({run.name for run in runs if run.failed})
        examples |= {run.name: run.call or session.record for run in runs}
    for name, count in sorted(ran.items(), key=lambda each: (-each[1], each[0])):
        down, up = wilson(clean := count - stumbled[name], count, _Z)
        low, high = clean / count - down, clean / count + up
        yield Reliability(command=name, sessions=count, clean=clean, low=low, high=high, example=examples[name])


def _learned_at(snapshot: Snapshot, fix: Item) -> datetime:
    """When it could first have been offered, which for imported history is after all of it."""
    return min(version.received_at for version in snapshot.of_kind("fix", key=fix.key))


def _setback(item: Item, learned: datetime, sessions: Sequence[Session]) -> Setback:
    fix = Fix.of(item)
    names = Counter(each.name for session in sessions for each in session.troubles if each.is_among(fix.signatures))
    name = max(names, key=names.__getitem__, default=fix.names[0])

    in_the_shell = any(run.name == name for session in sessions for run in session.runs)

    def tally(some: Sequence[Session]) -> tuple[int, int]:
        met = [
            any(
                each.name == name and each.is_among(fix.signatures) and each.endpoint == fix.endpoint
                for each in s.troubles
            )
            for s in some
        ]
        if not in_the_shell:  # a session's record lists no other tools
            return sum(met), len(some)
        return sum(met), sum(hit or any(run.name == name for run in s.runs) for hit, s in zip(met, some, strict=True))

    before, since = [s for s in sessions if s.at <= learned], [s for s in sessions if s.at > learned]
    return Setback(fix=item.id, command=name, error=fix.error, before=tally(before), since=tally(since))
