"""The standing rules that apply."""

from collections import defaultdict
from collections.abc import Collection

from slowwave.knowledge.authority import is_extracted
from slowwave.knowledge.claims import said_order
from slowwave.knowledge.projects import canonical
from slowwave.knowledge.supersession import meaning, overrides, successors
from slowwave.knowledge.withdrawal import standing_rules
from slowwave.model.item import Item
from slowwave.text.names import name_key
from slowwave.warehouse.snapshot import Snapshot


def constraints_in_force(snapshot: Snapshot, context: Collection[str] | None) -> list[Item]:
    """Newest first, and each once however often it was said. With no context (None), those of every context."""
    return [sayings[0] for sayings in rules_in_force(snapshot, context)]


def pool_contexts(snapshot: Snapshot, rules: list[Item]) -> None:
    """Gives each rule its project's main name, so that one said in a worktree replaces one said in a clone."""
    for rule in rules:
        rule.context = sorted({canonical(snapshot, name) for name in rule.context})


def rules_in_force(snapshot: Snapshot, context: Collection[str] | None) -> list[list[Item]]:
    """For each rule, every time that it was said, newest first."""
    rules, positions = standing_rules(snapshot, context)
    pool_contexts(snapshot, rules)
    replaced = successors(rules, positions)
    sayings: defaultdict[object, list[Item]] = defaultdict(list)
    for rule in sorted(rules, key=said_order, reverse=True):
        if rule.id not in replaced:
            # A declared rule is folded only into one of the very same words.
            gist = (is_extracted(rule) and tuple(meaning(positions[rule.id]))) or name_key(rule.text)
            sayings[frozenset(rule.context), gist].append(rule)
    if context is None:
        return list(sayings.values())
    scoped = [said[0] for said in sayings.values() if said[0].context]
    by_topic: defaultdict[str, list[Item]] = defaultdict(list)
    for rule in scoped:
        for topic in positions[rule.id]:
            by_topic[topic].append(rule)

    def outranked(rule: Item) -> bool:
        return any(
            set(other.context) > set(rule.context) and overrides(positions[other.id], positions[rule.id])
            for topic in positions[rule.id]
            for other in by_topic.get(topic, ())
        )

    return [said for said in sayings.values() if not outranked(said[0])]
