"""The words that claims rest on."""

from collections.abc import Sequence
from dataclasses import dataclass

from slowwave.dashboard.quotes import Quote, quotes, quotes_by_id
from slowwave.knowledge.withdrawal import withdrawals
from slowwave.warehouse.snapshot import Snapshot

_SHOWN = 3


@dataclass(frozen=True)
class Ground:
    claim: Quote
    sources: list[Quote]  # empty for a claim that was declared without evidence
    ended_by: Quote | None


@dataclass(frozen=True)
class Grounds:
    shown: list[Ground]
    earlier: int  # claims that said the same


def grounds_of(snapshot: Snapshot, groups: Sequence[Sequence[str]]) -> list[Grounds]:
    """For each group of claims, oldest first, the evidence of its latest few."""
    claims = quotes_by_id(snapshot, (id for group in groups for id in group[-_SHOWN:]))
    items = [claim.item for claim in claims.values()]
    cited = {item.id: [id for id in item.sources[:_SHOWN] if id != item.id] for item in items}
    sources = quotes_by_id(snapshot, (id for ids in cited.values() for id in ids))
    causes = withdrawals(snapshot, items)
    endings = quotes(snapshot, causes.values())

    def ground(id: str) -> Ground:
        found = [sources[source] for source in cited[id] if source in sources]
        return Ground(claims[id], found, endings[causes[id].id] if id in causes else None)

    return [
        Grounds([ground(id) for id in group[-_SHOWN:] if id in claims], max(len(group) - _SHOWN, 0)) for group in groups
    ]
