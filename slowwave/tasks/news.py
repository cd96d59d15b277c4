"""What a cycle learned. `sleep` and the dashboard both count it here, so that their figures agree."""

from collections import defaultdict
from typing import Any

from slowwave.knowledge.constraints import constraints_in_force
from slowwave.knowledge.withdrawal import withdrawn_outright
from slowwave.model.item import Item
from slowwave.model.kinds import news
from slowwave.tasks.history import CycleRecord
from slowwave.warehouse.filters import Range
from slowwave.warehouse.snapshot import Snapshot

# Told by their keys, since their texts are long.
NAMED = ("digest", "revision")


def headline(item: Item) -> str:
    return (item.key or "") if item.kind in NAMED else item.text


def learned_in(snapshot: Snapshot, cycle: CycleRecord) -> dict[str, list[Item]]:
    """By kind, the newest first, as things stood when the cycle ended."""
    earlier = snapshot.sql("FROM cycles WHERE number = ?", cycle.number - 1)
    before: dict[str, Any] = (
        earlier[0] if earlier else {"watermark": 0, "last_derived": 0, "started_at": cycle.started_at}
    )
    then = Snapshot(snapshot.space, cycle.started_at)
    then.rewind(snapshot.manifest.commit, cycle.watermark, cycle.last_derived)
    kinds = [kind.name for kind in news()]
    # What arrived since the last cycle, and what was dated after that cycle's clock.
    new = then.find(kind=kinds, seq=Range(after=before["watermark"]), derived=False)
    dated_later, arrived_earlier = Range(after=before["started_at"]), Range(through=before["watermark"])
    new += then.find(occurred_at=dated_later, kind=kinds, seq=arrived_earlier, derived=False, order=None)
    new += then.find(seq=Range(after=before["last_derived"]), kind=kinds, derived=True)
    ended, rules = withdrawn_outright(then, new), {rule.id for rule in constraints_in_force(then, None)}
    told = defaultdict(list)
    for item in sorted(new, key=lambda item: (item.occurred_at, item.seq), reverse=True):
        if headline(item) and item.id not in ended and (item.kind != "constraint" or item.id in rules):
            told[item.kind].append(item)
    return {kind: told[kind] for kind in kinds if kind in told}
