"""Stage 4: skills."""

from slowwave.skills.revisions import revision_of
from slowwave.tasks.cycle import Cycle, Step
from slowwave.warehouse.changes import Changes
from slowwave.warehouse.snapshot import Snapshot


def record_declared(snapshot: Snapshot, cycle: Cycle) -> Changes:
    batch = snapshot.pending("declared_skills", ("skill",))
    return Changes().derive(map(revision_of, batch.items)).processed(batch).count(declared=len(batch.items))


STEPS: tuple[Step, ...] = (record_declared,)
