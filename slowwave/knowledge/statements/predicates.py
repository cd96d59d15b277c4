"""The typed claims and the insights that speakers state of themselves: reads a value for each predicate."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cache
from typing import Any

from slowwave.knowledge.statements.dates import since, until
from slowwave.knowledge.statements.notation import compiled, negated, pattern
from slowwave.knowledge.statements.prose import Sentence
from slowwave.knowledge.statements.statement import Statement
from slowwave.knowledge.statements.values import READERS, Reader, Span, shaped
from slowwave.text.cues import cues

_PATTERNS = {"cue", "ends", "until", "unless", "needs"}
_DATED = ("lives_in", "works_at", "works_as", "uses", "diet")
_USUALLY_ONE = ("email", "phone", "diet", "works_as")
_CLAUSE_END = re.compile(r"[;，；]|, (?!\d)| (?:and|but|so|because) |$")
_CONTRAST = re.compile(r",? (?:not|instead of|rather than|over) (?:in |at )?|[，,]?(?:而不是|不是|胜过)")
_CHANGE_OF_HEART = re.compile(r"\b(?:now|these days|actually)\b|现在")
_LEAST_ODDS = 0.03  # below this the classifier is sure that nothing is told, and the patterns are spared
_MARKS = "`\"'“”「」『』《》"


@dataclass(frozen=True)
class _Fact:
    """An entry of facts.toml, which describes the fields."""

    predicate: str
    cue: re.Pattern[str]
    read: Reader
    ends: re.Pattern[str] | None = None  # closes the value: 對…過敏
    until: re.Pattern[str] | None = None
    unless: re.Pattern[str] | None = None
    needs: re.Pattern[str] | None = None
    denies: bool = False
    implied: bool = False
    singular: bool = False
    alone: bool = False
    sole: bool = False


@cache
def _facts() -> list[_Fact]:
    return [_fact(**entry) for entry in cues("facts")["facts"]]


def _fact(value: str, **entry: Any) -> _Fact:
    entry |= {name: compiled("facts", entry[name]) for name in entry.keys() & _PATTERNS}
    return _Fact(read=READERS.get(value) or shaped(value), **entry)


@cache
def _openings() -> re.Pattern[str]:
    """Finds every place where a fact may begin, in one pass."""
    return compiled("facts", f"(?<![a-z])(?={_opening_source()})(?:(?P<subject>{{subject}})|.)")


def _opening_source() -> str:
    """The pattern, in the cues' notation, of the words with which any fact or insight begins."""
    return f"{{subject}}(?:{_cues(alone=False)})|{_cues(alone=True)}|{cues('facts')['insights']['cue']}"


def _cues(*, alone: bool) -> str:
    return "|".join(_telling(fact) for fact in cues("facts")["facts"] if fact.get("alone", False) == alone)


def _telling(fact: dict[str, str]) -> str:
    """A cue such as "I'm" is everywhere, so it counts only if the right kind of value follows."""
    if shape := cues("facts")["shapes"].get(fact["value"]):
        return f"(?:{fact['cue']})(?:{shape})"
    return f"(?:{fact['cue']})" + (f".{{1,60}}?(?:{fact['ends']})" if "ends" in fact else "")


@cache
def _continuations() -> re.Pattern[str]:
    """ "... and work at Acme" goes on from a fact before it."""
    return compiled("facts", "(?:,?_)?{elided}")


def claims_in(sentence: Sentence, said_at: datetime, *, at_work: bool) -> Iterator[Statement]:
    """At work, "I'm using ..." only explains the task in hand."""
    in_passing = at_work and pattern("facts", "using").search(sentence.plain)
    for statement in _stated(sentence, said_at):
        names_an_option = statement.predicate == "decided" and len(statement.value) < 2  # "let's go with A"
        if not (in_passing and statement.predicate == "uses") and not names_an_option:
            yield statement


def _stated(sentence: Sentence, said_at: datetime) -> Iterator[Statement]:
    if sentence.odds.fact + sentence.odds.rule < _LEAST_ODDS and not pattern("facts", "first_person").search(
        sentence.plain
    ):
        return
    for opening in _openings().finditer(sentence.plain):
        if _is_asserted(sentence, opening.start()):
            yield from _from(sentence, opening, said_at)
            if not sentence.is_question and pattern("facts", "cue", "insights").match(sentence.plain, opening.start()):
                yield Statement(kind="insight", quote=sentence.text, offset=sentence.offset, value=sentence.text)


def _is_asserted(sentence: Sentence, start: int) -> bool:
    """Whether a clause of the speaker's own begins here, and nothing before it makes it hearsay or a supposition."""
    before = sentence.plain[:start]
    return not before or bool(
        pattern("facts", "opening").search(before[-80:] if start <= 80 else f"x{before[-80:]}")
        and not pattern("prose", "reported").search(before)
        and not pattern("prose", "unreal").search(before)
        and not pattern("facts", "label").match(before)
    )


def _from(sentence: Sentence, opening: re.Match[str], said_at: datetime) -> Iterator[Statement]:
    subject = opening["subject"] or ""
    place = opening.start() + len(subject)
    clause = max(sentence.plain.rfind(mark, 0, opening.start()) for mark in (";", "，", " and ", " but ")) + 1
    while True:
        reached = 0
        for fact in _facts():
            if fact.alone == bool(subject) or (fact.singular and subject in ("we", "our", "我们")):
                continue
            if (cue := fact.cue.match(sentence.plain, place)) and (found := _read(sentence, fact, cue)):
                spans, end, denied = found
                yield from _claims(sentence, fact, spans, denied, said_at, clause)
                reached = max(reached, end)
        if not reached or not subject or not (onward := _continuations().match(sentence.plain, reached)):
            return
        clause = place = onward.end()


def _read(sentence: Sentence, fact: _Fact, cue: re.Match[str]) -> tuple[list[Span], int, bool] | None:
    """The values, where the statement ends, and whether it is a denial."""
    plain, start, denied = sentence.plain, cue.end(), fact.denies or negated(cue)
    closing = fact.ends.search(plain, start, start + 60) if fact.ends else None
    if fact.ends and not closing:
        return None
    if not (spans := fact.read(sentence, start, closing.start() if closing else len(plain))):
        return None
    if closing and plain[spans[-1][1] : closing.start()].strip():
        return None
    end = closing.end() if closing else spans[-1][1]
    after = plain[end:]
    rest_of_clause = re.split("[，,；。]", after)[0]
    if (
        (fact.until and not fact.until.match(after))
        or (fact.needs and not fact.needs.search(plain))
        or (fact.unless and fact.unless.search(plain, start, end))
        or pattern("facts", "hedged").match(after)
        or pattern("facts", "asked").search(rest_of_clause)
        or (sentence.is_question and not pattern("facts", "asking").search(after))
    ):
        return None
    return spans, end, denied or bool(closing and negated(closing))


def _claims(
    sentence: Sentence, fact: _Fact, spans: list[Span], denied: bool, said_at: datetime, clause: int
) -> Iterator[Statement]:
    began = ending = None
    if fact.predicate in _DATED:
        closing = _CLAUSE_END.search(sentence.plain, spans[-1][1])
        end = closing.start() if closing else None
        began = since(sentence.text[clause:end], sentence.plain[clause:end], said_at)
        ending = until(sentence.plain[clause:end], said_at)
        future = began and began.earliest and began.earliest > said_at
        if future or pattern("dates", "future").search(sentence.plain[clause:end]):
            return  # a plan is not yet a fact
        if denied and not fact.denies and began and began.words.startswith("for"):
            began = None

    def claim(span: Span, denied: bool) -> Statement:
        return Statement(
            kind="claim",
            quote=sentence.text,
            offset=sentence.offset + span[0],
            predicate=fact.predicate,
            value=_usual(fact.predicate, _unquoted(sentence.text[slice(*span)])),
            denied=denied,
            since=began,
            until=ending,
            implied=fact.implied,
            sole=fact.sole or _replaces_the_rest(fact.predicate, sentence.plain),
            correction=sentence.corrects,
        )

    for stated in (claim(span, denied) for span in spans):
        if not stated.value:
            continue
        yield stated
        if fact.predicate == "dislikes":
            yield replace(stated, predicate="likes", denied=True, implied=True)
        elif fact.predicate == "likes" and not denied and _CHANGE_OF_HEART.search(sentence.plain):
            yield replace(stated, predicate="dislikes", denied=True, implied=True)
    # "Oslo, not Bergen" also takes Bergen back.
    contrast = _CONTRAST.match(sentence.plain, spans[-1][1])
    if contrast and not denied and fact.predicate != "decided":
        for span in fact.read(sentence, contrast.end(), len(sentence.plain))[:1]:
            if (other := replace(claim(span, True), since=None, implied=True)).value:
                yield other


def _replaces_the_rest(predicate: str, plain: str) -> bool:
    changed = predicate in _USUALLY_ONE and pattern("facts", "changed").search(plain)
    return bool(changed and not pattern("tellings", "besides").search(plain))


def _usual(predicate: str, value: str) -> str:
    """Who has a peanut allergy is allergic to peanuts."""
    countable = predicate == "allergic_to" and pattern("facts", "countable").fullmatch(value.lower())
    return f"{value}s" if countable else value


def _unquoted(value: str) -> str:
    whole = value[0] in _MARKS and value[-1] in _MARKS and not any(mark in value[1:-1] for mark in '`"“「《')
    return value[1:-1].strip(" .,") if whole else value
