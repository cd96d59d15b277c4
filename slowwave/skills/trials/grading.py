"""Which outcomes count, and what they make of an attempt."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import lru_cache

from slowwave.model.item import Item, fingerprint
from slowwave.model.kinds.skills import Attempt, Outcome
from slowwave.model.kinds.upkeep import Decision
from slowwave.model.trials import Counts, Grade


@dataclass(frozen=True, slots=True)
class Standard:
    """What an outcome must meet to grade an attempt."""

    observers: Collection[str]
    verifier: str | None
    window_days: float

    def deadline(self, attempt: Item) -> datetime:
        return attempt.occurred_at + timedelta(days=self.window_days)


@dataclass(frozen=True, slots=True)
class Graded:
    seq: int
    stratum: str
    grade: Grade
    inputs: tuple[str, ...] = ()


@lru_cache(maxsize=1024)
def label(name: str | None) -> str:
    """Stands for a stratum or an environment in records that must hold no memory text."""
    return fingerprint(name)[:12] if name else "all"


def objection(attempt: Item, outcome: Item, standard: Standard) -> str | None:
    """Why the outcome does not grade the attempt, if it does not."""
    if outcome.grant_id not in standard.observers:
        return "it is a self-report, as its principal lacks an independent observer's grant, or got it in mid-trial"
    if outcome.principal == attempt.principal:
        return "its observer also registered the attempt"
    if Outcome.of(outcome).verifier != standard.verifier:
        return "it does not come from the family's verifier command"
    if outcome.key != attempt.key:
        return "it names another family"
    if not Outcome.of(outcome).terminal:
        return "it is not terminal"
    if outcome.occurred_at > standard.deadline(attempt):
        return "it came after the attempt's window closed"
    return None


def grade(attempt: Item, outcomes: Iterable[Item], standard: Standard, clock: datetime) -> Graded:
    """One grade for an attempt, however often it was observed."""
    counted = [outcome for outcome in outcomes if objection(attempt, outcome, standard) is None]
    statuses = {Outcome.of(outcome).status for outcome in counted}
    result: Grade
    if statuses:
        result = statuses.pop() if len(statuses) == 1 else "unknown"
    else:
        result = "missing" if clock > standard.deadline(attempt) else "pending"
    inputs = (attempt.id, *(outcome.id for outcome in counted))
    return Graded(attempt.seq, label(Attempt.of(attempt).stratum), result, inputs)


def disqualifier(attempt: Item, outcomes: Sequence[Item], decision: Item | None, names: Collection[str]) -> Item | None:
    """The record that shows an attempt to be neither treatment nor control. `names` are those of the skill.

    Only what arrived before the attempt can do so: nobody takes an attempt back once its result is known.
    """
    for outcome in outcomes:
        if outcome.seq < attempt.seq and Outcome.of(outcome).terminal:
            return outcome
    if decision is None or decision.kind != "decision" or decision.seq > attempt.seq:
        return None
    decided = Decision.of(decision)
    used = any(name in names for name in (*decided.used, decided.revision))
    if Attempt.of(attempt).control:
        return decision if used or decided.revision else None
    return None if used or not any(name in names for name in decided.retrieved) else decision


def tally(attempts: Iterable[Graded]) -> Counts:
    """Whatever is not a success stays in the denominator."""
    counts: Counts = {}
    for attempt in attempts:
        successes, total = counts.get(attempt.stratum, (0, 0))
        counts[attempt.stratum] = (successes + (attempt.grade == "success"), total + 1)
    return counts
