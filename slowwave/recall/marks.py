"""Says of each result how far it can be relied on."""

from collections.abc import Sequence

from slowwave.knowledge.validity import validities
from slowwave.recall.answer import Choice
from slowwave.recall.entries import dated, text_of
from slowwave.recall.reports import Recalled, Rival
from slowwave.warehouse.snapshot import Snapshot

_MOST_SOURCES = 50


def marked(snapshot: Snapshot, chosen: Sequence[Choice]) -> list[Recalled]:
    items = [choice.hit.item for choice in chosen]
    validity = validities(snapshot, [item for item in items if item.needs_all or item.needs_any])
    return [
        Recalled(
            id=item.id,
            kind="skill" if item.kind == "revision" else item.kind,
            text=hit.passage,
            excerpt=len(hit.passage) < len(text_of(item).strip()),
            reason=choice.reason,
            occurred_at=dated(item),
            actor=item.actor,
            origin=item.origin,
            conversation=item.conversation,
            context=item.context,
            status=hit.status,
            by=Rival(id=hit.by[0].id, text=hit.by[0].text) if hit.by else None,
            copies=hit.copies,
            validity=validity.get(item.id, "current"),
            sources=hit.sources[:_MOST_SOURCES],
            score=round(hit.score, 4),
            arrival=item.seq,
            timezone=snapshot.policy.timezone,
        )
        for choice in chosen
        for hit, item in [(choice.hit, choice.hit.item)]
    ]
