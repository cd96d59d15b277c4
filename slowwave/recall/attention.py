"""What comes first in every recall, whatever was asked."""

from collections.abc import Collection, Sequence

from slowwave.knowledge.constraints import constraints_in_force
from slowwave.model.item import Item
from slowwave.recall.reports import Reason
from slowwave.upkeep.commitments import open_commitments
from slowwave.warehouse.snapshot import Snapshot


def applies(own: Sequence[str], context: Collection[str] | None) -> bool:
    return context is None or not own or any(name in context for name in own)


def urgent(snapshot: Snapshot, context: Collection[str] | None, kinds: Collection[str]) -> list[tuple[Reason, Item]]:
    found: list[tuple[Reason, Item]] = []
    if not kinds or "constraint" in kinds:
        found += [("constraint", rule) for rule in constraints_in_force(snapshot, context)]
    if not kinds or "commitment" in kinds:
        late = [c.id for c in open_commitments(snapshot) if c.overdue and applies(c.context, context)]
        items = snapshot.fetch(late) if late else {}
        found += [("overdue", items[id]) for id in late]
    return found
