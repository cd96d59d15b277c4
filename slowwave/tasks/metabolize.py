"""Stage 6: how much each new item matters."""

from slowwave.rules.cues import cues
from slowwave.rules.decay import NOTABLE, ORDINARY
from slowwave.tasks.cycle import Cycle, Step
from slowwave.warehouse.changes import Changes
from slowwave.warehouse.snapshot import Snapshot


def set_salience(snapshot: Snapshot, cycle: Cycle) -> Changes:
    batch = snapshot.pending("salience", ("message", "note"))
    notable = cues("salience")["notable"]
    rows = [
        {"id": i.id, "salience": NOTABLE if any(c in i.text.lower() for c in notable) else ORDINARY}
        for i in batch.items
    ]
    return Changes().add("salience", rows).processed(batch).count(scored=len(rows))


STEPS: tuple[Step, ...] = (set_salience,)
