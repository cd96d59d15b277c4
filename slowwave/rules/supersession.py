"""Which standing rules replace which. A rule takes `positions`: a choice on each of its topics."""

from collections.abc import Iterable, Mapping

from slowwave.model.item import Item
from slowwave.rules.beliefs import said_order

Positions = Mapping[str, str]


def successors(rules: Iterable[Item], positions: Mapping[str, Positions]) -> dict[str, Item]:
    """For each rule that was replaced, the first later rule of the same context that chose otherwise."""
    found: dict[str, Item] = {}
    running: dict[tuple[frozenset[str], str], tuple[str, list[str]]] = {}
    for rule in sorted(rules, key=said_order):
        for topic, choice in positions[rule.id].items():
            place = frozenset(rule.context), topic
            earlier_choice, earlier = running.get(place, (choice, []))
            if earlier_choice != choice:
                for id in earlier:
                    found.setdefault(id, rule)
                earlier = []
            earlier.append(rule.id)
            running[place] = choice, earlier
    return found


def disagree(one: Positions, other: Positions) -> bool:
    return any(other.get(topic, choice) != choice for topic, choice in one.items())
