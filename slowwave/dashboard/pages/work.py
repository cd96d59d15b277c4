"""What is behind the health figures that no section explains: the backlog, waiting tasks and failed operations."""

from slowwave.dashboard.quotes import quotes
from slowwave.dashboard.visit import Context, Visit
from slowwave.model.item import SYSTEM, Item
from slowwave.queue.tasks import unfinished_tasks
from slowwave.review.entries import settled_tasks
from slowwave.review.health import health
from slowwave.warehouse.backlog import CONSOLIDATED

_MOST_READ = 1000


def read(visit: Visit) -> Context:
    snapshot, settled = visit.snapshot, settled_tasks(visit.snapshot)
    tasks = [task for task in unfinished_tasks(snapshot) if task.id not in settled]
    unread: list[Item] = snapshot.pending(CONSOLIDATED, limit=_MOST_READ).items
    backlog = visit.listed("events", 20, [item for item in unread if item.origin != SYSTEM])
    return {
        "health": health(snapshot),
        "waiting": visit.listed("tasks", 20, [task for task in tasks if task.status == "waiting"]),
        "parked": visit.listed("parked tasks", 20, [task for task in tasks if task.status == "parked"]),
        "backlog": backlog,
        "quoted": quotes(snapshot, backlog),
    }
