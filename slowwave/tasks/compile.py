"""Stage 4: skills are proposed, tried and judged."""

from slowwave.expectations.judge import rulings
from slowwave.skills.revisions import declared_revisions
from slowwave.tasks.cycle import Cycle, Step
from slowwave.warehouse.changes import Changes
from slowwave.warehouse.snapshot import Snapshot


def record_declared(snapshot: Snapshot, cycle: Cycle) -> Changes:
    """Make a revision of each declared skill whose behaviour is new."""
    batch = snapshot.pending("declared_skills", ("skill",))
    revisions = declared_revisions(snapshot, batch.items)
    return Changes().derive(revisions).processed(batch).count(declared=len(revisions))


def judge_trials(snapshot: Snapshot, cycle: Cycle) -> Changes:
    """Open the trials that have a baseline, decide those at their quota, and monitor what was adopted."""
    changes = Changes()
    for ruling in () if cycle.backfill else rulings(snapshot):
        if not snapshot.fetch([ruling.id], any_time=True):
            changes.derive(ruling.items(snapshot), unit=ruling.id).count(**{f"verdicts_{ruling.verdict.result}": 1})
    return changes


# Judging runs twice, as one move can make another due: a withdrawal its re-trial, an adoption its first monitoring.
STEPS: tuple[Step, ...] = (record_declared, judge_trials, judge_trials)
