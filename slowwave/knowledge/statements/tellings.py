"""Facts of any kind, in the speaker's own words, cut so that each can be understood alone."""

import re
from collections.abc import Collection, Iterator, Sequence
from datetime import date, datetime

from slowwave.knowledge.statements.notation import pattern
from slowwave.knowledge.statements.prose import Sentence
from slowwave.knowledge.statements.statement import Statement
from slowwave.knowledge.statements.topics import topic
from slowwave.text.dates import Mention, mentions

_LONGEST = 320  # characters
_RUN_ON = 200
_JOINT = 12  # at most this much lies between two clauses that follow each other
_PLAINLY = 0.8  # with these odds, a fact is no chatter, and may be of very few words
_NAME = re.compile(r" [A-Z][a-z]|\d")
# The least odds of a fact, of one in which the speaker says "I" or "we", and of a sentence that adds to one.
LIKELY, _OF_ONESELF, _GOING_ON = 0.25, 0.025, 0.01


def _cue(name: str) -> re.Pattern[str]:
    return pattern("tellings", name)


def tellings_in(
    text: str, said: Sequence[Sentence], said_at: datetime, *, claims: Collection[Statement], least: float
) -> Iterator[Statement]:
    """A clause that makes one of the `claims` is a fact whatever its odds. Any other must reach the `least`."""
    clauses = [clause for sentence in said for clause in _clauses(sentence)]
    runs: list[list[Sentence]] = []
    for place, clause in enumerate(clauses):
        claimed = _makes(clause, claims)
        # What one has never done is seldom said in passing, and a later fact may contradict it.
        odds = 1.0 if claimed else max(clause.odds.fact, _OF_ONESELF if _cue("never").search(clause.plain) else 0)
        if odds < _GOING_ON or not (claimed or _is_told(clause)):
            continue
        own = least == LIKELY and pattern("facts", "first_person").search(clause.plain) and not _addresses(clause)
        likely = odds >= (_OF_ONESELF if own else least)
        before = clauses[place - 1] if place and clause.offset - clauses[place - 1].end < _JOINT else None
        if claimed or not _leans(clause):
            if likely and (odds > _PLAINLY or _NAME.search(clause.text) or len(topic(clause.plain)) > 2):
                runs.append([clause])
        elif runs and runs[-1][-1] is before:
            if clause.end - runs[-1][0].offset <= _LONGEST and (likely or least == LIKELY) and not _addresses(clause):
                runs[-1].append(clause)
        elif likely and before and _is_told(before) and not _leans(before) and len(topic(before.plain)) > 1:
            runs.append([before, clause])
    for run in runs:
        quote = text[run[0].offset : run[-1].end]
        if len(quote) <= _LONGEST:
            wording = _dated(" ".join(quote.replace("**", " ").split()).rstrip(",;，；\\"), said_at.date())
            yield Statement(
                kind="fact", quote=quote, offset=run[0].offset, value=wording, vague=_is_vague(run[0], claims)
            )


def _is_vague(clause: Sentence, claims: Collection[Statement]) -> bool:
    """Whether it may be mere chatter, or points at something that only its conversation shows."""
    plainly = clause.odds.fact >= _PLAINLY or _makes(clause, claims)
    return not plainly or bool(_cue("pointing").search(clause.plain))


def _makes(clause: Sentence, claims: Collection[Statement]) -> bool:
    return any(clause.offset <= claim.offset < clause.end for claim in claims)


def _clauses(sentence: Sentence) -> Iterator[Sentence]:
    """A question or a run-on sentence may hold facts, so it is cut where a new clause opens."""
    plain = sentence.plain
    if pattern("facts", "label").match(plain):
        return
    cut = sentence.is_question or len(plain) > _RUN_ON or _cue("turn").search(plain)
    joints = list(_cue("joint").finditer(plain)) if cut else []
    for start, end in zip([0, *(j.end() for j in joints)], [*(j.start() for j in joints), len(plain)], strict=True):
        greeting = _cue("greeting").match(plain, start, end)
        if greeting and greeting.end() > start:
            address = re.compile(r"[A-Z][a-z]+ ?[,!-] +").match(sentence.text, greeting.end(), end)
            start = (address or greeting).end()
        if start < end:
            yield sentence.part(start, end)


def _is_told(clause: Sentence) -> bool:
    """Whether it asserts something, and enough of it."""
    plain = clause.plain
    enough = len(plain.split()) > 2 or (not plain.isascii() and len(plain) > 4)
    return enough and not clause.is_question and not plain.endswith((":", "：")) and not _cue("unreal").match(plain)


def is_settled(sentence: Sentence) -> bool:
    """Whether it says how something is, and is neither a passing thought nor a line of output."""
    if _cue("musing").search(sentence.plain) or pattern("instructions", "technical").search(sentence.text):
        return False
    return bool(_cue("standing").match(sentence.plain)) and len(topic(sentence.plain)) > 2


def _addresses(clause: Sentence) -> bool:
    return bool(_cue("listener").search(clause.plain))


def _leans(clause: Sentence) -> bool:
    """Whether it speaks of "it" or "they" before it has named anything."""
    plain = clause.plain
    if (thing := _cue("thing").search(plain)) and len(topic(plain[: thing.start()])) < 2:
        return True
    someone = _cue("someone").search(plain)
    before = clause.text[: someone.start()] if someone else ""
    return bool(someone) and not _NAME.search(before) and not _cue("somebody").search(plain, 0, len(before))


def _dated(words: str, today: date) -> str:
    """Puts the date after words such as "last Friday", which mean nothing later."""
    if not _cue("relative").search(words.lower()):
        return words
    lean = _cue("ahead").search(words.lower())
    for mention in reversed(list(mentions(words, today, "future" if lean else "past"))):
        if mention.spans and (written := _written(mention)):
            words = f"{words[: mention.end]} ({written}){words[mention.end :]}"
    return words


def _written(mention: Mention) -> str | None:
    parts = mention.parts
    if not parts.keys() & {"relative", "count", "side", "week"}:
        return None
    first, last = map(date.fromordinal, mention.spans[0])
    days = (last - first).days
    written = f"{first:%Y}" if days > 31 else f"{first:%Y-%m}" if days > 6 else f"{first:%Y-%m-%d}"
    if "count" in parts:
        return f"about {written}"
    return f"week of {written}" if days == 6 else written
