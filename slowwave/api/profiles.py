"""`about`: what is known of a person or a thing."""

from collections.abc import Sequence
from datetime import date

from slowwave.knowledge.facts.profile import Known, facts_naming, facts_of, profile
from slowwave.model.errors import BadInputError
from slowwave.model.report import Basis, Record, Report
from slowwave.model.times import When
from slowwave.session import Session
from slowwave.warehouse.snapshot import Snapshot


class Change(Record):
    id: str
    text: str


class Told(Record):
    id: str
    text: str
    status: str
    said_on: date
    context: list[str]
    sources: list[str]
    changed_by: list[Change]  # what outdates or contests it

    def __str__(self) -> str:
        again = f", said {len(self.sources)} times" if len(self.sources) > 1 else ""
        lines = [f"- {self.text} ({self.said_on}{again}) [#{self.id}]"]
        verb = "replaced" if self.status == "outdated" else "contested"
        return "\n".join([*lines, *(f"  {verb} by {other.text} [#{other.id}]" for other in self.changed_by[:1])])


class About(Report):
    subject: str
    current: list[Told]
    contested: list[Told]
    changed: list[Told]
    left_out: int
    basis: Basis

    def __str__(self) -> str:
        parts = {"Holds now": self.current, "Contested": self.contested, "Changed": self.changed}
        sections = ["\n".join([f"{title}:", *map(str, facts)]) for title, facts in parts.items() if facts]
        if self.left_out:
            sections.append(f"{self.left_out:,} more are left out. Raise the limit, or ask recall for a topic.")
        return (
            "\n\n".join(sections) or f'No fact is known about "{self.subject}". Facts are found when slowwave sleeps.'
        )


def about(session: Session, subject: str, *, limit: int = 20, context: Sequence[str] = (), at: When = None) -> About:
    """What holds now, then what changed, with at most `limit` facts of each. A context keeps out other projects."""
    if limit < 1 or not subject.strip():
        raise BadInputError("Name a subject, and give a limit of at least 1.")
    wanted = {context} if isinstance(context, str) else set(context)
    with session.read(at) as snapshot:
        facts = facts_of(snapshot, subject) or facts_naming(snapshot, subject)
        known = profile(snapshot, [fact for fact in facts if not wanted or set(fact.context) <= wanted])
        current, contested, changed = (
            [_told(snapshot, each) for each in known if each.standing.status == status][:limit]
            for status in ("current", "contested", "outdated")
        )
        left_out = len(known) - len(current) - len(contested) - len(changed)
        return About(
            subject=subject,
            current=current,
            contested=contested,
            changed=changed,
            left_out=left_out,
            basis=snapshot.basis(wanted),
        )


def _told(snapshot: Snapshot, known: Known) -> Told:
    fact, status, by = known.standing
    return Told(
        id=fact.id,
        text=fact.text,
        status=status,
        said_on=fact.occurred_at.astimezone(snapshot.policy.zone).date(),
        context=fact.context,
        sources=known.sources,
        changed_by=[Change(id=other.id, text=other.text) for other in by],
    )
