"""The teachers, how each has done, and whether it answers now."""

from slowwave.model.report import Record, Report, section, table
from slowwave.session import Session
from slowwave.teachers.record import daily_budget
from slowwave.teachers.registry import open_teacher
from slowwave.teachers.tool import TeacherError


class RosterEntry(Record):
    name: str
    kind: str | None = None  # None if it is not in the settings: it was given in code, or has been removed
    role: str | None = None
    trust: float = 0.5
    by_topic: dict[str, float] = {}
    calls: int = 0
    failures: int = 0
    assessed: int = 0
    tokens: int = 0
    cost: float = 0
    seconds: float | None = None
    problem: str | None = None  # found by a check

    @property
    def row(self) -> tuple[object, ...]:
        trust = f"{self.trust:.2f}" if self.assessed else "unscored"
        topics = ", ".join(f"{topic} {trust:.2f}" for topic, trust in self.by_topic.items())
        return self.name, self.kind, trust, self.calls, self.failures, f"{self.tokens:,}", f"{self.cost:.4g}", topics


class Teachers(Report):
    teachers: list[RosterEntry]
    calls_left: int
    tokens_left: int
    settings: str
    checked: list[str] = []
    notes: list[str] = []

    @property
    def exit_code(self) -> int:
        return int(any(teacher.problem for teacher in self.teachers))

    def __str__(self) -> str:
        if not self.teachers:
            example = ["[teachers.local]", 'base_url = "http://127.0.0.1:8080/v1"', 'model = "any"']
            return "\n".join(section(f"There is no teacher. To add one, put this in {self.settings}:", example)).strip()
        rows = [teacher.row for teacher in self.teachers]
        checks = [f"{t.name}: {t.problem or 'answers'}" for t in self.teachers if t.name in self.checked]
        left = f"Left for questions in these 24 hours: {self.calls_left:,} calls, {self.tokens_left:,} tokens."
        header = ["name", "kind", "trust", "calls", "failures", "tokens", "cost", "by topic"]
        return "\n".join([table(header, rows), *section("Checked", checks), "", *self.notes, left])


def roster(session: Session, check: bool) -> Teachers:
    settings = session.settings.teachers
    # A speech teacher would need a recording.
    checked = [name for name, own in settings.items() if check and own.kind != "speech"]
    problems = {name: _problem(session, name) for name in checked}
    with session.read() as snapshot:
        found = {row["name"]: RosterEntry(**row) for row in snapshot.sql("FROM teachers")}
        for row in snapshot.sql("FROM teacher_trust ORDER BY trust DESC"):
            found.setdefault(row["teacher"], RosterEntry(name=row["teacher"])).by_topic[row["topic"]] = row["trust"]
        left = daily_budget(snapshot)
    for name, own in settings.items():
        entry = found.setdefault(name, RosterEntry(name=name))
        entry.kind, entry.role, entry.problem = own.kind, own.role, problems.get(name)
    return Teachers(
        teachers=sorted(found.values(), key=lambda teacher: (-teacher.trust, teacher.name)),
        calls_left=max(0, left.calls),
        tokens_left=max(0, left.tokens),
        settings=str(session.space.home / "slowwave.toml"),
        checked=checked,
    )


def _problem(session: Session, name: str) -> str | None:
    teacher = open_teacher(session.space, session.settings, name)
    teacher.caller, teacher.purpose = session.require("maintain"), "check"
    if not session.policy.enabled.teachers:
        return "The policy switches teachers off."
    session.progress(f"Checking {name}")
    try:
        if teacher.kind == "embedding":
            teacher.embed(["ready"])
        else:
            teacher.ask("Reply with the word ready.", use_cache=False)
    except TeacherError as error:
        has_nothing = error.status == "empty" and teacher.kind in ("search", "documents", "python")
        return None if has_nothing else f"{error} {error.detail}".strip()
    return None
