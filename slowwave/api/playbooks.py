"""`advise` and `playbook`."""

from collections.abc import Sequence
from datetime import datetime

from pydantic import Field

from slowwave.api.retrieval import contexts_for
from slowwave.model.errors import BadInputError
from slowwave.model.kinds import traits
from slowwave.model.report import Record, Report, listed, section
from slowwave.model.times import When
from slowwave.session import Session


class Advised(Record):
    id: str
    kind: str
    text: str
    sources: list[str]


class Advice(Report):
    advice: list[Advised]

    def __str__(self) -> str:
        return "\n".join(f"{each.text} [#{each.id}]" for each in self.advice) or "No advice."


class PlaybookEntry(Record):
    id: str
    kind: str
    project: str | None
    text: str
    status: str
    missing: list[str]
    occurred_at: datetime
    sources: list[str]

    def __str__(self) -> str:
        gone = f": {', '.join(self.missing)} is gone" if self.missing else ""
        mark = "" if self.status == "current" else f" ({self.status.replace('_', ' ')}{gone})"
        return f"{self.text}{mark} [#{self.id}]"


class Playbook(Report):
    entries: list[PlaybookEntry]
    elsewhere: list[str] = Field([], exclude=True)  # the projects that have one, if this has none

    def __str__(self) -> str:
        lines: list[str] = []
        for project, kind in dict.fromkeys((entry.project, entry.kind) for entry in self.entries):
            own = [str(entry) for entry in self.entries if (entry.project, entry.kind) == (project, kind)]
            lines += section(f"{project or 'Everywhere'}: {traits(kind).labels}", own, most=20)
        others = f" To see another project's, give --context one of: {listed(self.elsewhere, 8)}"
        empty = "There is no playbook here yet. It is learned from sessions that used tools."
        return "\n".join(lines).strip() or f"{empty}{others if self.elsewhere else ''}"


def advise(
    session: Session,
    *,
    command: str | None = None,
    error: str | None = None,
    context: Sequence[str] = (),
    all_contexts: bool = False,
    at: When = None,
) -> Advice:
    """With a command alone, a warning if it has kept failing. With an error, what fixed it before. Usually nothing."""
    from slowwave.playbook import advice

    if command is None and error is None:
        raise BadInputError("Give a command, an error, or both.")
    with session.read(at) as snapshot:
        found = advice.advise(snapshot, command, error, contexts_for(snapshot, context, all_contexts))
    return Advice(advice=[Advised(**each._asdict()) for each in found])


def playbook(session: Session, *, context: Sequence[str] = (), all_contexts: bool = False, at: When = None) -> Playbook:
    """A project's commands, fixes, handoffs, decisions and causes. Within each kind, the latest come first."""
    with session.read(at) as snapshot:
        contexts = contexts_for(snapshot, context, all_contexts)
        rows = snapshot.sql(
            """SELECT id, kind, project, text, status, missing, occurred_at, sources FROM playbook
            WHERE status NOT IN ('retired', 'retracted') AND kind <> 'remedy'
                AND (? OR project IS NULL OR list_contains(?::VARCHAR[], project))
            ORDER BY project, list_position(['command', 'fix', 'handoff', 'finding'], kind), occurred_at DESC, id""",
            contexts is None,
            contexts or [],
        )
        others = [] if rows else snapshot.sql("SELECT DISTINCT project FROM playbook WHERE project <> '' ORDER BY 1")
    return Playbook(entries=[PlaybookEntry(**row) for row in rows], elsewhere=[row["project"] for row in others])
