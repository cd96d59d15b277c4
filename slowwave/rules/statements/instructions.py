"""Instructions that are meant to last, as opposed to those about the task in hand."""

import re
from collections.abc import Iterator
from functools import cache

from slowwave.rules.cues import cues
from slowwave.rules.statements.notation import compiled, pattern
from slowwave.rules.statements.prose import Sentence
from slowwave.rules.statements.statement import Statement

_LONGEST_RULE = 400


def _cue(name: str) -> re.Pattern[str]:
    return pattern("instructions", name)


@cache
def _rules() -> re.Pattern[str]:
    return compiled("instructions", "|".join(f"(?:{rule})" for rule in [*cues("instructions")["rules"], "{zcommand}"]))


def instruction_cues(folded: str) -> Iterator[re.Match[str]]:
    return _cue("trigger").finditer(folded)


def instructions_in(sentence: Sentence) -> Iterator[Statement]:
    """ "Always A and never B" is two rules, so that one can be replaced without the other."""
    plain = sentence.plain
    if len(plain) > _LONGEST_RULE or not _is_rule(plain):
        return
    if (sentence.is_question and not _cue("request").match(plain)) or _cue("doubting").search(plain):
        return
    joints = list(_cue("joined").finditer(plain))
    parts = list(zip([0, *(j.end() for j in joints)], [*(j.start() for j in joints), len(plain)], strict=True))
    # A condition at the front governs all the parts, and they stay together.
    if not all(_rules().match(plain[_skip_filler(plain, start) : end]) for start, end in parts):
        parts = [(0, len(plain))]
    for start, end in parts:
        start = _skip_filler(plain, start)
        if not _cue("passing").search(plain, start, end):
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
    return filler.end() if filler else start


def _is_rule(plain: str) -> bool:
    lasting = _cue("lasting").search(plain)
    marks = _cue("commanded" if _cue("command").match(plain[_skip_filler(plain, 0) :]) else "clause")
    for start in (0, *(mark.end() for mark in marks.finditer(plain))):
        clause = plain[_skip_filler(plain, start) :]
        if _rules().match(clause) or (lasting and _cue("command").match(clause)):
            before = plain[: len(plain) - len(clause)]
            return not pattern("prose", "reported").search(before) and not pattern("facts", "label").match(
                plain[_skip_filler(plain, 0) : start]
            )
    return False
