"""The standing rules that apply."""

from collections.abc import Collection

from slowwave.knowledge.validity import standings
from slowwave.model.item import Item
from slowwave.warehouse.snapshot import Snapshot


def constraints_in_force(snapshot: Snapshot, context: Collection[str] | None) -> list[Item]:
    """Newest first. With no context (None), those of every context."""
    rules = [
        r for r in snapshot.of_kind("constraint") if r.trusted and (context is None or set(r.context) <= set(context))
    ]
    standing = standings(snapshot, rules)
    return sorted((r for r in rules if standing[r.id] == "active"), key=lambda rule: rule.occurred_at, reverse=True)
