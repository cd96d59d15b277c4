"""Promises stay open until someone resolves them."""

from datetime import datetime

from slowwave.model.report import Record, one_line
from slowwave.model.times import parse_time
from slowwave.warehouse.snapshot import Snapshot


class Commitment(Record):
    id: str
    text: str
    actor: str | None
    context: list[str]
    due_at: datetime | None
    overdue: bool

    def __str__(self) -> str:
        return one_line(self.text) + (f" (due {self.due_at:%Y-%m-%d})" if self.due_at else "") + f" [#{self.id}]"


def open_commitments(snapshot: Snapshot) -> list[Commitment]:
    """The earliest due first."""
    made = snapshot.of_kind("commitment")
    closed = {r.target for r in snapshot.targeting((c.id for c in made), "resolve") if r.body["status"] != "blocked"}
    found = []
    for item in (item for item in made if item.id not in closed):
        due = parse_time(item.body["due_at"]) if "due_at" in item.body else None
        overdue = due is not None and due < snapshot.clock
        found.append(
            Commitment(id=item.id, text=item.text, actor=item.actor, context=item.context, due_at=due, overdue=overdue)
        )
    return sorted(found, key=lambda c: (c.due_at is None, c.due_at or snapshot.clock, c.id))
