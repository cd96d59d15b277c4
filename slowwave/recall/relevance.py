"""Decides which of the ranked items are relevant at all."""

import heapq
from collections.abc import Collection

from slowwave.model.policy.recall import Recall
from slowwave.recall.question import Question
from slowwave.recall.ranking import Ranked

TAIL = 0.35  # an item that scores less than this share of the best is not relevant
_TERMS = 8  # a long query is related if so much of it is
_KNOWN_SPEAKER, _KEYWORDS = 0.25, 0.15  # each lowers the bar
_CONSIDERED = 10


def relevant(
    ranked: list[Ranked], question: Question, policy: Recall, strict: float | None, alike: Collection[int] = ()
) -> list[Ranked]:
    """`strict` is the worth of a rare word: at least so much must be asked. `alike` holds refs close in meaning."""
    ranked = [each for each in ranked if each.score >= TAIL * ranked[0].score]
    asked = sum(heapq.nlargest(_TERMS, (term.worth for term in question.terms if term.topical)))
    if strict is not None:
        bar = policy.strict_relevance * max(asked, 1.5 * strict)
        return [each for each in ranked if each.evidence >= (bar / 2 if each.entry.ref in alike else bar)]
    share = policy.relevance - max(_KNOWN_SPEAKER * bool(question.speakers), _KEYWORDS * question.keywords)
    related = any(each.evidence >= share * asked or each.entry.ref in alike for each in ranked[:_CONSIDERED])
    return ranked if related else []
