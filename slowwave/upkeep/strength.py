"""Salience, and the strength that decays from it."""

from collections.abc import Collection

from slowwave.model.item import Item
from slowwave.rules.decay import ORDINARY, faded
from slowwave.warehouse.snapshot import Snapshot


def strengths(snapshot: Snapshot, items: Collection[Item]) -> dict[str, float]:
    rows = snapshot.sql("SELECT id, salience FROM salience WHERE list_contains(?, id)", [item.id for item in items])
    salience, half_life = {row["id"]: row["salience"] for row in rows}, snapshot.policy.decay.half_life_days
    return {i.id: faded(salience.get(i.id, ORDINARY), snapshot.clock - i.occurred_at, half_life) for i in items}
