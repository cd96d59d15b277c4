"""The typed claims and the insights that speakers state of themselves: reads a value for each predicate."""

import re
from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime

from slowwave.knowledge.statements.cues import pattern
from slowwave.knowledge.statements.dates import since, until
from slowwave.knowledge.statements.phrasings import (
    Found,
    Phrasing,
    beginnings,
    closing_words,
    phrasings_at,
    phrasings_going_on,
)
from slowwave.knowledge.statements.prose import Sentence, hearsay
from slowwave.knowledge.statements.statement import Statement
from slowwave.knowledge.statements.values import Span, reader

_DATED = ("lives_in", "works_at", "works_as", "uses", "diet")
_USUALLY_ONE = ("email", "phone", "diet", "works_as")
_CLAUSE_END = re.compile(r"[;，；]|, (?!\d)| (?:and|but|so|because) |$")
_CONTRAST = re.compile(r",? (?:not|instead of|rather than|over) (?:in |at )?|[，,]?(?:而不是|不是|胜过)")
_CHANGE_OF_HEART = re.compile(r"\b(?:now|these days|actually)\b|现在")
_PLURAL = ("we", "our", "我们")
_LEAST_ODDS = 0.03  # below this the classifier is sure that nothing is told, and the phrases are spared
_LONGEST_VALUE = 60  # characters, before the words that close it
_LONGEST_PREAMBLE = 80
_MARKS = "`\"'“”「」『』《》"


def _cue(name: str) -> re.Pattern[str]:
    return pattern("values", name)


def claims_in(sentence: Sentence, said_at: datetime, *, at_work: bool) -> Iterator[Statement]:
    """At work, "I'm using ..." only explains the task in hand."""
    odds, plain = sentence.odds, sentence.plain
    if odds.fact + odds.rule < _LEAST_ODDS and not pattern("prose", "first_person").search(plain):
        return
    for start in beginnings(plain):
        if (found := phrasings_at(plain, start)) and _is_asserted(sentence, start):
            for claim in _from(sentence, start, found, said_at):
                names_an_option = claim.predicate == "decided" and len(claim.value) < 2  # "let's go with A"
                in_passing = at_work and claim.predicate == "uses" and _cue("using").search(plain)
                if not names_an_option and not in_passing:
                    yield claim
    insight = _cue("insight_cue").search(plain)
    if insight and not sentence.is_question and _is_asserted(sentence, insight.start()):
        yield Statement(kind="insight", quote=sentence.text, offset=sentence.offset, value=sentence.text)


def _is_asserted(sentence: Sentence, start: int) -> bool:
    """Whether a clause of the speaker's own begins here, and nothing before it makes it hearsay or a supposition."""
    before = sentence.plain[:start]
    return not before or bool(
        _cue("opening").search(before, max(start - _LONGEST_PREAMBLE, 0))
        and not hearsay(before)
        and not pattern("prose", "unreal").search(before)
        and not pattern("prose", "label").match(before)
    )


def _from(sentence: Sentence, start: int, found: list[Found], said_at: datetime) -> Iterator[Statement]:
    plural = sentence.plain.startswith(_PLURAL, start)
    clause = max(sentence.plain.rfind(mark, 0, start) for mark in (";", "，", " and ", " but ")) + 1
    while True:
        reached, stated = 0, set()
        for each in found:
            phrasing = each.phrasing
            if (phrasing.predicate, phrasing.denies) in stated or (phrasing.singular and plural):
                continue
            if read := _read(sentence, each):
                spans, end, negated = read
                stated.add((phrasing.predicate, phrasing.denies))
                reached = max(reached, end)
                if meant := _negated(phrasing, sentence) if negated else phrasing:
                    yield from _claims(sentence, meant, spans, said_at, clause)
        if not reached or not (onward := _cue("going_on").match(sentence.plain, reached)):
            return
        clause = onward.end()
        found = phrasings_going_on(sentence.plain, clause)


def _negated(phrasing: Phrasing, sentence: Sentence) -> Phrasing | None:
    """What it means with a "not" in it. Not to hate, not to have quit and not to have decided say nothing."""
    if phrasing.denies or phrasing.predicate in ("dislikes", "decided", "name"):
        return None
    if phrasing.predicate == "likes" and not _cue("no_longer").search(sentence.plain):
        return replace(phrasing, predicate="dislikes")
    return replace(phrasing, denies=True, sole=False)


def _read(sentence: Sentence, found: Found) -> tuple[list[Span], int, bool] | None:
    """The values, where the statement ends, and whether it is negated."""
    plain, (phrasing, start, negated) = sentence.plain, found
    closing = None
    if phrasing.closing and not (
        closing := closing_words(phrasing.closing).search(plain, start, start + _LONGEST_VALUE)
    ):
        return None
    if not (spans := reader(phrasing.reader)(sentence, start, closing.start() if closing else len(plain))):
        return None
    if closing and plain[spans[-1][1] : closing.start()].strip():
        return None
    end = closing.end() if closing else spans[-1][1]
    after = plain[end:]
    if (
        (phrasing.last and not _cue("clause_ends").match(after))
        or (phrasing.needs and not _cue(phrasing.needs).search(plain))
        or (phrasing.unless and _cue(phrasing.unless).search(plain))
        or _cue("hedged").match(after)
        or _cue("asked").search(re.split("[，,；。]", after)[0])
        or (sentence.is_question and not _cue("asking").search(after))
    ):
        return None
    return spans, end, negated or bool(closing and closing["negation"])


def _claims(
    sentence: Sentence, phrasing: Phrasing, spans: list[Span], said_at: datetime, clause: int
) -> Iterator[Statement]:
    began = ending = None
    denied = phrasing.denies
    if phrasing.predicate in _DATED:
        closing = _CLAUSE_END.search(sentence.plain, spans[-1][1])
        end = closing.start() if closing else None
        began = since(sentence.text[clause:end], sentence.plain[clause:end], said_at)
        ending = until(sentence.plain[clause:end], said_at)
        future = began and began.earliest and began.earliest > said_at
        if future or pattern("dates", "future").search(sentence.plain[clause:end]):
            return  # a plan is not yet a fact
        if denied and began and began.words.startswith("for"):
            began = None

    def claim(span: Span, denied: bool) -> Statement:
        return Statement(
            kind="claim",
            quote=sentence.text,
            offset=sentence.offset + span[0],
            predicate=phrasing.predicate,
            value=_usual(phrasing.predicate, _unquoted(sentence.text[slice(*span)])),
            denied=denied,
            since=began,
            until=ending,
            implied=phrasing.implied,
            sole=phrasing.sole or _replaces_the_rest(phrasing.predicate, sentence.plain),
            correction=sentence.corrects,
        )

    for stated in (claim(span, denied) for span in spans):
        if not stated.value:
            continue
        yield stated
        if phrasing.predicate == "dislikes":
            yield replace(stated, predicate="likes", denied=True, implied=True)
        elif phrasing.predicate == "likes" and not denied and _CHANGE_OF_HEART.search(sentence.plain):
            yield replace(stated, predicate="dislikes", denied=True, implied=True)
    # "Oslo, not Bergen" also takes Bergen back.
    contrast = _CONTRAST.match(sentence.plain, spans[-1][1])
    if contrast and not denied and phrasing.predicate != "decided":
        for span in reader(phrasing.reader)(sentence, contrast.end(), len(sentence.plain))[:1]:
            if (other := replace(claim(span, True), since=None, implied=True)).value:
                yield other


def _replaces_the_rest(predicate: str, plain: str) -> bool:
    changed = predicate in _USUALLY_ONE and _cue("changed").search(plain)
    return bool(changed and not pattern("changes", "besides").search(plain))


def _usual(predicate: str, value: str) -> str:
    """Who has a peanut allergy is allergic to peanuts."""
    countable = predicate == "allergic_to" and _cue("countable").fullmatch(value.lower())
    return f"{value}s" if countable else value


def _unquoted(value: str) -> str:
    whole = value[0] in _MARKS and value[-1] in _MARKS and not any(mark in value[1:-1] for mark in '`"“「《')
    return value[1:-1].strip(" .,") if whole else value
