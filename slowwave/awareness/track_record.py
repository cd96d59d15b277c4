"""For each project: what the agent is reliable at, where it keeps failing, and what it was corrected on."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence, Set
from datetime import date

from slowwave.awareness.hurts import linters_rule
from slowwave.knowledge.archive import tombstoned
from slowwave.knowledge.constraints import constraints_in_force
from slowwave.knowledge.projects import names_of
from slowwave.model.item import Item
from slowwave.model.kinds.playbook import Fix
from slowwave.model.report import Record, counted, one_line, section
from slowwave.playbook.entries import holding, latest
from slowwave.playbook.records import Session, sessions_by_project
from slowwave.playbook.troubles import Trouble
from slowwave.playbook.turns import events_of, typed
from slowwave.skills.trials.statistics import wilson
from slowwave.teachers.questions import key_terms
from slowwave.warehouse.snapshot import Snapshot

_Z = 1.96
_MOST = 5
_NO_CHECK = (None, "install", "format")  # that these work says nothing of the agent
_FEW_WORDS = 2
_TELLING = 5  # sessions, before a run of them says anything
_RELIABLE, _TROUBLED = 0.7, 0.35  # what the interval of successes, or of failures, must lie above


class Reliability(Record):
    """Sessions are counted, not calls: the calls of one session are no independent tries."""

    command: str
    sessions: int
    clean: int  # those in which it never failed
    low: float
    high: float
    example: str
    errors: dict[str, int] = {}  # those that it met most, each with its sessions

    def __str__(self) -> str:
        tally = f"never failed in {self.clean} of the {counted(self.sessions, 'session')} that ran it"
        return f"`{self.command}` {tally} (95% interval {self.low:.0%} to {self.high:.0%}) [#{self.example}]"

    def as_trouble(self) -> str:
        tally = f"failed at least once in {self.sessions - self.clean} of {counted(self.sessions, 'session')}"
        errors = ", ".join(f'"{one_line(error, 90)}" in {count}' for error, count in self.errors.items())
        interval = f"95% interval {1 - self.high:.0%} to {1 - self.low:.0%}"
        return f"`{self.command}` {tally} ({interval}).{errors and f' Most often: {errors}'} [#{self.example}]"


class Setback(Record):
    """A recurring failure. Each pair is the sessions that met it, and those that could have."""

    fix: str
    command: str
    error: str
    before: tuple[int, int]  # until its fix was learned
    since: tuple[int, int]
    others: list[str] = []  # more commands that met it
    endpoint: str = ""  # what they asked a service for
    remedy: str = ""
    last_day: date | None = None
    clear_since: int = 0  # the sessions after that day's which could have met it

    def __str__(self) -> str:
        commands = ", ".join(f"`{name}`" for name in (f"{self.command} {self.endpoint}".strip(), *self.others))
        error = f' with {"errors like " if self.others else ""}"{one_line(self.error, 120)}"' if self.error else ""
        before = f"{self.before[0]} of {counted(self.before[1], 'session')}"
        since = f", and in {self.since[0]} of {self.since[1]} since its fix was learned" if self.since[1] else ""
        clear = f", and not in the {counted(self.clear_since, 'session')} after" if self.clear_since >= _TELLING else ""
        last = f"; last on {self.last_day}{clear}" if self.last_day else ""
        return f"{commands} failed{error} in {before}{since}{last}. {one_line(self.remedy, 240)} [#{self.fix}]"


class Correction(Record):
    id: str
    text: str
    after: str = ""  # the request that it followed

    def __str__(self) -> str:
        after = f' (said after "{self.after}")' if self.after else ""
        return f"{one_line(self.text, 160)}{after} [#{self.id}]"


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
            *section("Often needs more than one try", [each.as_trouble() for each in self.unreliable]),
            *section("Keeps meeting", list(map(str, self.setbacks))),
            *section("Corrected on", list(map(str, self.corrections))),
        ]


def track_records(snapshot: Snapshot) -> Iterator[TrackRecord]:
    limits = snapshot.policy.awareness
    for project, sessions in sorted(sessions_by_project(snapshot).items(), key=lambda each: -len(each[1])):
        names, recurs = names_of(snapshot, project), min(limits.recurring_after, len(sessions))
        fixes = sorted(holding(snapshot, latest(snapshot, "fix", names)), key=lambda fix: -Fix.of(fix).sessions)
        setbacks = [_setback(snapshot, fix, sessions) for fix in fixes[:_MOST] if Fix.of(fix).sessions >= recurs]
        told = {signature for fix in fixes[:_MOST] for signature in Fix.of(fix).signatures}
        rates = [each for each in _rates(sessions, recurs, told) if each.sessions >= limits.trait_after]
        rules = [rule for rule in constraints_in_force(snapshot, names) if rule.context]
        record = TrackRecord(
            project=project,
            sessions=len(sessions),
            reliable=[each for each in rates if each.low > _RELIABLE][:_MOST],
            unreliable=[each for each in rates if _is_troubled(each, setbacks)][:_MOST],
            setbacks=setbacks,
            corrections=[_correction(snapshot, rule) for rule in rules[:_MOST]],
        )
        if project and (record.reliable or record.unreliable or record.setbacks or record.corrections):
            yield record


def _is_troubled(rate: Reliability, setbacks: Sequence[Setback]) -> bool:
    """Not if a few sessions each met something else, nor if its known failures account for most and say more."""
    failures = rate.sessions - rate.clean
    known = sum(each.before[0] + each.since[0] for each in setbacks if each.command == rate.command)
    return 1 - rate.high > _TROUBLED and 2 * known <= failures and (bool(rate.errors) or failures > 2 * _TELLING)


def _rates(sessions: Sequence[Session], recurs: int, told: Set[str]) -> Iterator[Reliability]:
    """Of the commands that test, check or build, the commonest first.

    When a script fails, only the command that is blamed for it counts as having failed.
    """
    checks = {run.name for session in sessions for run in session.runs if run.purpose not in _NO_CHECK}
    worked, stumbled = defaultdict[str, dict[str, str]](dict), defaultdict[str, dict[str, list[Trouble]]](dict)
    for session in sessions:
        for run in (run for run in session.runs if run.worked):
            worked[run.name][session.record] = run.call or session.record
        for trouble in session.troubles:
            stumbled[trouble.name].setdefault(session.record, []).append(trouble)
    ran = {name: len(worked[name].keys() | stumbled[name].keys()) for name in sorted(checks)}
    for name, count in sorted(((name, count) for name, count in ran.items() if count), key=lambda each: -each[1]):
        down, up = wilson(clean := count - len(stumbled[name]), count, _Z)
        low, troubles = clean / count - down, list(stumbled[name].values())
        example = troubles[-1][-1].call if troubles and low <= _RELIABLE else [*worked[name].values()][-1]
        yield Reliability(
            command=name,
            sessions=count,
            clean=clean,
            low=low,
            high=clean / count + up,
            example=example,
            errors=_commonest(troubles, recurs, told),
        )


def _commonest(by_session: Sequence[Sequence[Trouble]], least: int, told: Set[str]) -> dict[str, int]:
    """The errors met in most sessions, but for those that are `told` of elsewhere."""
    counts = Counter(
        error
        for troubles in by_session
        for error in sorted(
            {linters_rule(each) or each.error for each in troubles if each.error and not each.is_among(told)}
        )
    )
    return {error: count for error, count in counts.most_common(3) if count >= least}


def _correction(snapshot: Snapshot, rule: Item) -> Correction:
    """A rule of few words may not say what it is about, so it comes with the request that it followed."""
    said = next(iter(snapshot.fetch(rule.sources).values()), None)
    if not said or not said.conversation or len(key_terms(rule.text)) > _FEW_WORDS:
        return Correction(id=rule.id, text=rule.text)
    earlier = [each for each in events_of(snapshot, said.conversation) if each.seq < said.seq]  # the latest first
    before = [each for each in earlier if each.origin == "person"][:1]
    before = [each for each in before if not tombstoned(snapshot, [each.id])]
    return Correction(id=rule.id, text=rule.text, after=one_line(typed(before[0].text), 100) if before else "")


def _setback(snapshot: Snapshot, item: Item, sessions: Sequence[Session]) -> Setback:
    fix = Fix.of(item)
    met = {
        session.record: [e for e in session.troubles if e.is_among(fix.signatures) and e.endpoint == fix.endpoint]
        for session in sessions
    }
    names = Counter(each.name for troubles in met.values() for each in troubles)
    command, *others = [name for name, _ in names.most_common()] or fix.names
    # A session's record lists its commands, but no other tools.
    running = {session.record for session in sessions if any(run.name in fix.names for run in session.runs)}
    exposed = [session for session in sessions if not running or session.record in running or met[session.record]]
    # When it could first have been offered, which for imported history is after all of it.
    learned = min(version.received_at for version in snapshot.of_kind("fix", key=item.key))
    before = [bool(met[session.record]) for session in exposed if session.at <= learned]
    since = [bool(met[session.record]) for session in exposed if session.at > learned]
    last = max((session.at for session in exposed if met[session.record]), default=None)
    return Setback(
        fix=item.id,
        command=command,
        others=[name for name in others if not command.startswith(f"{name} ")],
        endpoint=re.sub(r"\b0\b", "ID", fix.endpoint),
        error=fix.error,
        before=(sum(before), len(before)),
        since=(sum(since), len(since)),
        remedy=fix.remedy,
        last_day=last.astimezone(snapshot.policy.zone).date() if last else None,
        clear_since=sum(session.at > last for session in exposed) if last else 0,
    )
