"""Runs a cycle: drains the inbox, runs each stage in bounded batches, and records the result."""

import logging
import time
from collections.abc import Callable
from contextlib import nullcontext, suppress
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import partial

import pyarrow as pa
from duckdb import DuckDBPyConnection

from slowwave.cycle import EVERY_EFFECT, Cycle, Step
from slowwave.expectations.gate import Stored
from slowwave.knowledge.steps import consolidate
from slowwave.model.access import CYCLE
from slowwave.model.collector import collecting_rarely
from slowwave.model.errors import SlowwaveError
from slowwave.model.times import now
from slowwave.recall.head_start import HeadStart, indexing_ahead
from slowwave.session import Progress, apply_step, read_settings, silent
from slowwave.tasks.attempts import attempted, cause_of
from slowwave.tasks.history import CycleRecord, StageRecord, check_clock, last_cycle
from slowwave.tasks.policies import apply_home_policy
from slowwave.tasks.stages import QUICK_STAGES, STAGES
from slowwave.warehouse import inbox
from slowwave.warehouse.backlog import CONSOLIDATED
from slowwave.warehouse.changes import Changes
from slowwave.warehouse.engine import open_database
from slowwave.warehouse.filters import Not, Range
from slowwave.warehouse.snapshot import Snapshot
from slowwave.warehouse.space import Space

log = logging.getLogger(__name__)

# Runs one stage's work: at once, or as a Prefect task.
Launch = Callable[[str, Callable[[], StageRecord]], StageRecord]


def directly(name: str, work: Callable[[], StageRecord]) -> StageRecord:
    return work()


@dataclass
class Runner:
    space: Space
    launch: Launch = directly
    progress: Progress = silent
    flow_run: str | None = None
    scope: str = "full"
    backfill: bool = False
    dry_run: bool = False
    teacher: str | None = None  # consolidates, in place of the one in the settings
    _failure: Exception | None = field(default=None, init=False)
    _database: DuckDBPyConnection = field(init=False)  # one for all the steps
    _head_start: HeadStart = field(init=False)
    _drained: StageRecord = field(init=False)  # what the gate said of the inbox; reported with the first stage

    @collecting_rarely()
    def run(self, at: datetime | None = None) -> CycleRecord:
        """Finishes an interrupted cycle, then runs one at the clock, unless that would repeat the last."""
        with attempted(self.space, self.progress), open_database(self.space) as self._database:
            clock = at or now()
            with Snapshot(self.space) as snapshot:
                last = last_cycle(snapshot)
                check_clock(last, clock, snapshot.policy.zone)
            if not self.space.inbox.exists():
                inbox.append(self.space, [], CYCLE)  # an empty space is a space all the same
            if not self.backfill:
                apply_home_policy(self.space)
            if last and (last.status == "running" or (last.status == "failed" and last.started_at == clock)):
                last = self._run(last.number, last.started_at, last.scope, drain=False)
            if last and last.started_at == clock and not self._adds_to(last):
                return last
            return self._run(last.number + 1 if last else 1, clock, self.scope)

    def _adds_to(self, last: CycleRecord) -> bool:
        """Whether another cycle with the same clock has anything to do."""
        if last.status == "failed":
            return False
        if last.unfinished or (last.scope, self.scope) == ("quick", "full"):
            return True
        # What a cycle itself puts in the inbox, such as its leases and teacher calls, is no new input.
        newer = Range(after=last.watermark)
        return Snapshot(self.space).exists(seq=newer, principal=Not(CYCLE.name), derived=False, any_time=True)

    def _run(self, number: int, clock: datetime, scope: str, drain: bool = True) -> CycleRecord:
        began, budget = time.monotonic(), Snapshot(self.space).policy.budget
        settings = read_settings(self.space)
        if self.teacher:
            taught = settings.consolidate.model_copy(update={"teacher": self.teacher})
            settings = settings.model_copy(update={"consolidate": taught})
        deadline = began + budget.seconds
        allowed = frozenset() if self.dry_run else EVERY_EFFECT
        cycle = Cycle(
            f"cycle-{number}", number, clock, settings, scope, deadline, self.backfill, allowed, self.progress
        )
        self._drained = StageRecord(name="assess")
        if drain:
            self._begin(cycle)
        stages: list[StageRecord] = []
        unindexed = self.dry_run or scope == "quick"
        with nullcontext(HeadStart()) if unindexed else indexing_ahead(self.space) as self._head_start:
            cycle = replace(cycle, indexed_ahead=self._head_start.wait)
            for name in STAGES:
                try:
                    stages.append(self.launch(name, partial(self._stage, name, cycle, tuple(stages), began)))
                except Exception as error:
                    return self._failed(cycle, name, stages, self._failure or error, began)
        with Snapshot(self.space) as snapshot:
            record = last_cycle(snapshot)
        assert record is not None
        return record

    def _begin(self, cycle: Cycle) -> None:
        """Copies the inbox into the tables, and with the last batch records that the cycle runs."""
        received = Snapshot(self.space).last_seq

        def drain(snapshot: Snapshot) -> Changes:
            snapshot.last_seq = received  # what arrives from here on waits for the next cycle
            events = snapshot.undrained(limit=snapshot.policy.budget.rows)
            changes = Changes()
            if events is not None:
                changes.frames["events"], changes.watermark = events, events["seq"][-1].as_py()
                self.progress(f"Storing event {changes.watermark:,} of {received:,}")
            changes.more = (changes.watermark or received) < received
            if not changes.more:
                changes.add("cycle_log", [self._record(snapshot, cycle, "running").model_dump()])
            return changes

        while self._batch(cycle, "drain", drain, self._drained, with_inbox=True):
            pass

    def _stage(self, name: str, cycle: Cycle, earlier: tuple[StageRecord, ...], began: float) -> StageRecord:
        self._failure = None
        stage = StageRecord(name=name) if earlier else self._drained.model_copy(deep=True)
        try:
            for step in STAGES[name] if cycle.scope == "full" or name in QUICK_STAGES else ():
                self._repeat(step, cycle, stage)
                if step is consolidate:  # later steps derive little, and need the memory
                    self._head_start.finish()
            if name == "close":
                self._end(cycle, "completed", [*earlier, stage], began)
        except Exception as error:
            # A message may quote memory, so Prefect is told the type only.
            log.debug("Stage %s failed", name, exc_info=True)
            self._failure = error
            raise SlowwaveError(f"{type(error).__name__} in {name}; the space's cycles view has the cause.") from None
        return stage

    def _repeat(self, step: Step, cycle: Cycle, stage: StageRecord) -> None:
        """Runs batches until the step has no more to do, or a budget is spent."""
        for batch in range(1, Snapshot(self.space, with_inbox=False).policy.budget.batches + 1):
            doing = ": ".join(dict.fromkeys([stage.name, step.name]))
            self.progress(f"{doing}, batch {batch}" if batch > 1 else doing)
            more = self._batch(cycle, stage.name, lambda snapshot: step(snapshot, cycle), stage)
            pa.default_memory_pool().release_unused()  # or Arrow keeps, beside the next batch, what this one used
            self._head_start.follow(self.space)
            if not more or time.monotonic() > cycle.deadline:
                break
        stage.unfinished |= more

    def _batch(
        self,
        cycle: Cycle,
        label: str,
        work: Callable[[Snapshot], Changes],
        stage: StageRecord,
        *,
        with_inbox: bool = False,
    ) -> bool:
        """Says whether there is more. The rows are let go on return, so that two batches are never in memory."""
        changes, stored = apply_step(
            self.space, cycle.start, work, CYCLE, label, cycle.id, with_inbox=with_inbox, database=self._database
        )
        _note(stage, changes, stored)
        return changes.more

    def _failed(
        self, cycle: Cycle, name: str, stages: list[StageRecord], error: Exception, began: float
    ) -> CycleRecord:
        cause = f"{name}: {cause_of(error)}"
        # On a full disk this row cannot be written either. The cycle then counts as interrupted, and resumes.
        with suppress(Exception):
            self._end(cycle, "failed", stages, began, cause)
        with Snapshot(self.space, cycle.start, with_inbox=False) as snapshot:
            return self._record(snapshot, cycle, "failed").model_copy(update={"stages": stages, "error": cause})

    def _end(
        self, cycle: Cycle, status: str, stages: list[StageRecord], began: float, error: str | None = None
    ) -> None:
        def record(snapshot: Snapshot) -> Changes:
            row = self._record(snapshot, cycle, status)
            row.stages, row.error, row.seconds = stages, error, round(time.monotonic() - began, 3)
            row.unfinished = any(stage.unfinished for stage in stages)
            return Changes().add("cycle_log", [row.model_dump()])

        apply_step(self.space, cycle.start, record, CYCLE, "close", cycle.id, database=self._database)

    def _record(self, snapshot: Snapshot, cycle: Cycle, status: str) -> CycleRecord:
        return CycleRecord(
            id=cycle.id,
            number=cycle.number,
            started_at=cycle.start,
            scope=cycle.scope,
            status=status,
            watermark=snapshot.last_seq,
            last_derived=snapshot.manifest.last_derived,
            pending=snapshot.count_pending(CONSOLIDATED),
            flow_run=self.flow_run,
        )


def _note(stage: StageRecord, changes: Changes, stored: Stored) -> None:
    figures = dict(changes.figures)
    if stored.refusals:
        figures["refused"] = len({(refusal.table, refusal.place) for refusal in stored.refusals})
    for name, value in figures.items():
        stage.figures[name] = stage.figures.get(name, 0) + value
    stage.warnings = list(dict.fromkeys([*stage.warnings, *changes.warnings, *stored.warnings]))
    stage.unfinished |= changes.unfinished
