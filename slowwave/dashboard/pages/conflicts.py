"""Each conflict, with its sides next to one another."""

from dataclasses import dataclass

from slowwave.dashboard.grounds import Grounds, grounds_of
from slowwave.dashboard.visit import Context, Visit
from slowwave.knowledge.beliefs import Conflict, conflicts
from slowwave.model.item import Item
from slowwave.model.kinds.knowledge import Claim
from slowwave.text.names import name_key
from slowwave.warehouse.snapshot import Snapshot


@dataclass(frozen=True)
class Side:
    value: str
    denied: bool
    actors: list[str]
    roots: int
    grounds: Grounds


def read(visit: Visit) -> Context:
    found = visit.paged("conflicts", 10, lambda _: conflicts(visit.snapshot))
    return {"conflicts": found, "sides": [_sides(visit.snapshot, conflict) for conflict in found]}


def _sides(snapshot: Snapshot, conflict: Conflict) -> list[Side]:
    camps: dict[tuple[str, str], list[Item]] = {}
    for claim in sorted(snapshot.fetch(conflict.claims).values(), key=lambda claim: (claim.occurred_at, claim.seq)):
        camps.setdefault((name_key(Claim.of(claim).value), Claim.of(claim).stance), []).append(claim)
    grounds = grounds_of(snapshot, [[claim.id for claim in claims] for claims in camps.values()])
    return [
        Side(
            value=Claim.of(claims[0]).value,
            denied=stance == "reject",
            actors=list(dict.fromkeys(claim.actor or "?" for claim in claims)),
            roots=len({source for claim in claims for source in claim.sources}),
            grounds=its_grounds,
        )
        for ((_, stance), claims), its_grounds in zip(camps.items(), grounds, strict=True)
    ]
