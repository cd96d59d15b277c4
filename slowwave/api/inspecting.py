"""`show` and `status`."""

from datetime import datetime
from typing import Any

from slowwave.knowledge.validity import standings, validities
from slowwave.model.item import to_json
from slowwave.model.report import Basis, Report, counted, section
from slowwave.model.times import When
from slowwave.session import Session
from slowwave.tasks.history import CycleRecord, last_cycle
from slowwave.upkeep.archive import archived
from slowwave.upkeep.health import CONSOLIDATED, Health, health
from slowwave.upkeep.strength import strengths


class Shown(Report):
    id: str
    kind: str
    text: str
    occurred_at: datetime
    actor: str | None
    context: list[str]
    fields: dict[str, Any]
    source: str | None
    position: int | None
    principal: str
    sources: list[str]
    standing: str
    validity: str
    strength: float
    archived: bool
    received: bool
    consolidated: bool
    recallable: bool

    def __str__(self) -> str:
        reached = [name for name in ("received", "consolidated", "recallable", "archived") if getattr(self, name)]
        facts = {
            "when": f"{self.occurred_at:%Y-%m-%d %H:%M} UTC",
            "actor": self.actor,
            "context": ", ".join(self.context),
            "from": self.source and self.source + (f", line {self.position}" if self.position else ""),
            "rests on": self.sources != [self.id] and ", ".join(self.sources[:12]) + " …" * (len(self.sources) > 12),
            "state": f"{self.standing}, {self.validity}; {', '.join(reached)}",
            "strength": f"{self.strength:.2f}",
            "fields": self.fields and to_json(self.fields),
        }
        lines = [f"  {name:9} {value}" for name, value in facts.items() if value]
        return "\n".join([f"{self.kind} {self.id}", *lines, "", self.text]).rstrip()


class Status(Report):
    space: str
    folder: str
    evidence: int
    last_cycle: CycleRecord | None
    health: Health
    basis: Basis

    def __str__(self) -> str:
        last = self.last_cycle
        lines = [
            f'Space "{self.space}" holds {counted(self.evidence, "piece", "pieces")} of evidence, in {self.folder}',
            f"Last cycle: {last.id} at {last.started_at:%Y-%m-%d %H:%M} UTC, {last.status}."
            if last
            else "No cycle has run. Start one with: slowwave sleep PATH",
        ]
        figures = [f"{name.replace('_', ' '):20} {value}" for name, value in self.health if value is not None]
        return "\n".join(lines + section("Health", figures))


def show(session: Session, id: str, *, at: When = None) -> Shown:
    """One item, with how far it has come. That is checked against the tables and the index."""
    from slowwave.recall.index import is_indexed

    with session.read(at) as snapshot:
        item = snapshot.get(id)
        standing, is_archived = standings(snapshot, [item])[id], bool(archived(snapshot, [id]))
        table = "derived" if item.derived else "events"
        committed = bool(snapshot.value(f"SELECT count(commit_no) FROM {table} WHERE id = ?", id))
        return Shown(
            **{name: getattr(item, name) for name in Shown.model_fields if hasattr(item, name)},
            fields=item.body,
            standing=standing,
            validity=validities(snapshot, [item])[id],
            strength=strengths(snapshot, [item])[id],
            archived=is_archived,
            received=True,
            consolidated=committed and (item.derived or snapshot.processed(CONSOLIDATED, item)),
            recallable=is_indexed(snapshot, id) and standing != "retracted" and not is_archived,
        )


def status(session: Session) -> Status:
    """The size of the space, its last cycle and its health."""
    with session.read() as snapshot:
        return Status(
            space=session.space.name,
            folder=str(session.space.folder),
            evidence=snapshot.value("SELECT count(*) FROM evidence"),
            last_cycle=last_cycle(snapshot),
            health=health(snapshot),
            basis=snapshot.basis(),
        )
