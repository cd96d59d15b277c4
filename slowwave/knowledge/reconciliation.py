"""Join what is one, follow what was withdrawn, and file what disagrees for review."""

from slowwave.cycle import Cycle, Step, step
from slowwave.knowledge.conflicts import conflict_task, conflicts, rival_marks, unmarked
from slowwave.knowledge.entities import Entities
from slowwave.knowledge.identity import match_identities
from slowwave.knowledge.staleness import RECHECK, review_tasks, walk
from slowwave.warehouse.changes import Changes
from slowwave.warehouse.snapshot import Snapshot

# Kinds of which a stage makes new versions, and on which something declared may rest.
_VERSIONED = ("digest", "lesson")


@step(rederives=True)
def weigh_new_claims(snapshot: Snapshot, cycle: Cycle) -> Changes:
    """Matches their subjects with known entities, and marks those that meet another actor's."""
    batches = unmarked(snapshot)
    new = [item for batch in batches for item in batch.items]
    changes = Changes()
    for batch in batches:
        changes.processed(batch)
    if not new:
        return changes
    matches = match_identities(snapshot, [item for item in new if item.kind == "claim"])
    merges = sum(item.kind == "merge" for item in matches)
    changes.derive([*matches, *rival_marks(snapshot, Entities(snapshot), new)])
    changes.more |= merges > 0  # they bring claims together, which the next batch marks
    return changes.count(merged=merges, merges_suggested=len({item.id for item in matches if item.kind == "task"}))


@step(rederives=True)
def follow_withdrawals(snapshot: Snapshot, cycle: Cycle) -> Changes:
    """Walks the dependents of whatever changed, and files for review those that no stage can rebuild."""
    batch = snapshot.pending("reconciled", (RECHECK, *_VERSIONED), derived=True)
    invalid, unwalked = walk(snapshot, batch.items, snapshot.policy.budget.rows)
    tasks = review_tasks(snapshot, invalid)
    changes = Changes().derive([*tasks, *unwalked]).processed(batch).count(stale=len(tasks))
    changes.more |= bool(unwalked)
    return changes


@step(rederives=True)
def file_conflicts(snapshot: Snapshot, cycle: Cycle) -> Changes:
    found = conflicts(snapshot)
    return Changes().derive(conflict_task(conflict, snapshot.clock) for conflict in found).count(conflicts=len(found))


STEPS: tuple[Step, ...] = (weigh_new_claims, follow_withdrawals, file_conflicts)
