"""Prepare the next recall."""

from slowwave.cycle import Cycle, Step, step
from slowwave.warehouse.changes import Changes
from slowwave.warehouse.snapshot import Snapshot


@step("files")
def index(snapshot: Snapshot, cycle: Cycle) -> Changes:
    from slowwave.recall.index import update_index

    return Changes().count(indexed=cycle.indexed_ahead() + update_index(snapshot, cycle.progress))


@step("files", "network")
def embed(snapshot: Snapshot, cycle: Cycle) -> Changes:
    if not cycle.settings.semantic.enabled:
        return Changes()
    from slowwave.recall.semantic.updates import embed_new

    done = embed_new(snapshot, cycle.settings, cycle.deadline)
    changes = Changes(unfinished=not done.finished).count(embedded=done.passages)
    if done.failure:
        changes.warnings.append(
            f"Search by meaning is not ready: {done.failure}. Nothing is lost: everything is found by its words, "
            "and the next cycle tries again."
        )
    return changes


STEPS: tuple[Step, ...] = (index, embed)
