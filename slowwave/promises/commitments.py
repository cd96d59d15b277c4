"""Promises stay open until someone resolves them, or evidence shows that they were kept."""

from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import Literal

from slowwave.knowledge.withdrawal import withdrawals
from slowwave.model.item import Item
from slowwave.model.kinds.knowledge import Extracted
from slowwave.model.kinds.promises import Commitment as CommitmentBody
from slowwave.model.kinds.promises import Resolve
from slowwave.model.report import Dated, one_line
from slowwave.model.times import parse_time
from slowwave.warehouse.filters import Not
from slowwave.warehouse.scans import distinct, targets_of_latest
from slowwave.warehouse.snapshot import Snapshot

Status = Literal["open", "blocked", "fulfilled", "cancelled", "withdrawn"]
OPEN = ("open", "blocked")


class Commitment(Dated):
    id: str
    text: str
    actor: str | None
    context: list[str]
    made_at: datetime
    due_at: datetime | None
    priority: int
    status: Status
    overdue: bool
    imported: bool  # it was overdue already when it arrived
    sources: list[str]
    closed_by: list[str]  # the resolution, or the evidence that it cites

    @property
    def is_open(self) -> bool:
        return self.status in OPEN

    def __str__(self) -> str:
        notes = [f"due {self.day(self.due_at)}"] if self.due_at else []
        notes += [self.status] if self.status != "open" else []
        who = f"{self.actor}: " if self.actor else ""
        return who + one_line(self.text) + (f" ({', '.join(notes)})" if notes else "") + f" [#{self.id}]"


def open_commitments(snapshot: Snapshot) -> list[Commitment]:
    """The earliest due first."""
    return _by_due_date([promise for promise in described(snapshot, perhaps_open(snapshot)) if promise.is_open])


def all_commitments(snapshot: Snapshot) -> list[Commitment]:
    """The closed ones too, so it is for listings and not for a cycle."""
    return _by_due_date(described(snapshot, snapshot.of_kind("commitment")))


def _by_due_date(promises: list[Commitment]) -> list[Commitment]:
    return sorted(promises, key=lambda c: (c.due_at is None, c.due_at or c.made_at, -c.priority, c.id))


def perhaps_open(snapshot: Snapshot, derived: bool | None = None) -> list[Item]:
    """Leaves unloaded the promises closed by a resolution that nothing has called into doubt."""
    doubted = distinct(snapshot, "target", kind="retract", derived=False)
    doubted |= distinct(snapshot, "replaces", replaces=Not(None), derived=False)
    stated, found = (
        targets_of_latest(snapshot, "resolve", derived=store, doubted=doubted, body={"status": Not(OPEN)})
        for store in (False, True)
    )
    outranked = distinct(snapshot, "target", kind="resolve", derived=False)
    return snapshot.find(kind="commitment", id=Not(stated | (found - outranked)), derived=derived)


def described(snapshot: Snapshot, made: Sequence[Item]) -> list[Commitment]:
    resolutions, withdrawn = _resolutions(snapshot, (item.id for item in made)), _withdrawn(snapshot, made)
    found = []
    for item in made:
        body = CommitmentBody.of(item)
        due = parse_time(body.due_at) if body.due_at else None
        resolution = resolutions.get(item.id)
        status: Status = (
            "withdrawn" if item.id in withdrawn else Resolve.of(resolution).status if resolution else "open"
        )
        arrived = parse_time(body.received_at) if body.received_at else item.received_at
        found.append(
            Commitment(
                timezone=snapshot.policy.timezone,
                id=item.id,
                text=item.text,
                actor=item.actor,
                context=item.context,
                made_at=item.occurred_at,
                due_at=due,
                priority=body.priority,
                status=status,
                overdue=status in OPEN and due is not None and due < snapshot.clock,
                imported=due is not None and due < arrived,
                sources=item.sources,
                closed_by=resolution.sources if resolution and status not in OPEN else [],
            )
        )
    return found


def _resolutions(snapshot: Snapshot, ids: Iterable[str]) -> dict[str, Item]:
    """The latest that stands, for each promise. One that was stated outranks one that was found in text."""
    found = snapshot.targeting(ids, "resolve")
    withdrawn = _withdrawn(snapshot, found)
    ranked = sorted(found, key=lambda item: (not item.derived, item.occurred_at, item.seq))
    return {item.target or "": item for item in ranked if item.id not in withdrawn}


def _withdrawn(snapshot: Snapshot, items: Sequence[Item]) -> set[str]:
    """Those retracted or replaced, or whose words were. An edit that keeps the words withdraws nothing."""
    causes = withdrawals(snapshot, items)

    def only_edited(item: Item, cause: Item) -> bool:
        source_replaced = item.derived and cause.replaces in item.needs_all
        quote = Extracted.of(item).quote or item.text
        return source_replaced and quote in _latest_text(snapshot, cause.replaces or "")

    return {item.id for item in items if item.id in causes and not only_edited(item, causes[item.id])}


def _latest_text(snapshot: Snapshot, id: str) -> str:
    text, seen = "", {id}
    while (newer := snapshot.replacing([id])) and newer[-1].id not in seen:
        id, text = newer[-1].id, newer[-1].text
        seen.add(id)
    return text
