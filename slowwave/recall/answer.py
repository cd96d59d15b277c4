"""Puts a recall together: what must come first, then the matches, within a limit and a budget."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain, zip_longest

from slowwave.model.kinds.evidence import SPOKEN
from slowwave.recall.excerpts import excerpt
from slowwave.recall.hits import Hit
from slowwave.recall.reports import Reason

SHORTEST_EXCERPT = 60
USUAL_EXCERPT = 300  # characters, when the budget is tight: a few whole thoughts answer more than many scraps
LONGEST_EXCERPT = 600
_READ_WHOLE = 2500
# What comes first without matching may take so many characters with no budget, or so much of one.
_BRIEF, _BRIEF_SHARE, _LEAST_BRIEF = 800, 0.12, 200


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


def choose(urgent: Sequence[Sequence[Choice]], hits: Sequence[Hit], limit: int, budget: int | None) -> Answer:
    """What comes first is never cut short. Unless it matches the query, it takes none of the `limit` places."""
    pressing = {choice.hit.item.id: choice for group in urgent for choice in group}
    matches = [_as_choice(hit, pressing) for hit in hits]
    chosen = _first([match for match in matches[:limit] if match.reason != "match"], urgent, budget)
    waiting = [match for match in matches[:limit] if match.hit.item.id not in chosen]
    used = sum(len(choice.hit.passage) for choice in chosen.values())
    left = len(waiting) * LONGEST_EXCERPT if budget is None else budget - used
    clipped = False
    for place, match in enumerate(waiting):
        hit, size = match.hit, len(match.hit.passage)
        # Short matches further down leave their room to this one.
        needed = sum(min(len(later.hit.passage), USUAL_EXCERPT) for later in waiting[place + 1 :])
        room = min(left, LONGEST_EXCERPT, max(USUAL_EXCERPT, left - needed))
        if size > room:
            if match.reason != "match" or room < (SHORTEST_EXCERPT if chosen else 2):
                continue
            match = Choice("match", replace(hit, passage=excerpt(_source(hit), hit.asked, room)))
            clipped = clipped or room < LONGEST_EXCERPT
        chosen[hit.item.id] = match
        left -= len(match.hit.passage)
    offered = pressing | {match.hit.item.id: match for match in matches}
    omitted = Counter[str](choice.reason for id, choice in offered.items() if id not in chosen)
    order = ("constraint", "overdue", "warning", "match")
    return Answer(sorted(chosen.values(), key=lambda c: order.index(c.reason)), omitted, not omitted and not clipped)


def _source(hit: Hit) -> str:
    """The answer may stand just outside the passage that matched."""
    return hit.item.text.strip() if hit.item.kind in SPOKEN and len(hit.item.text) <= _READ_WHOLE else hit.passage


def _first(leading: list[Choice], urgent: Sequence[Sequence[Choice]], budget: int | None) -> dict[str, Choice]:
    """Those that match lead, then the groups take turns. They and the head of each group may fill half the budget."""
    half = float("inf") if budget is None else budget / 2
    brief = _BRIEF if budget is None else min(half, max(_LEAST_BRIEF, budget * _BRIEF_SHARE))
    favoured = {choice.hit.item.id for choice in (*leading, *(group[0] for group in urgent if group))}
    chosen: dict[str, Choice] = {}
    used = 0
    for choice in chain(leading, filter(None, chain.from_iterable(zip_longest(*urgent)))):
        id, size = choice.hit.item.id, len(choice.hit.passage)
        if id not in chosen and used + size <= (half if id in favoured else brief):
            chosen[id] = choice
            used += size
    return chosen


def _as_choice(hit: Hit, pressing: dict[str, Choice]) -> Choice:
    """A rule may match in an earlier saying than the one that stands for it."""
    known = pressing.get(hit.item.id)
    if known is None and hit.item.kind == "constraint":
        known = next((choice for choice in pressing.values() if hit.item.id in choice.sayings), None)
    if known:
        return Choice(known.reason, replace(known.hit, score=hit.score))
    return Choice("warning" if hit.status == "revoked" else "match", hit)
