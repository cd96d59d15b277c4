"""Fixes that a teacher or a person gave for a failure that no session had got past. Hooks read them."""

from collections.abc import Collection

from slowwave.knowledge.withdrawal import item_states
from slowwave.model.item import Item, fingerprint
from slowwave.model.kinds.awareness import StoredAnswer
from slowwave.model.kinds.teachers import Assessment
from slowwave.warehouse.filters import Prefix
from slowwave.warehouse.snapshot import Snapshot

BY_OUTCOME = "outcome"
_KEY = "failure-"
_LONGEST = 500


def failure_key(project: str, signature: str) -> str:
    """Of the question about a failure, and so of its answers."""
    return _KEY + fingerprint(project, signature)


def suggestions(snapshot: Snapshot, contexts: Collection[str] | None) -> list[Item]:
    """Those that still stand."""
    answers = [answer for answer in snapshot.find(kind="answer", key=Prefix(_KEY)) if answer.text]
    answers = [each for each in answers if contexts is None or not each.context or set(each.context) & set(contexts)]
    states = item_states(snapshot, answers)
    return [answer for answer in answers if states[answer.id] == "active"]


def outcomes(snapshot: Snapshot, suggestion: Item) -> list[Item]:
    """One for each time that it was tried."""
    assessed = snapshot.targeting([StoredAnswer.of(suggestion).call or suggestion.id], "assessment")
    return [each for each in assessed if Assessment.of(each).by == BY_OUTCOME]


def offered(snapshot: Snapshot, suggestion: Item) -> str:
    from slowwave.model.report import one_line  # loads pydantic, which the hooks around tool calls must not wait for

    answer, scores = StoredAnswer.of(suggestion), [Assessment.of(each).score for each in outcomes(snapshot, suggestion)]
    who = f'The teacher "{answer.teacher}"' if answer.teacher else suggestion.actor
    record = f"worked {sum(scores):.0f} of {len(scores)} times" if scores else "untried"
    return f"{who} suggests ({record}): {one_line(answer.answer, _LONGEST)}"
