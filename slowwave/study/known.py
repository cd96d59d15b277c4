"""The facts, rules and fixes that a conversation may bear on."""

import math
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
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
_MOST_OWN, _FEWEST_RELATED, _MOST_RELATED = 150, 15, 100
_FEWEST_SHARED = 2


def label(item: Item) -> str:
    return fingerprint(item.id)[:6]


def wording(item: Item) -> str:
    return (Task.of(item).rule or "") if item.kind == "task" else item.text


class Known:
    """What stands in the memory, by label. It grows as a teacher's notes are taken, before they are stored."""

    def __init__(self, snapshot: Snapshot):
        self.snapshot = snapshot
        self.items: dict[str, Item] = {}
        self._words: dict[str, frozenset[str]] = {}
        self._made: dict[str, Item] = {}
        self._relabelled: dict[str, str] = {}
        found = [item for kind in _SORTS for item in snapshot.find(kind=kind, order="-seq", limit=_MOST_OF_A_KIND)]
        states = item_states(snapshot, found)
        self._list(item for item in found if states[item.id] == "active")

    def add(self, made: Sequence[Item]) -> None:
        self._made |= {item.id: item for item in made}
        if gone := {item.replaces for item in made if item.replaces}:
            self.items = {name: item for name, item in self.items.items() if item.id not in gone}
        self._list(made)

    def _list(self, items: Iterable[Item]) -> None:
        for item in items:
            if item.kind in _SORTS and wording(item):
                self.items[label(item)], self._words[label(item)] = item, frozenset(topic(wording(item)))

    def reworded(self, old: Item, new: Item) -> None:
        """Later notes may still know it by its old label."""
        self._relabelled[label(old)] = label(new)

    def rewording(self, old: Item) -> Item | None:
        return self.items.get(self._relabelled.get(label(old), ""))

    def labelled(self, name: str) -> Item | None:
        return self.items.get(name) or self.items.get(self._relabelled.get(name, ""))

    def get(self, id: str) -> Item:
        return self._made.get(id) or self.snapshot.get(id)

    def resting_on(self, ids: Collection[str], kind: str) -> list[Item]:
        made = (item for item in self._made.values() if any(id in ids for id in item.needs_all))
        return [item for item in (*self.snapshot.dependents(ids), *made) if item.kind == kind]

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
    """The best match of each turn, then the second best of each, and so on."""
    most = min(_FEWEST_RELATED + 2 * len(said), _MOST_RELATED)
    if len(known) <= most:  # all of a small memory: "I sold it and bought a Volvo" shares no word with "I drive a Golf"
        return sorted(known)
    having = Counter(word for words in known.values() for word in words)
    ranked: list[tuple[int, tuple[float, str]]] = []
    for turn in said:
        scores = [
            (-round(sum(math.log(1 + len(known) / having[word]) for word in shared) / math.sqrt(len(words)), 6), name)
            for name, words in known.items()
            if len(shared := words & turn) >= min(_FEWEST_SHARED, len(words) or 1)
        ]
        ranked += enumerate(sorted(scores)[:most])
    return list(dict.fromkeys(name for _, (_, name) in sorted(ranked)))[:most]


def _line(item: Item, origin: str) -> str:
    return f"{label(item)} ({_SORTS[item.kind]}, {origin}) {one_line(wording(item), 200)}"
