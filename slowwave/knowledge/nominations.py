"""Rules that await a person, and the count of how often each was asked for."""

from collections.abc import Sequence

from slowwave.knowledge.projects import canonical
from slowwave.knowledge.statements.topics import topic
from slowwave.knowledge.supersession import meaning
from slowwave.model.item import Item, make_id
from slowwave.model.kinds.knowledge import Constraint, RuleRequest
from slowwave.model.kinds.queue import Task as TaskBody
from slowwave.text.names import name_key
from slowwave.warehouse.snapshot import Snapshot

_SESSIONS = 3  # in which the same request must be made
_FEWEST_WORDS = 3  # "commit and push" is the day's work, however often it is asked for
_MOST_KNOWN = 2000
_ASKS = {
    "pasted": "may have pasted this rule",
    "unsure": "may mean this to last",
    "correction": "corrected the agent",
    "refusal": "refused a call",
    "remember": "asked for this to be remembered",
    "request": "keeps asking",
}


def nomination(rule: Item, evidence: Item, grounds: str = "") -> Item:
    """A task for a person. A rule is nominated once, however often and by whomever it is asked for."""
    gist = meaning(Constraint.of(rule).positions or {}) or name_key(rule.text)
    wording = rule.text.replace("**", "")
    return Item(
        id=make_id("task", "review_constraint", gist, sorted(rule.context)),
        kind="task",
        occurred_at=evidence.occurred_at,
        text=f"{evidence.actor or evidence.principal} {_ASKS.get(grounds, 'asks for a standing rule')}: {wording}",
        context=rule.context,
        target=evidence.id,
        needs_all=[evidence.id],
        body=TaskBody(
            action="review_constraint", priority=0 if evidence.kind == "constraint" else -1, rule=wording
        ).as_dict(),
    )


def request(rule: Item, evidence: Item, nominated: Item | None = None) -> Item:
    """Records one asking, so that it can be counted."""
    return Item(
        id=make_id("rule_request", evidence.id, rule.text),
        kind="rule_request",
        occurred_at=evidence.occurred_at,
        actor=evidence.actor,
        context=rule.context,
        target=nominated.id if nominated else None,
        needs_all=[evidence.id],
        body=RuleRequest(
            wording=rule.text, words=" ".join(sorted(topic(rule.text))), session=evidence.conversation or evidence.id
        ).as_dict(),
    )


def repeated(snapshot: Snapshot, found: Sequence[Item]) -> list[Item]:
    """Nominates each request that has now been made in enough sessions. `found` is what was just extracted."""
    new = [item for item in found if item.kind == "rule_request" and item.target is None]
    if not new:
        return []
    known = snapshot.find(kind="rule_request", target=None, order="-seq", limit=_MOST_KNOWN)
    askings = [
        (each, set(RuleRequest.of(each).words.split())) for each in {a.id: a for a in (*known[::-1], *new)}.values()
    ]
    records: dict[str, Item] = {}
    for asking in new:
        words = set(RuleRequest.of(asking).words.split())
        same = [
            other
            for other, its_words in askings[-_MOST_KNOWN:]
            if len(words & its_words) >= max(_FEWEST_WORDS, 0.6 * len(words | its_words))
            and _projects(snapshot, other) == _projects(snapshot, asking)
        ]
        if len({RuleRequest.of(each).session for each in same}) >= _SESSIONS:
            for record in _nominate(snapshot, same):
                records.setdefault(record.id, record)
    return list(records.values())


def _projects(snapshot: Snapshot, asking: Item) -> set[str]:
    return {canonical(snapshot, name) for name in asking.context}


def _nominate(snapshot: Snapshot, same: list[Item]) -> list[Item]:
    """In the words of the first asking, so that later ones add to its count."""
    first = same[0]
    rule = Item(
        id="",
        kind="constraint",
        occurred_at=first.occurred_at,
        text=RuleRequest.of(first).wording,
        context=first.context,
    )
    task = nomination(rule, snapshot.get(first.sources[0]), "request")
    counted = [
        Item(
            id=make_id("rule_request", task.id, each.id),
            kind="rule_request",
            occurred_at=each.occurred_at,
            target=task.id,
            needs_all=each.needs_all,
            body=each.body,
        )
        for each in same
    ]
    return [task, *counted]
