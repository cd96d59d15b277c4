"""`recall` and `wake`."""

from collections.abc import Sequence
from datetime import datetime

from slowwave.knowledge.beliefs import Conflict, conflicts
from slowwave.knowledge.validity import standings
from slowwave.model.report import Record, Report, one_line, section
from slowwave.model.times import When
from slowwave.session import Session
from slowwave.upkeep.archive import archived
from slowwave.upkeep.commitments import open_commitments


class Recalled(Record):
    id: str
    kind: str
    text: str
    occurred_at: datetime
    sources: list[str]


class Recall(Report):
    items: list[Recalled]
    complete: bool

    def __str__(self) -> str:
        return (
            "\n".join(f"{i.occurred_at:%Y-%m-%d} {one_line(i.text)} [#{i.id}]" for i in self.items) or "Nothing found."
        )


class Briefing(Report):
    text: str
    overdue: list[str]
    contested: list[Conflict]

    def __str__(self) -> str:
        return self.text


def recall(session: Session, query: str, *, limit: int = 10, kinds: Sequence[str] = (), at: When = None) -> Recall:
    """Searches the memory, the inbox included."""
    from slowwave.recall.index import search

    with session.read(at) as snapshot:
        ids = search(snapshot, query, limit * 10)
        found, hidden = snapshot.fetch(ids), archived(snapshot, ids)
        standing = standings(snapshot, found.values())
        items = [found[id] for id in ids if standing.get(id) == "active" and id not in hidden]
    shown = [Recalled.model_validate(item, from_attributes=True) for item in items if not kinds or item.kind in kinds]
    return Recall(items=shown[:limit], complete=len(shown) <= limit)


def wake(session: Session, *, at: When = None) -> Briefing:
    """What the agent should know before it starts."""
    with session.read(at) as snapshot:
        overdue, contested = [c for c in open_commitments(snapshot) if c.overdue], conflicts(snapshot)
    lines = section("Overdue", list(map(str, overdue))) + section("Contested", list(map(str, contested)))
    return Briefing(
        text="\n".join(lines).strip() or "Nothing is due.", overdue=[c.id for c in overdue], contested=contested
    )
