"""Says of each result how far it can be relied on."""

from collections import defaultdict
from collections.abc import Collection, Sequence

from slowwave.knowledge.beliefs import claim_statuses
from slowwave.knowledge.validity import validities
from slowwave.recall.answer import Choice
from slowwave.recall.entries import text_of
from slowwave.recall.reports import Recalled
from slowwave.warehouse.selections import dependents_of_kind
from slowwave.warehouse.snapshot import Snapshot

_MOST_SOURCES = 50


def marked(snapshot: Snapshot, chosen: Sequence[Choice], context: Collection[str] | None) -> list[Recalled]:
    items = [choice.hit.item for choice in chosen]
    validity = validities(snapshot, [item for item in items if item.needs_all or item.needs_any])
    doubts = _doubts(snapshot, [item.id for item in items if item.kind in ("message", "note")], context or ())
    return [
        Recalled(
            id=item.id,
            kind="skill" if item.kind == "revision" else item.kind,
            text=hit.passage,
            excerpt=len(hit.passage) < len(text_of(item).strip()),
            reason=choice.reason,
            occurred_at=item.occurred_at,
            actor=item.actor,
            origin=item.origin,
            conversation=item.conversation,
            context=item.context,
            status=doubts.get(item.id, hit.status),
            validity=validity.get(item.id, "current"),
            sources=hit.sources[:_MOST_SOURCES],
            score=round(hit.score, 4),
        )
        for choice in chosen
        for hit, item in [(choice.hit, choice.hit.item)]
    ]


def _doubts(snapshot: Snapshot, ids: list[str], context: Collection[str]) -> dict[str, str]:
    """A text is outdated or contested if a belief that rests on it is."""
    claims = dependents_of_kind(snapshot, ids, "claim") if ids else []
    statuses, resting = claim_statuses(snapshot, claims, context), defaultdict(set)
    for claim in claims:
        for source in claim.sources:
            resting[source].add(statuses[claim.id])
    doubted = {
        id: found for id, found in resting.items() if not found.isdisjoint(("contested", "superseded", "retracted"))
    }
    return {id: "contested" if "contested" in found else "outdated" for id, found in doubted.items()}
