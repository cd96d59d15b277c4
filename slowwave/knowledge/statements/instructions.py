"""Instructions that are meant to last, as opposed to those about the task in hand."""

import re
from collections.abc import Iterator
from functools import cache

from slowwave.knowledge.statements.notation import compiled, pattern
from slowwave.knowledge.statements.prose import Sentence
from slowwave.knowledge.statements.statement import Statement
from slowwave.text.cues import cues

_LONGEST_RULE = 400


def _cue(name: str) -> re.Pattern[str]:
    return pattern("instructions", name)


@cache
def _forms() -> list[dict[str, re.Pattern[str]]]:
    forms = cues("instructions")["forms"]
    return [{part: compiled("instructions", source) for part, source in form.items()} for form in forms]


def listed_rules(plain: str) -> list[range]:
    """The places of the lists that a heading announces as rules."""
    return [range(*listing.span("items")) for listing in _cue("listing").finditer(plain)] if "\n" in plain else []


def instructions_in(sentence: Sentence, announced: bool) -> Iterator[Statement]:
    """ "Always A and never B" is two rules, so that one can be replaced without the other."""
    plain = sentence.plain
    if len(plain) > _LONGEST_RULE or not (announced or _is_rule(plain)) or _cue("doubting").search(plain):
        return
    if (sentence.is_question or _cue("asking").search(plain)) and not _cue("request").match(plain):
        return
    if _cue("product").search(plain) and not _cue("onward").search(plain):
        return
    joints = list(_cue("joined").finditer(plain))
    parts = list(zip([0, *(j.end() for j in joints)], [*(j.start() for j in joints), len(plain)], strict=True))
    # A condition at the front governs all the parts, and they stay together.
    if joints and not all(_has_form(part := plain[_skip_filler(plain, start) : end], part) for start, end in parts):
        parts = [(0, len(plain))]
    for start, end in parts:
        start = _skip_filler(plain, start)
        if start < end and not _cue("passing").search(plain, start, end):
            yield Statement(
                kind="constraint",
                quote=sentence.text,
                offset=sentence.offset + start,
                value=sentence.text[start:end].strip(" *"),
                correction=sentence.corrects,
                everywhere=bool(_cue("everywhere").search(plain)),
            )


def _skip_filler(plain: str, start: int) -> int:
    filler = _cue("filler").match(plain, start)
    end = filler.end() if filler else start
    return end - 1 if end > start and re.match(r"[.@/~$]\w", plain[end - 1 : end + 1]) else end  # ".env is ..."


def _has_form(clause: str, sentence: str) -> bool:
    return any(
        form["opens"].match(clause)
        and ("needs" not in form or form["needs"].search(sentence))
        and not ("unless" in form and form["unless"].search(clause))
        for form in _forms()
    )


def _is_rule(plain: str) -> bool:
    first = _skip_filler(plain, 0)
    marks = _cue("commanded" if _cue("command").match(plain, first) else "clause")
    for start in (first, *(mark.end() for mark in marks.finditer(plain, first))):
        if _has_form(plain[_skip_filler(plain, start) :], plain):
            before = plain[first:start]
            return not pattern("prose", "reported").search(before) and not pattern("facts", "label").match(before)
    return False
