"""Cuts sentences into the clauses that facts are made of, and says which of them are understood alone."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import chain

from slowwave.knowledge.statements.cues import pattern
from slowwave.knowledge.statements.features import particulars
from slowwave.knowledge.statements.prose import Sentence, between

_ALONE, _SURELY_ALONE = 0.3, 0.9
_RUN_ON = 200  # characters
_NAME = re.compile(r" [A-Z][a-z]|\d")
_ADDRESSEE = re.compile(r"[A-Z][a-z]+ ?[,!-] +")


def _cue(name: str) -> re.Pattern[str]:
    return pattern("tellings", name)


def clauses(said: Iterable[Sentence]) -> Iterator[Sentence]:
    return chain.from_iterable(map(_clauses_of, said))


@lru_cache(maxsize=128)  # as for `read`
def _clauses_of(sentence: Sentence) -> list[Sentence]:
    """Without greetings. A question or a run-on sentence may hold facts, so it is cut wherever a new clause opens."""
    plain, found = sentence.plain, []
    if pattern("prose", "label").match(plain):
        return []
    loose = sentence.is_question or len(plain) > _RUN_ON or _cue("turn").search(plain)
    for start, end in between(_cue("joint" if loose else "dash"), plain):
        while (greeting := _cue("greeting").match(plain, start, end)) and greeting.end() > start:
            start = (_ADDRESSEE.match(sentence.text, greeting.end(), end) or greeting).end()
        if start < end:
            found.append(sentence.part(start, end))
    return found


@lru_cache(maxsize=128)
def parts(clause: Sentence) -> list[Sentence]:
    """ "I got a kitten, and she never sleeps" has two."""
    return [clause.part(start, end) for start, end in between(_cue("part_joint"), clause.plain)]


def asserts(clause: Sentence) -> bool:
    """Whether it says that something is so, in enough words."""
    plain = clause.plain
    enough = len(plain.split()) > 2 or (not plain.isascii() and len(plain) > 4)
    return enough and not clause.is_question and not plain.endswith((":", "：")) and not _cue("unreal").match(plain)


def addresses(clause: Sentence) -> bool:
    return bool(_cue("listener").search(clause.plain))


def points(clause: Sentence) -> bool:
    """Whether it points at something that only its conversation shows, such as "this painting"."""
    return bool(_cue("pointing").search(clause.plain))


def stands_alone(clause: Sentence) -> bool:
    """Whether it names something, and is understood without what came before."""
    return clause.particulars > 0 and odds_alone(clause) >= _ALONE and not refers_back(clause)


def odds_alone(clause: Sentence) -> float:
    """In "I took up fencing and it keeps me fit", the first part explains the rest."""
    if clause.odds.alone >= _SURELY_ALONE or not (first := parts(clause)[0]).particulars:
        return clause.odds.alone
    return max(clause.odds.alone, first.odds.alone)


@lru_cache(maxsize=128)
def refers_back(clause: Sentence) -> bool:
    """Whether it speaks of "it" or "they" before a name, or an earlier part, has said what that is."""
    if not (pronoun := _cue("pronoun").search(clause.plain)):
        return False
    before = clause.plain[: pronoun.start()]
    if _NAME.search(clause.text, 0, len(before)):
        return False
    return not (particulars(before) and _cue("earlier_part").search(before))
