"""Puts a recall together: what must come first, then the matches, within a limit and a budget."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain, zip_longest

from slowwave.recall.excerpts import shortened
from slowwave.recall.hits import Hit
from slowwave.recall.reports import Reason

SHORTEST_EXCERPT = 60


@dataclass(frozen=True, slots=True)
class Choice:
    reason: Reason
    hit: Hit
    sayings: frozenset[str] = frozenset()  # of a rule: the id of each time that it was said


@dataclass(frozen=True, slots=True)
class Answer:
    chosen: list[Choice]
    omitted: Counter[str]  # by reason
    complete: bool


def choose(
    urgent: Sequence[Sequence[Choice]], hits: Sequence[Hit], query: str, limit: int, budget: int | None
) -> Answer:
    """What comes first is never cut short, and may fill half the budget. It has half the places, and any left over.

    Those that also match the query lead; then the groups of `urgent` take turns.
    """
    room = float("inf") if budget is None else budget
    pressing = {choice.hit.item.id: choice for group in urgent for choice in group}
    matches = [_as_choice(hit, pressing) for hit in hits]
    leading = [match for match in matches if match.reason != "match"]
    places = max(-(-limit // 2), limit - len(matches) + len(leading))
    chosen: dict[str, Choice] = {}
    used = 0
    for choice in chain(leading, filter(None, chain.from_iterable(zip_longest(*urgent)))):
        if len(chosen) == places:
            break
        if choice.hit.item.id not in chosen and used + len(choice.hit.passage) <= room / 2:
            chosen[choice.hit.item.id] = choice
            used += len(choice.hit.passage)
    clipped = False
    for match in matches:
        if match.hit.item.id in chosen or len(chosen) == limit:
            continue
        if used + len(match.hit.passage) > room:
            left = int(room - used)
            if match.reason != "match" or left < (SHORTEST_EXCERPT if chosen else 2):
                continue
            match = Choice("match", replace(match.hit, passage=shortened(match.hit.passage, query, left)))
            clipped = True
        chosen[match.hit.item.id] = match
        used += len(match.hit.passage)
    offered = pressing | {match.hit.item.id: match for match in matches}
    omitted = Counter[str](choice.reason for id, choice in offered.items() if id not in chosen)
    order = ("constraint", "overdue", "warning", "match")
    return Answer(sorted(chosen.values(), key=lambda c: order.index(c.reason)), omitted, not omitted and not clipped)


def _as_choice(hit: Hit, pressing: dict[str, Choice]) -> Choice:
    """A rule may match in an earlier saying than the one that stands for it."""
    known = pressing.get(hit.item.id)
    if known is None and hit.item.kind == "constraint":
        known = next((choice for choice in pressing.values() if hit.item.id in choice.sayings), None)
    if known:
        return Choice(known.reason, replace(known.hit, score=hit.score))
    return Choice("warning" if hit.status == "revoked" else "match", hit)
