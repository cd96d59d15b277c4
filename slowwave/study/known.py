"""The facts, rules and fixes that a conversation may bear on."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from datetime import tzinfo

from slowwave.knowledge.projects import canonical
from slowwave.knowledge.statements.topics import topic
from slowwave.knowledge.withdrawal import item_states
from slowwave.model.item import Item, fingerprint
from slowwave.model.kinds.queue import Task
from slowwave.model.report import one_line
from slowwave.warehouse.snapshot import Snapshot

_SORTS = {"fact": "fact", "constraint": "rule", "task": "possible rule", "fix": "fix", "finding": "finding"}
_MOST_OF_A_KIND = 3000  # the latest
_MOST_OWN, _MOST_RELATED = 80, 25
_FEWEST_SHARED = 3


def label(item: Item) -> str:
    return fingerprint(item.id)[:6]


def wording(item: Item) -> str:
    return (Task.of(item).rule or "") if item.kind == "task" else item.text


class Known:
    """What stands in the memory, by label. It grows as a teacher's notes are taken."""

    def __init__(self, snapshot: Snapshot):
        self.snapshot = snapshot
        self.items: dict[str, Item] = {}
        self._words: dict[str, frozenset[str]] = {}
        found = [item for kind in _SORTS for item in snapshot.find(kind=kind, order="-seq", limit=_MOST_OF_A_KIND)]
        states = item_states(snapshot, found)
        self.add(item for item in found if states[item.id] == "active")

    def add(self, items: Iterable[Item]) -> None:
        for item in items:
            self.items = self.items if item.replaces is None else self._without(item.replaces)
            if item.kind in _SORTS and wording(item):
                self.items[label(item)], self._words[label(item)] = item, frozenset(topic(wording(item)))

    def _without(self, id: str) -> dict[str, Item]:
        return {name: item for name, item in self.items.items() if item.id != id}

    def written(self, evidence: Sequence[Item], zone: tzinfo) -> str:
        """What was already found in this evidence, then what shares most of its rarer words."""
        turns = {item.id: number for number, item in enumerate(evidence, 1)}
        projects = {canonical(self.snapshot, name) for name in {name for item in evidence for name in item.context}}
        own = sorted((i for i in self.items.values() if i.sources[0] in turns), key=lambda i: turns[i.sources[0]])
        others = {
            name: self._words[name]
            for name, item in self.items.items()
            if item.sources[0] not in turns
            and (not item.context or canonical(self.snapshot, item.context[0]) in projects)
        }
        said = [frozenset(topic(item.text[:2000])) for item in evidence if item.origin == "person"]
        lines = [_line(item, f"turn {turns[item.sources[0]]}") for item in own[:_MOST_OWN]]
        for item in (self.items[name] for name in _related(others, said)):
            lines.append(_line(item, f"{item.occurred_at.astimezone(zone):%Y-%m-%d}"))
        return "\n".join(lines) or "Nothing."


def _related(known: dict[str, frozenset[str]], said: Sequence[frozenset[str]]) -> list[str]:
    having = Counter(word for words in known.values() for word in words)
    scores = {}
    for name, words in known.items():
        if shared := [words & each for each in said if len(words & each) >= min(_FEWEST_SHARED, len(words) or 1)]:
            rarity = max(sum(math.log(1 + len(known) / having[word]) for word in each) for each in shared)
            scores[name] = rarity / math.sqrt(len(words))
    # In a small memory everything is shown: "I sold it and bought a Volvo" shares no word with "I drive a Golf".
    ranked = sorted(known, key=lambda name: (-round(scores.get(name, 0), 6), name))
    return ranked if len(ranked) <= _MOST_RELATED else [name for name in ranked[:_MOST_RELATED] if name in scores]


def _line(item: Item, origin: str) -> str:
    return f"{label(item)} ({_SORTS[item.kind]}, {origin}) {one_line(wording(item), 200)}"
