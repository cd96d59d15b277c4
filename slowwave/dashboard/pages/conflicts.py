"""Each conflict, with its sides next to one another."""

from collections.abc import Iterable
from dataclasses import dataclass

from slowwave.dashboard.grounds import Grounds, grounds_of
from slowwave.dashboard.visit import Context, Visit
from slowwave.knowledge.beliefs import conflicts
from slowwave.model.kinds.knowledge import Claim
from slowwave.review.agenda import camps
from slowwave.warehouse.snapshot import Snapshot


@dataclass(frozen=True)
class Side:
    claim: str
    value: str
    denied: bool
    actors: list[str]
    roots: int
    grounds: Grounds


def read(visit: Visit) -> Context:
    found = visit.listed("conflicts", 10, conflicts(visit.snapshot))
    return {"conflicts": found, "sides": [sides_of(visit.snapshot, conflict.claims) for conflict in found]}


def sides_of(snapshot: Snapshot, claim_ids: Iterable[str]) -> list[Side]:
    sides = camps(snapshot, claim_ids)
    grounds = grounds_of(snapshot, [[claim.id for claim in claims] for claims in sides])
    return [
        Side(
            claim=claims[0].id,
            value=Claim.of(claims[0]).value,
            denied=Claim.of(claims[0]).stance == "reject",
            actors=list(dict.fromkeys(claim.actor or "?" for claim in claims)),
            roots=len({source for claim in claims for source in claim.sources}),
            grounds=its_grounds,
        )
        for claims, its_grounds in zip(sides, grounds, strict=True)
    ]
