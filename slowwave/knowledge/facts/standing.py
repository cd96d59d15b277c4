"""What became of a fact. Computed on reading; the view `facts` gives the same answers."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from typing import Literal, NamedTuple

from slowwave.knowledge.claims import said_order
from slowwave.knowledge.withdrawal import withdrawn_outright
from slowwave.model.item import Item
from slowwave.model.kinds.facts import FactLink
from slowwave.warehouse.snapshot import Snapshot

FactStatus = Literal["current", "outdated", "contested", "retracted"]


class Standing(NamedTuple):
    fact: Item
    status: FactStatus
    by: list[Item]  # the facts that replaced or contest it, newest first


def standings(snapshot: Snapshot, facts: Collection[Item]) -> dict[str, Standing]:
    """By the fact's id."""
    links = snapshot.targeting((fact.id for fact in facts), "fact_link")
    others = snapshot.fetch({FactLink.of(link).by for link in links})
    leads = [lead for fact in facts for lead in fact.needs_any]
    gone = withdrawn_outright(snapshot, [*facts, *others.values()], also=leads)
    rivals: defaultdict[tuple[str | None, str], list[Item]] = defaultdict(list)
    for link in links:
        if (by := FactLink.of(link).by) in others and by not in gone:
            rivals[link.target, FactLink.of(link).status].append(others[by])

    def standing(fact: Item) -> Standing:
        if cause := next(filter(None, map(gone.get, (fact.id, *fact.needs_any))), None):
            return Standing(fact, "retracted" if cause.kind in ("retract", "retirement") else "outdated", [])
        for status in ("outdated", "contested"):
            if by := rivals.get((fact.id, status)):
                return Standing(fact, status, sorted(by, key=said_order, reverse=True))
        return Standing(fact, "current", [])

    return {fact.id: standing(fact) for fact in facts}


def standings_by_source(snapshot: Snapshot, evidence: Iterable[str]) -> dict[str, list[Standing]]:
    """By the id of the message that told them. A message that told no fact is left out."""
    facts = [item for item in snapshot.dependents(evidence) if item.kind == "fact"]
    found: defaultdict[str, list[Standing]] = defaultdict(list)
    for standing in standings(snapshot, facts).values():
        found[standing.fact.sources[0]].append(standing)
    return dict(found)
