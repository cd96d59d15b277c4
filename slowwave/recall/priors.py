"""What speaks for an entry apart from its words: its kind, its manner, its speaker and its time."""

from slowwave.model.kinds import kinds
from slowwave.recall.entries import TURN_BITS, Entry
from slowwave.recall.question import FRAMING, Question

PERSONAL = 0.009  # for each step from speaking of "you" to speaking of "I"
LONG, LONG_POWER = 500, -0.11  # in characters
OTHER_SIDE = 0.8  # a teacher's word; an agent's, unless the query asks what the agent said; and then a person's
ASKS, PARTICULAR, STANDING, OPENING = 0.92, 1.1, 1.15, 1.07
TELLS_WHEN, NAMED_SPEAKER, ON_THE_DAY, NEAR_THE_DAY = 1.4, 1.6, 1.75, 1.3
ONLY_THE_DAY = 0.1  # another day, when the query asks about nothing but its day
DAYS_AFTER = 7  # what happened is often told some days later


def prior_of(entry: Entry, question: Question) -> tuple[float, bool]:
    """A factor, and whether the entry's time or speaker alone is reason to return it."""
    prior = _weight_of(entry.kind) * (1 + PERSONAL * entry.personal)
    if entry.size > LONG:
        prior *= min(entry.size / LONG, 10) ** LONG_POWER
    wanted = "agent" if question.asks_agent else "person"
    if entry.origin == "teacher" or (entry.kind == "message" and entry.origin != wanted):
        prior *= OTHER_SIDE
    if entry.asks:
        prior *= ASKS
    if entry.particular:
        prior *= PARTICULAR
    if entry.standing:
        prior *= STANDING
    if entry.place >= 0 and entry.place % (1 << TURN_BITS) < 2:
        prior *= OPENING
    if question.asks_when and entry.tells_when:
        prior *= TELLS_WHEN
    theirs = entry.actor in question.speakers
    if theirs or (question.speakers and entry.kind != "message" and _names_speaker(entry, question)):
        prior *= NAMED_SPEAKER
    if not question.spans:
        return prior, theirs and question.vague
    for first, last in question.spans:
        # "Last year" says too little to answer a question about one day.
        if any(a <= last and b >= first and b - a <= max(31, last - first) for a, b in entry.days):
            return prior * ON_THE_DAY, True
    near = any(first - 1 <= entry.days[0][0] <= last + DAYS_AFTER for first, last in question.spans)
    return prior * (NEAR_THE_DAY if near else 1) * (ONLY_THE_DAY if question.vague else 1), False


def _weight_of(name: str) -> float:
    """Failures are filed under kinds of their own, which weigh as much as a message."""
    kind = kinds().get(name)
    return 1.0 if kind is None or kind.search_weight is None else kind.search_weight


def _names_speaker(entry: Entry, question: Question) -> bool:
    return any(
        not term.topical and term.weight > FRAMING and f" {term.stem} " in entry.stems for term in question.terms
    )
