"""Which standing rules replace which. A rule takes `positions`: a choice on each of its topics."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

from slowwave.knowledge.claims import said_order
from slowwave.model.item import Item

Positions = Mapping[str, str]
# Marks a choice that can be replaced but replaces nothing: "use Redis for caching" need not exclude another cache.
LOOSELY = "~"


def successors(rules: Iterable[Item], positions: Mapping[str, Positions]) -> dict[str, Item]:
    """For each rule that was replaced, the first later rule of the same context that chose otherwise."""
    found: dict[str, Item] = {}
    running: defaultdict[tuple[frozenset[str], str], dict[str, list[str]]] = defaultdict(dict)
    for rule in sorted(rules, key=said_order):
        for topic, choice in positions[rule.id].items():
            chosen = running[frozenset(rule.context), topic]
            if not choice.startswith(LOOSELY):
                for other in chosen.keys() - {choice}:
                    for id in chosen.pop(other):
                        found.setdefault(id, rule)
            chosen.setdefault(choice.removeprefix(LOOSELY), []).append(rule.id)
    return found


def overrides(one: Positions, other: Positions) -> bool:
    """Whether following one rule means not following the other."""
    firm = ((topic, choice) for topic, choice in one.items() if not choice.startswith(LOOSELY))
    return any(other.get(topic, choice).removeprefix(LOOSELY) != choice for topic, choice in firm)


def meaning(positions: Positions) -> list[tuple[str, str]]:
    """Equal for two wordings of one rule."""
    return sorted((topic, choice.removeprefix(LOOSELY)) for topic, choice in positions.items())
