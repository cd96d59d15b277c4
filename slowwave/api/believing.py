"""`belief`."""

from collections.abc import Sequence

from slowwave.knowledge.beliefs import belief_of
from slowwave.model.report import Basis, Report
from slowwave.model.times import When
from slowwave.session import Session


class Belief(Report):
    status: str
    accepted: list[str]
    claims: list[str]
    basis: Basis

    def __str__(self) -> str:
        return f"{self.status}: {', '.join(self.accepted)}" if self.accepted else self.status


def belief(
    session: Session,
    subject: str,
    predicate: str,
    *,
    valid_at: When = None,
    context: Sequence[str] = (),
    at: When = None,
) -> Belief:
    """What is believed about a subject, and on which claims."""
    with session.read(at) as snapshot:
        verdict = belief_of(snapshot, subject, predicate, session.time(valid_at) if valid_at else None, context)
        claims = [claim.id for claim in verdict.claims]
        return Belief(status=verdict.status, accepted=verdict.accepted, claims=claims, basis=snapshot.basis(context))
