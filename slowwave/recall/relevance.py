"""Decides which of the ranked items are relevant at all."""

import heapq

from slowwave.model.policy.recall import Recall
from slowwave.recall.entries import Entry
from slowwave.recall.priors import LONG
from slowwave.recall.question import Question
from slowwave.recall.ranker import Nearness, Ranked
from slowwave.recall.scope import searched_kinds

TAIL = 0.25  # an item that scores less than this share of the best is not relevant
_TERMS = 8  # a long query is related if so much of it is
_RAW = searched_kinds(["tool_call", "experience", "digest"])
_CONSIDERED = 10
_UNASKED = 3  # rare words: what a prompt counts as at least, when it asks no question
# The share of the usual bar that is left when the query names a known speaker, or has a date or only keywords.
_KNOWN_SPEAKER, _KEYWORDS = 0.3, 0.6


def relevant(
    ranked: list[Ranked], question: Question, policy: Recall, strict: float | None, nearness: Nearness | None
) -> list[Ranked]:
    """Nothing, unless one of the best holds enough of the query's subject, or is near it in meaning.

    `strict` is the worth of a rare word. With it, each item must pass by itself, and on more than one common word.
    """
    best = ranked[0].score if ranked else 0
    if question.vague and question.spans:
        best = min(best, 1)  # a text that spells the date out must not hide the rest of that day
    ranked = [each for each in ranked if each.score >= TAIL * best]
    asked = sum(heapq.nlargest(_TERMS, (term.worth for term in question.terms if term.topical)))

    def likeness(each: Ranked) -> float:
        return close.likeness if nearness and (close := nearness.items.get(each.entry.ref)) else 0

    if strict is not None:
        bar = policy.strict_relevance * max(asked, 1.5 * strict)
        if not question.inquires:
            bar = max(bar, policy.strict_relevance * _UNASKED * strict)
            ranked = [each._replace(evidence=_own_evidence(each.entry, question)) for each in ranked]
        ranked = [each for each in ranked if _informs(each.entry, question)]
        return [] if question.vague else [e for e in ranked if e.evidence >= (bar / 2 if likeness(e) >= 1 else bar)]
    if question.vague and (question.speakers or question.spans):
        return ranked
    ease = _KNOWN_SPEAKER if question.speakers else _KEYWORDS if question.keywords or question.spans else 1
    bar = policy.relevance * ease * asked
    if not any(each.evidence >= bar or likeness(each) >= max(ease, 0.5) for each in ranked[:_CONSIDERED]):
        return []
    # A turn may be relevant for its place in a conversation. Anything else must touch the subject itself.
    least = TAIL * max(each.evidence for each in ranked[:_CONSIDERED])
    return [e for e in ranked if e.entry.place >= 0 or e.evidence >= least or likeness(e) >= 0.5]


def _own_evidence(entry: Entry, question: Question) -> float:
    """Without the turns around it, and without related words."""
    return sum(term.worth for term in question.terms if term.topical and f" {term.stem} " in entry.stems)


def _informs(entry: Entry, question: Question) -> bool:
    """Whether it is worth adding to a prompt. The talk around earlier work is, only if the prompt asks about it."""
    if entry.kind in _RAW or "narrates" in entry.manner or "requests" in entry.manner:
        return False
    if question.inquires:
        return True
    if entry.kind == "message":
        return entry.origin == "person" and "asks" not in entry.manner and entry.size <= LONG
    return entry.kind not in ("handoff", "command")
