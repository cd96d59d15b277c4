"""Instructions that are meant to last, as opposed to those about the task in hand.

A rule is sure only if it is plainly lasting, reads on its own, and was plainly typed. Any doubt makes it a nomination.
"""

import re
from collections.abc import Iterator, Sequence

from slowwave.knowledge.statements.cues import pattern
from slowwave.knowledge.statements.prose import Sentence, between, hearsay
from slowwave.knowledge.statements.statement import Grounds, Statement
from slowwave.knowledge.statements.topics import topic

_LONGEST_RULE, _LONGEST_SURE = 400, 200
_TERSE = 80  # characters; a whole message this short is one instruction, and no part of a task's description
_BRIEF = 5  # sentences; a longer message describes a task, unless its words say otherwise
_FEWEST_WORDS = 6  # in a sentence that says what to remember, and not only where
# The least odds that it is a rule: if it opens with words such as "always", has them, lacks them, and to be nominated.
_DECLARED, _MARKED, _UNMARKED, _DOUBTFUL = 0.06, 0.4, 0.65, 0.45
# The least odds that it is a habit: to be nominated, as a reason for refusing a call, and to be counted.
_CORRECTING, _REFUSING, _COUNTED = 0.6, 0.25, 0.15


def _cue(name: str) -> re.Pattern[str]:
    return pattern("instructions", name)


def instructions_in(text: str, plain: str, said: Sequence[Sentence], *, refusing: bool) -> Iterator[Statement]:
    """`said` are the sentences of the text. `refusing` says that it is the reason given for refusing a tool call."""
    lists = [range(*listing.span("items")) for listing in _cue("listing").finditer(plain)] if "\n" in plain else []
    terse = len(plain.strip()) <= _TERSE
    brief = len(said) <= _BRIEF
    for place, sentence in enumerate(said):
        listed = any(sentence.offset in places for places in lists)
        if not (listed or _may_instruct(sentence)) or len(sentence.plain) > _LONGEST_RULE or _is_anothers(sentence):
            continue
        if listed or _is_plainly_lasting(sentence, terse):
            yield from _rules(sentence, "" if _is_typed(plain, said, place, lists) else "pasted")
        elif grounds := _grounds(sentence, refusing, brief):
            if place and _says_only_where(sentence, grounds) and _is_plainly_lasting(said[place - 1], terse):
                continue  # it asks to record a rule that has been found already
            yield from _nomination(text, said, place, grounds)


def _may_instruct(sentence: Sentence) -> bool:
    """Most sentences cannot, and are spared the rest."""
    odds = sentence.odds
    return odds.rule >= _DECLARED or odds.habit >= _COUNTED or bool(_cue("sign").search(sentence.plain))


def _is_anothers(sentence: Sentence) -> bool:
    """Whether it opens with someone's name and a colon, or by reporting what someone said."""
    opening = re.split("[,，]", sentence.plain)[0]
    reported = hearsay(opening[:25])
    if reported and not _cue("command").match(opening[_skip_filler(opening, 0) :]):
        return not _cue("marked").search(opening, 0, reported.start())
    return bool(pattern("prose", "label").match(sentence.plain))


def _is_plainly_lasting(sentence: Sentence, terse: bool) -> bool:
    plain = sentence.plain
    start = _skip_filler(plain, 0)
    least = _DECLARED if _cue("declaring").match(plain, start) else _MARKED
    if sentence.odds.rule < least or _cue("passing").search(plain) or _cue("doubting").search(plain):
        return False
    if (
        _leans(sentence)
        or _cue("memory_file").search(plain)
        or (sentence.is_question and not _cue("request").match(plain))
    ):
        return False
    if _cue("marked").search(plain):
        return len(plain) <= _LONGEST_SURE and bool(_cue("directive").match(plain, start) or not plain[start].isascii())
    if not terse or sentence.is_question or _cue("technical").search(sentence.text):
        return False
    return sentence.odds.rule >= _UNMARKED and bool(_cue("choosing").match(plain, start))


def _leans(sentence: Sentence) -> bool:
    """ "Never do that again" means nothing without what came before."""
    return bool(_cue("leaning").match(sentence.plain, _skip_filler(sentence.plain, 0)))


def _is_typed(plain: str, said: Sequence[Sentence], place: int, lists: list[range]) -> bool:
    """Pasted text comes on lines of its own, or after words that point at it."""
    sentence = said[place]

    def on_another_line(other: Sentence) -> bool:
        return "\n" in plain[min(other.offset, sentence.offset) : max(other.offset, sentence.offset)]

    def belongs(other: Sentence) -> bool:
        listed = any(other.offset in places for places in lists) or _cue("heading").search(other.plain)
        return bool(listed or other.odds.habit > 0.5 or _skip_filler(other.plain, 0) == len(other.plain))

    for other in said[:place]:
        points = other.odds.asking > 0.3 and pattern("prose", "pointing").search(other.plain)
        if (points or on_another_line(other)) and not belongs(other):
            return False
    return not any(
        on_another_line(other) and not belongs(other) and (other.is_question or other.odds.asking < 0.5)
        for other in said[place + 1 :]
    )


def _grounds(sentence: Sentence, refusing: bool, brief: bool) -> Grounds | None:
    """The odds alone take too many requests for rules, so each ground also needs its sign."""
    odds, plain = sentence.odds, sentence.plain
    if _cue("memory_file").search(plain) and _cue("recording").search(plain):
        return "remember"
    if odds.habit < _COUNTED and not _cue("occasion").search(plain):
        return None
    if _cue("passing").search(plain) or _cue("technical").search(sentence.text) or len(topic(plain)) < 2:
        return None
    if odds.rule >= _MARKED and _cue("marked").search(plain) and not sentence.is_question:
        return "unsure"
    if not brief or _cue("particular").search(sentence.text.lower()):
        return None
    if odds.habit >= (_REFUSING if refusing else _CORRECTING) and _cue("rebuking").search(plain):
        return "refusal" if refusing else "correction"
    if sentence.is_question:
        return None
    if _cue("general").search(plain) or _cue("choosing").match(plain, _skip_filler(plain, 0)):
        if refusing and odds.habit >= _REFUSING:
            return "refusal"
        if odds.rule >= _DOUBTFUL:
            return "unsure"
    return "request" if odds.asking + odds.habit > 0.5 else None


def _rules(sentence: Sentence, doubt: Grounds) -> Iterator[Statement]:
    """ "Always A and never B" is two rules, so that one can be replaced without the other."""
    plain = sentence.plain
    parts = list(between(_cue("joined"), plain))
    # A condition at the front governs all the parts, and they stay together.
    if not _cue("command").match(plain, _skip_filler(plain, 0)):
        parts = [(0, len(plain))]
    for start, end in parts:
        if wording := sentence.text[(start := _skip_filler(plain, start)) : end].strip(" *\\"):
            yield Statement(
                kind="constraint",
                quote=sentence.text,
                offset=sentence.offset + start,
                value=wording,
                correction=sentence.corrects,
                everywhere=bool(_cue("everywhere").search(plain)),
                grounds=doubt,
            )


def _nomination(text: str, said: Sequence[Sentence], place: int, grounds: Grounds) -> Iterator[Statement]:
    """A sentence that does not read on its own is quoted with its neighbour, or left out if it has none."""
    first = last = sentence = said[place]
    says_only_where = _says_only_where(sentence, grounds)
    if (says_only_where and place == 0) or sentence.plain.endswith((":", "：")):
        last = said[min(place + 1, len(said) - 1)]
    elif says_only_where or (_leans(sentence) and grounds != "request"):
        first = said[max(place - 1, 0)]
    if first is last and (says_only_where or (_leans(sentence) and len(sentence.plain) < _TERSE / 2)):
        return
    if says_only_where:  # "Add this to CLAUDE.md" is no part of the rule
        first = last = last if first is sentence else first
    quote, start = text[first.offset : last.end], _skip_filler(first.plain, 0)
    if len(quote) <= _LONGEST_RULE and (wording := quote[start:].strip(" *\\")):
        everywhere = bool(_cue("everywhere").search(sentence.plain))
        offset = first.offset + start
        yield Statement(
            kind="constraint", quote=quote, offset=offset, value=wording, everywhere=everywhere, grounds=grounds
        )


def _says_only_where(sentence: Sentence, grounds: Grounds) -> bool:
    return grounds == "remember" and len(re.findall(r"[a-z.']+|\w\w?", sentence.plain)) < _FEWEST_WORDS


def _skip_filler(plain: str, start: int) -> int:
    filler = _cue("filler").match(plain, start)
    end = filler.end() if filler else start
    return end - 1 if end > start and re.match(r"[.@/~$]\w", plain[end - 1 : end + 1]) else end  # ".env is ..."
