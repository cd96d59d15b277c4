"""The words of goals and tool names."""

import re
from collections.abc import Collection
from functools import cache

from slowwave.text.cues import cues
from slowwave.text.key_stems import skill_stem
from slowwave.text.terms import simplified, terms

_CAMEL = re.compile(r"(?<=[a-z])(?=[A-Z])")


@cache
def cue_words(name: str) -> frozenset[str]:
    return frozenset(cues("procedures")[name].split())


def parts(name: str) -> list[str]:
    """The words of an identifier, in order."""
    return re.findall(r"[^\W_]+", _CAMEL.sub(" ", name).lower())


def words(text: str) -> list[str]:
    """The terms that say what a text is about."""
    text = simplified(_CAMEL.sub(" ", text[:2000]))
    if not text.isascii():
        text = _chinese_stops().sub(" ", text)
    return [term for term in terms(text) if term not in _stops() and len(term) > 1 and not term.isdigit()]


def shared_words(text: str, others: Collection[str]) -> int:
    """How many of the text's words are among the others, in any form."""
    stems = set(map(skill_stem, others))
    return sum(skill_stem(word) in stems for word in set(words(text)))


@cache
def _stops() -> frozenset[str]:
    search = cues("recall")
    return cue_words("filler") | {*search["stop"].split(), *search["idle"].split()}


@cache
def _chinese_stops() -> re.Pattern[str]:
    listed = {*cues("recall")["stop_chinese"].split(), *(word for word in cue_words("filler") if not word.isascii())}
    return re.compile("|".join(sorted(listed, key=lambda word: (-len(word), word))))
