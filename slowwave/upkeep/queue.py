"""Tasks left by the agent or by a stage."""

from collections.abc import Sequence

from slowwave.model.item import Item, make_id
from slowwave.warehouse.snapshot import Snapshot


def new_task(
    snapshot: Snapshot, action: str, target: str, text: str = "", inputs: Sequence[str] = (), priority: int = 0
) -> Item:
    """A task for `Changes.derive`. The same action on the same target and inputs is filed only once."""
    return Item(
        id=make_id("task", action, target, sorted(inputs)),
        kind="task",
        occurred_at=snapshot.clock,
        text=text,
        target=target,
        needs_all=list(inputs),
        body={"action": action, "priority": priority},
    )


def waiting_tasks(snapshot: Snapshot) -> list[Item]:
    """Highest priority first, then oldest."""
    leased = {row["task"] for row in snapshot.sql("SELECT task FROM leases WHERE expires_at > clock()")}
    tasks = (task for task in snapshot.of_kind("task") if task.id not in leased)
    return sorted(tasks, key=lambda task: (-task.body["priority"], task.occurred_at, task.id))
