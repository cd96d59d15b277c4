"""What speaks for an entry apart from its words: its kind, its manner, its speaker and its time."""

import math

from slowwave.model.kinds import kinds
from slowwave.recall.entries import TURN_BITS, Entry
from slowwave.recall.question import FRAMING, Question

LONG, SHORT = 500, 120  # in characters
DAYS_AFTER = 7  # what happened is often told some days later
_TEACHER = 0.8
_ONLY_THE_DAY = 0.1  # another day, when the query asks about nothing but its day
_FAILURES = {"failed_tool_call": 0.75, "failed_experience": 0.9}


def priors_of(entry: Entry, question: Question) -> dict[str, float]:
    """How far each prior holds, by its name in weights.json. Those that do not hold are left out."""
    priors = dict.fromkeys(entry.manner, 1.0)
    for wanted, manner in question.wants:
        if manner in priors:
            priors[wanted] = 1
    if entry.personal:
        priors["personal"] = entry.personal / 10
        if question.speakers:
            priors["of_themselves"] = entry.personal / 10
            if entry.personal > 0 and "tells_when" in priors:
                priors["news"] = 1
    if entry.start:
        priors["goes_on"] = 1
    if entry.repeats:
        priors["repeats"] = math.log1p(entry.repeats)
    if entry.size > LONG:
        priors["long"] = math.log(min(entry.size / LONG, 10))
    if entry.kind == "message":
        if entry.size < SHORT:
            priors["short"] = 1 - entry.size / SHORT
        if question.asks_agent:
            if entry.origin != "agent":
                priors["not_the_agent"] = 1
        elif entry.origin == "agent":
            priors["agent_on_me" if question.personal else "agent"] = 1
        if entry.place >= 0 and entry.place % (1 << TURN_BITS) < 2:
            priors["opening"] = 1
    if question.speakers and _is_theirs(entry, question):
        priors["speaker"] = 1
        if entry.actor in question.first_named:
            priors["first_named"] = 1
    if question.spans and (timing := _timing(entry, question)):
        priors[timing] = 1
    return priors


def is_asked_for(priors: dict[str, float], question: Question) -> bool:
    """Whether its time or its speaker alone is reason to return it."""
    if question.spans:
        return "on_the_day" in priors or "in_the_period" in priors
    return question.vague and "speaker" in priors


def standing_of(entry: Entry, priors: dict[str, float], question: Question) -> float:
    """The factors that are chosen rather than fitted."""
    kind = kinds().get(entry.kind)
    factor = _FAILURES.get(entry.kind, 1.0) if kind is None or kind.search_weight is None else kind.search_weight
    if entry.origin == "teacher":
        factor *= _TEACHER
    if question.vague and question.spans and not is_asked_for(priors, question):
        factor *= _ONLY_THE_DAY
    return factor


def _timing(entry: Entry, question: Question) -> str | None:
    for first, last in question.spans:
        # "Last year" says too little to answer a question about one day.
        if any(a <= last and b >= first and b - a <= max(31, last - first) for a, b in entry.days):
            return "on_the_day" if last - first < 7 else "in_the_period"
    near = any(first - 1 <= entry.days[0][0] <= last + DAYS_AFTER for first, last in question.spans)
    return "near_the_day" if near else None


def _is_theirs(entry: Entry, question: Question) -> bool:
    if entry.actor in question.speakers:
        return True
    return entry.kind != "message" and any(
        not term.topical and term.weight > FRAMING and f" {term.stem} " in entry.stems for term in question.terms
    )
