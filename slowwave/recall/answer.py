"""Puts a recall together: what must come first, then the matches, within a limit and a budget."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

from slowwave.model.item import Item
from slowwave.recall.reports import Reason

SHORTEST_EXCERPT = 60


@dataclass(frozen=True, slots=True)
class Choice:
    reason: Reason
    item: Item
    text: str
    score: float | None = None


def choose(
    first: Sequence[Choice], matches: Sequence[Choice], limit: int, budget: int | None
) -> tuple[list[Choice], Counter[str], bool]:
    """What fits, how many of each reason did not, and whether a text was cut short.

    What comes first is never cut short, and may fill half the budget. It has half the places too, and any that the
    matches leave.
    """
    room = float("inf") if budget is None else budget
    urgent = {choice.item.id: choice for choice in first}
    places = max(-(-limit // 2), limit - sum(match.item.id not in urgent for match in matches))
    scores = {match.item.id: match.score for match in matches}
    chosen: dict[str, Choice] = {}
    used = 0
    for choice in sorted(first, key=lambda choice: -(scores.get(choice.item.id) or 0)):
        if len(chosen) < places and used + len(choice.text) <= room / 2:
            chosen[choice.item.id] = replace(choice, score=scores.get(choice.item.id))
            used += len(choice.text)
    clipped = False
    for match in matches:
        if match.item.id in chosen or len(chosen) == limit:
            continue
        if match.item.id in urgent:
            match = replace(urgent[match.item.id], score=match.score)
        if used + len(match.text) > room:
            left = int(room - used)
            if match.reason != "match" or left < (SHORTEST_EXCERPT if chosen else 2):
                continue
            match, clipped = replace(match, text=match.text[: left - 1].rstrip() + "…"), True
        chosen[match.item.id] = match
        used += len(match.text)
    offered = {choice.item.id: choice.reason for choice in (*matches, *first)}
    omitted = Counter[str](reason for id, reason in offered.items() if id not in chosen)
    return sorted(chosen.values(), key=lambda choice: choice.reason == "match"), omitted, clipped
