"""What a person reads after a cycle."""

from datetime import datetime

from pydantic import Field

from slowwave.knowledge.beliefs import Conflict, conflicts
from slowwave.model.kinds import traits
from slowwave.model.report import Dated, Record, Report, counted, one_line, section
from slowwave.promises.commitments import Commitment, open_commitments
from slowwave.readers.intake import IngestReport
from slowwave.review.agenda import agenda
from slowwave.tasks.history import CycleRecord, StageRecord
from slowwave.tasks.news import NAMED, headline, learned_in
from slowwave.warehouse.snapshot import Snapshot


class Learned(Record):
    kind: str
    count: int
    examples: list[str]

    def lines(self) -> list[str]:
        total = counted(self.count, traits(self.kind).label, traits(self.kind).labels)
        names = ", ".join([*self.examples, "…"] if self.count > len(self.examples) else self.examples)
        shown = [names] if self.kind in NAMED else self.examples[:2]
        return [f"{'' if place else total:<23} {one_line(text, 74)}" for place, text in enumerate(shown)]


class SleepReport(Dated, Report):
    space: str
    cycle: str
    clock: datetime
    status: str
    error: str | None
    dry_run: bool
    repeated: bool
    flow_run: str | None
    stages: list[StageRecord]
    pending: int
    ingested: IngestReport | None
    learned: list[Learned]
    conflicts: list[Conflict]
    overdue: list[Commitment]
    repaired: list[str] = []
    awaiting_review: int = 0
    options: str = Field("", exclude=True)  # for the commands that it prints

    @property
    def exit_code(self) -> int:
        return 1 if self.status == "failed" else self.ingested.exit_code if self.ingested else 0

    def __str__(self) -> str:
        lines = [str(self.ingested), ""] if self.ingested else []
        lines.append(self._headline())
        lines += section(
            "Would learn" if self.dry_run else "Learned", [line for n in self.learned for line in n.lines()]
        )
        lines += section("In conflict", list(map(str, self.conflicts)), most=5)
        lines += section("Overdue", list(map(str, self.overdue)), most=5)
        lines += section("Needs attention", self._attention())
        return "\n".join(lines + ([] if self.dry_run or self.error else section("Try next", self._next())))

    def _headline(self) -> str:
        name = f'{self.cycle} of space "{self.space}"'
        if self.error:
            return f"{name} failed in {self.error}\nWhat it committed is intact. Run the same command to go on."
        if self.dry_run:
            return f"Dry run of {name}: nothing was stored."
        if self.repeated:
            return f"Nothing is new since {name}, which had the same clock."
        return f"Completed {name}, as of {self.minute(self.clock)}."

    def _attention(self) -> list[str]:
        notes = [f"Found a damaged file, and {mended}." for mended in self.repaired]
        if self.awaiting_review and not self.dry_run:
            waiting = counted(self.awaiting_review, "entry awaits", "entries await")
            notes.append(f"{waiting} your review: slowwave review{self.options}")
        notes += [f"{stage.name}: {warning}" for stage in self.stages for warning in stage.warnings]
        notes += [f"{stage.name} left work for the next cycle." for stage in self.stages if stage.unfinished]
        if refused := sum(stage.figures.get("refused", 0) for stage in self.stages):
            notes.append(f"The gate refused {counted(refused, 'row')}: slowwave sql 'from quarantine'{self.options}")
        if self.pending and not self.error:
            notes.append(f"{counted(self.pending, 'event')} pending: dated after the clock, or past a budget.")
        return notes

    def _next(self) -> list[str]:
        commands = ["ui", "wake", 'recall "a question"']
        if digest := next((news for news in self.learned if news.kind == "digest"), None):
            commands.append(f"sql \"select text from digests where period = '{digest.examples[0]}'\"")
        return [f"slowwave {command}{self.options}" for command in commands]


def report_on(
    snapshot: Snapshot, cycle: CycleRecord, ingested: IngestReport | None, repeated: bool = False, dry_run: bool = False
) -> SleepReport:
    return SleepReport(
        space=snapshot.space.name,
        awaiting_review=len(agenda(snapshot)),
        options=snapshot.space.options(),
        cycle=cycle.id,
        clock=cycle.started_at,
        status=cycle.status,
        error=cycle.error,
        dry_run=dry_run,
        repeated=repeated,
        flow_run=cycle.flow_run,
        stages=cycle.stages,
        pending=cycle.pending,
        ingested=ingested,
        learned=[] if repeated or cycle.error else _learned(snapshot, cycle),
        conflicts=conflicts(snapshot),
        overdue=[promise for promise in open_commitments(snapshot) if promise.overdue],
    )


def _learned(snapshot: Snapshot, cycle: CycleRecord) -> list[Learned]:
    return [
        Learned(kind=kind, count=total, examples=[headline(item) for item in newest[:3]])
        for kind, (total, newest) in learned_in(snapshot, cycle).items()
    ]
