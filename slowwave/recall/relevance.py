"""Decides which of the ranked items are relevant at all."""

import heapq

from slowwave.model.policy.recall import Recall
from slowwave.recall.question import Question
from slowwave.recall.ranker import Nearness, Ranked

TAIL = 0.25  # an item that scores less than this share of the best is not relevant
_TERMS = 8  # a long query is related if so much of it is
_CONSIDERED = 10
# The share of the usual bar that is left when the query names a known speaker, or is a list of keywords.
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
        return [] if question.vague else [e for e in ranked if e.evidence >= (bar / 2 if likeness(e) >= 1 else bar)]
    if question.vague and (question.speakers or question.spans):
        return ranked
    ease = _KNOWN_SPEAKER if question.speakers else _KEYWORDS if question.keywords else 1
    bar = policy.relevance * ease * asked
    if not any(each.evidence >= bar or likeness(each) >= max(ease, 0.5) for each in ranked[:_CONSIDERED]):
        return []
    # A turn may be relevant for its place in a conversation. Anything else must touch the subject itself.
    least = TAIL * max(each.evidence for each in ranked[:_CONSIDERED])
    return [e for e in ranked if e.entry.place >= 0 or e.evidence >= least or likeness(e) >= 0.5]
