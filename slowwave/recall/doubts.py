"""Says which results are outdated or contested, and by what."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import NamedTuple

from slowwave.knowledge.beliefs import claim_statuses
from slowwave.knowledge.facts.standing import Standing, standings
from slowwave.model.item import Item
from slowwave.model.kinds.evidence import SPOKEN
from slowwave.model.kinds.knowledge import Claim
from slowwave.recall.excerpts import stems_of
from slowwave.warehouse.selections import dependents_marked, dependents_of_kind
from slowwave.warehouse.snapshot import Snapshot

_RIVALS = {"superseded": "accepted", "contested": "contested"}  # a belief's status, and that of the one that caused it


class Doubt(NamedTuple):
    status: str
    by: list[Item]  # newest first


def doubts(
    snapshot: Snapshot, items: Sequence[Item], context: Collection[str], stems: Collection[str]
) -> dict[str, Doubt]:
    """By id, for facts and beliefs, and for what told one of them or a reversed decision. `stems` are the query's."""
    spoken = [item.id for item in items if item.kind in SPOKEN]
    related = [*items, *(dependents_of_kind(snapshot, spoken, "claim", "finding") if spoken else ())]
    # "I like tea" also ends any dislike of it. That part is over at once, and the message still stands.
    claims = [item for item in related if item.kind == "claim" and not Claim.of(item).only_ends]
    found = _of_beliefs(snapshot, claims, spoken, context)
    facts = [item for item in items if item.kind == "fact"]
    # Most messages tell facts, and few tell one that another has overtaken.
    if linked := dependents_marked(snapshot, spoken, "fact_link"):
        facts += dependents_of_kind(snapshot, {id for fact in linked for id in fact.sources if id in spoken}, "fact")
    told: defaultdict[str, list[Standing]] = defaultdict(list)
    for id, standing in standings(snapshot, facts).items() if facts else ():
        told[standing.fact.sources[0]].append(standing)
        if standing.status != "current":
            found[id] = Doubt(standing.status, standing.by)
    for id, own in told.items():
        if id in spoken and any(standing.by for standing in own):
            # A long message tells many facts. It is judged by the one that was asked about.
            asked = max(own, key=lambda each: (len(stems_of(each.fact.text).intersection(stems)), bool(each.by)))
            if asked.by:
                found[id] = Doubt(asked.status, asked.by)
    findings = {item.id: item for item in related if item.kind == "finding"}
    for later in snapshot.replacing(findings) if findings else ():
        reversed_ = findings[later.replaces or ""]
        if later.text and not stems_of(reversed_.text).isdisjoint(stems):
            found |= {id: Doubt("outdated", [later]) for id in reversed_.sources if id not in later.sources}
    return found


def _of_beliefs(
    snapshot: Snapshot, claims: list[Item], spoken: list[str], context: Collection[str]
) -> dict[str, Doubt]:
    statuses, found = claim_statuses(snapshot, claims, context), {}
    for claim in sorted(claims, key=lambda claim: statuses[claim.id] == "contested"):
        if (status := statuses[claim.id]) in ("contested", "superseded", "retracted"):
            by = _rivals(snapshot, claim, _RIVALS[status], context) if status in _RIVALS else []
            found[claim.id] = Doubt(status, by)
            told = Doubt("contested" if status == "contested" else "outdated", by)
            found |= {source: told for source in claim.sources if source in spoken}
    return found


def _rivals(snapshot: Snapshot, claim: Item, status: str, context: Collection[str]) -> list[Item]:
    own = Claim.of(claim)
    same = [other for other in snapshot.find(kind="claim", key=claim.key) if Claim.of(other).predicate == own.predicate]
    statuses = claim_statuses(snapshot, same, context)
    differing = [other for other in same if (Claim.of(other).value, Claim.of(other).stance) != (own.value, own.stance)]
    rivals = [other for other in differing if statuses[other.id] == status]
    # Where a predicate holds many values, only a denial of this one can have ended it.
    denials = [other for other in differing if Claim.of(other).value == own.value]
    return sorted(denials or rivals, key=lambda other: other.occurred_at, reverse=True)
