"""How much each new item matters, what was used, and how that turned out."""

from slowwave.cycle import Cycle, Step, step
from slowwave.model.item import SYSTEM
from slowwave.upkeep.metabolism import firsts, salience_rows, uses
from slowwave.upkeep.strength import METABOLIZED
from slowwave.upkeep.utility import credits
from slowwave.warehouse.changes import Changes
from slowwave.warehouse.snapshot import Snapshot


@step()
def metabolize(snapshot: Snapshot, cycle: Cycle) -> Changes:
    batch = snapshot.pending(METABOLIZED)
    evidence = [item for item in batch.items if item.origin != SYSTEM]
    if not evidence:
        return Changes().processed(batch)
    salient, new = salience_rows(evidence), firsts(snapshot, evidence)
    used = list(uses([item for item in evidence if item.kind == "decision"]))
    credited = credits(snapshot, evidence)
    changes = Changes().add("salience", salient).derive([*new, *used, *credited]).processed(batch)
    return changes.count(scored=len(evidence), salient=len(salient), uses=len(used), credits=len(credited))


STEPS: tuple[Step, ...] = (metabolize,)
