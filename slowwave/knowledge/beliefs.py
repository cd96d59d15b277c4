"""Beliefs as a snapshot holds them."""

from collections import defaultdict
from collections.abc import Collection
from datetime import datetime

from slowwave.knowledge.validity import standings
from slowwave.model.item import Item
from slowwave.model.report import Record
from slowwave.rules.beliefs import Verdict, judge
from slowwave.rules.names import name_key
from slowwave.warehouse.snapshot import Snapshot


class Conflict(Record):
    subject: str
    predicate: str
    values: list[str]
    claims: list[str]

    def __str__(self) -> str:
        return f"{self.subject} {self.predicate}: {' or '.join(self.values)}"


def belief_of(
    snapshot: Snapshot, subject: str, predicate: str, valid_at: datetime | None = None, context: Collection[str] = ()
) -> Verdict:
    claims = [
        claim for claim in snapshot.of_kind("claim", key=name_key(subject)) if claim.body["predicate"] == predicate
    ]
    one_value = predicate in snapshot.policy.beliefs.one_value
    return judge(_standing(snapshot, claims), one_value, valid_at or snapshot.clock, context)


def conflicts(snapshot: Snapshot) -> list[Conflict]:
    slots = defaultdict(list)
    for claim in _standing(snapshot, snapshot.of_kind("claim")):
        slots[claim.key, claim.body["predicate"]].append(claim)
    found = []
    for (_, predicate), claims in slots.items():
        verdict = judge(claims, predicate in snapshot.policy.beliefs.one_value, snapshot.clock, ())
        if verdict.status == "contested":
            values, ids = sorted({c.body["value"] for c in verdict.claims}), sorted(c.id for c in verdict.claims)
            found.append(Conflict(subject=claims[0].body["subject"], predicate=predicate, values=values, claims=ids))
    return found


def _standing(snapshot: Snapshot, claims: list[Item]) -> list[Item]:
    standing = standings(snapshot, claims)
    return [claim for claim in claims if standing[claim.id] == "active"]
