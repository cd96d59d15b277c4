"""Says of each result how far it can be relied on."""

from collections.abc import Collection, Sequence

from slowwave.knowledge.validity import validities
from slowwave.recall.answer import Choice
from slowwave.recall.reports import Recalled
from slowwave.warehouse.snapshot import Snapshot


def marked(snapshot: Snapshot, chosen: Sequence[Choice], context: Collection[str] | None) -> list[Recalled]:
    validity = validities(snapshot, [choice.item for choice in chosen if choice.item.sources != [choice.item.id]])
    return [
        Recalled(
            id=(item := choice.item).id,
            kind=item.kind,
            text=choice.text,
            excerpt=choice.text != item.text.strip(),
            reason=choice.reason,
            occurred_at=item.occurred_at,
            actor=item.actor,
            origin=item.origin,
            conversation=item.conversation,
            context=item.context,
            status="overdue" if choice.reason == "overdue" else "active",
            validity=validity.get(item.id, "current"),
            sources=item.sources,
            score=choice.score and round(choice.score, 4),
        )
        for choice in chosen
    ]
