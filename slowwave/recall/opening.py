"""What a session opens with: the owner's rules, with those that no cycle has read yet, and the briefing."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from slowwave.knowledge.authority import speaks_with_authority
from slowwave.knowledge.constraints import constraints_in_force, pool_contexts
from slowwave.knowledge.supersession import successors
from slowwave.knowledge.withdrawal import standing_rules, withdrawn_outright
from slowwave.model.item import Item
from slowwave.model.kinds.knowledge import Constraint
from slowwave.model.quotations import instructed, quoted
from slowwave.model.report import one_line
from slowwave.recall.excerpts import CITATION
from slowwave.recall.scope import applies
from slowwave.warehouse.backlog import CONSOLIDATED
from slowwave.warehouse.snapshot import Snapshot

_NEWEST_MESSAGES = 200  # a larger backlog is an import, which can wait for its cycle
_CHARACTERS = 3000

_BRIEFING_CHARACTERS = 6000  # the client keeps only about 10,000 of a hook's text


class Opening(NamedTuple):
    blocks: list[str]
    ids: list[str]  # of what they show


def opening(
    snapshot: Snapshot,
    contexts: Sequence[str],
    rules: Sequence[Item],
    withheld: Collection[str],
    warnings: Sequence[str],
    *,
    branch: str | None = None,
    for_subagent: bool = False,
) -> Opening:
    from slowwave.recall.briefing import NOTHING, brief

    budget = min(snapshot.policy.recall.briefing_characters, _BRIEFING_CHARACTERS)
    text = brief(
        snapshot,
        budget,
        contexts,
        rules,
        withheld,
        warnings,
        branch=branch,
        for_subagent=for_subagent,
        with_rules=False,
    ).text
    blocks = as_instructions(rules), None if text == NOTHING else quoted(text)
    ids = [*(id for rule in rules for id in (rule.id, *rule.sources)), *CITATION.findall(text)]
    return Opening([block for block in blocks if block], ids)


def owners_rules(snapshot: Snapshot, contexts: Collection[str] | None) -> list[Item]:
    """Newest first. A rule that is not stored yet has the `seq` 0."""
    rules, fresh = constraints_in_force(snapshot, contexts), _fresh(snapshot, contexts)
    if fresh:
        pool_contexts(snapshot, fresh)
        positions = standing_rules(snapshot, contexts)[1] | {r.id: Constraint.of(r).positions or {} for r in fresh}
        replaced = successors([*rules, *fresh], positions)
        stored = {rule.text for rule in rules if rule.id not in replaced}
        fresh = list(
            {rule.text: rule for rule in fresh if rule.id not in replaced and rule.text not in stored}.values()
        )
        rules = [*fresh, *(rule for rule in rules if rule.id not in replaced)]
    return rules


def citation(rule: Item) -> str:
    return rule.id if rule.seq else rule.sources[0]


def as_instructions(rules: Sequence[Item]) -> str | None:
    lines: list[str] = []
    for rule in rules:
        if sum(map(len, lines)) > _CHARACTERS:
            lines.append(f"There are {len(rules) - len(lines)} more, which the recall tool gives.")
            break
        lines.append(f"- {one_line(rule.text, 400)} [#{citation(rule)}]")
    return instructed("\n".join(lines)) if lines else None


def _fresh(snapshot: Snapshot, contexts: Collection[str] | None) -> list[Item]:
    newest = snapshot.find(
        kind="message", key=None, origin="person", order="-seq", limit=_NEWEST_MESSAGES, derived=False
    )
    owners = snapshot.policy.beliefs.owners
    unread = [m for m in newest if not snapshot.processed(CONSOLIDATED, m) and speaks_with_authority(m, owners)]
    if not unread:
        return []
    from slowwave.knowledge.extraction import extracted

    gone = withdrawn_outright(snapshot, unread)
    found = extracted([message for message in unread if message.id not in gone], snapshot.policy)
    return [item for item in found if item.kind == "constraint" and applies(item.context, contexts)]
