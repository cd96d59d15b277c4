"""Each skill's status, for recall, wake, health and the exports."""

from datetime import timedelta

from slowwave.model.item import Item
from slowwave.model.kinds.skills import Attempt, Behaviour, Revision
from slowwave.model.report import Record
from slowwave.model.trials import Status
from slowwave.skills import records
from slowwave.skills.judge import lapse, rulings
from slowwave.skills.revisions import newest_revisions
from slowwave.warehouse.filters import Not, Range
from slowwave.warehouse.snapshot import Snapshot

# How long an unanswered control keeps its skill from readers whose conversation is not known.
_AT_WORK = timedelta(hours=2)
_RECENT_EVENTS = 50_000  # so that the search stays in the index, however many attempts there are


class Skill(Record):
    name: str
    revision: str  # what attempts call it
    id: str  # of its item
    digest: str
    family: str
    status: Status
    context: list[str]


def standing(snapshot: Snapshot, checksum: str) -> Status:
    """An adoption that has lost its evidence ends at once, though only the next cycle records that."""
    status = records.status_of(snapshot, checksum)
    opened = records.latest(snapshot, "trial", checksum) if status == "adopted" else None
    return "revoked" if opened and lapse(snapshot, opened) else status


def skill_of(snapshot: Snapshot, revision: Item) -> Skill:
    body = Revision.of(revision)
    return Skill(
        name=body.name,
        revision=body.declared_as or revision.id,
        id=revision.id,
        digest=body.digest,
        family=body.family,
        status=standing(snapshot, body.digest),
        context=revision.context,
    )


def current_skills(snapshot: Snapshot) -> list[Skill]:
    """One for each name, at its newest revision."""
    return [skill_of(snapshot, revision) for revision in newest_revisions(snapshot)]


def verdicts_due(snapshot: Snapshot) -> int:
    """How many revisions a cycle would move now."""
    return sum(ruling.moves for ruling in rulings(snapshot))


def withheld_skills(snapshot: Snapshot, conversation: str | None) -> set[str]:
    """The ids of skills that this conversation must not be shown, or it would be no control.

    A family that has a verifier is withheld until the conversation is assigned the skill, since it may yet become a
    control. With no conversation given, families are withheld while an assigned control is at work.
    """
    if conversation:
        made = snapshot.find(conversation=conversation, kind="attempt", derived=False)
        families = records.verifiers(snapshot).keys() - {a.key for a in made if Attempt.of(a).revision}
        families |= {attempt.key or "" for attempt in made if Attempt.of(attempt).control}
    else:
        families = _controls_at_work(snapshot)
    skills = snapshot.of_kind("skill", "revision") if families else []
    return {skill.id for skill in skills if Behaviour.of(skill).family in families}


def _controls_at_work(snapshot: Snapshot) -> set[str]:
    if not snapshot.exists(kind="attempt", derived=False):  # every recall asks, and most spaces have none
        return set()
    recent = snapshot.find(
        kind="attempt",
        seq=Range(after=snapshot.last_seq - _RECENT_EVENTS),
        occurred_at=Range(after=snapshot.clock - _AT_WORK),
        body={"assigned": Not(None), "control": True},
        derived=False,
    )
    answered = {outcome.target for outcome in snapshot.targeting((attempt.id for attempt in recent), "outcome")}
    return {attempt.key or "" for attempt in recent if attempt.id not in answered}
