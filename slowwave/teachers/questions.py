"""Reads questions and answers: what they are about, and whether two say the same."""

import re
from functools import cache, lru_cache

from slowwave.model.item import fingerprint
from slowwave.text.cues import cues
from slowwave.text.stems import CHINESE, folded, stem, words
from slowwave.text.terms import pairs

_BRIEF = 20  # terms
_NUMBER = re.compile(r"(?<![\w.])-?\d+(?:\.\d+)*", re.ASCII)
_SEPARATORS = re.compile(r"(?<=\d),(?=\d{3})|(?<=\d)\.0+(?!\.?\d)")


def plain(text: str) -> str:
    return " ".join(folded(text).casefold().split())


def has_cue(name: str, text: str) -> bool:
    return re.search(cues("questions")[name], plain(text)) is not None


def question_key(question: str) -> str:
    """The same for two spellings of one question. Every word and sign counts: 2+2 is not 2-2."""
    return fingerprint(plain(question).rstrip("?.。! "))


def topic_of(question: str) -> str:
    text = plain(question)
    return next((topic for topic, cue in cues("questions")["topics"].items() if re.search(cue, text)), "general")


def is_personal(question: str) -> bool:
    bare = re.sub(cues("questions")["politeness"], " ", plain(re.sub(r"\bUS\b", "", question)))
    return has_cue("personal", bare) and not has_cue("how_to", bare)


@lru_cache(maxsize=256)  # one answer reads the same few texts many times
def key_terms(text: str, *, with_pairs: bool = True) -> frozenset[str]:
    """The stems that carry meaning. Chinese gives its characters, and their pairs."""
    found: list[str] = []
    for word in words(_chinese_filler().sub(" ", folded(text))):
        if CHINESE.match(word):
            found += [*word, *(pairs(word) if with_pairs else ())]
        elif word.casefold() not in _filler():
            found += stem(word).split()
    return frozenset(found)


def numbers(text: str) -> set[str]:
    return set(_NUMBER.findall(_SEPARATORS.sub("", folded(text))))


def agree(one: str, other: str, question: str) -> bool:
    """Whether two answers say the same, by their words: a short one may be part of a long one."""
    one, other = (_SEPARATORS.sub("", answer) for answer in (one, other))
    if plain(one).rstrip(".。!") == plain(other).rstrip(".。!"):
        return True
    if _denies(one) != _denies(other):
        return False
    figures = [numbers(answer) - numbers(question) or numbers(answer) for answer in (one, other)]
    if all(figures) and not (figures[0] <= figures[1] or figures[1] <= figures[0]):
        return False
    asked = key_terms(question, with_pairs=False)
    said = [key_terms(answer, with_pairs=False) for answer in (one, other)]
    first, second = [terms - asked for terms in said] if all(terms - asked for terms in said) else said
    return bool(first and second) and len(first & second) > 2 / 3 * min(len(first), len(second))


def addresses(answer: str, question: str) -> bool:
    """A brief answer need repeat nothing, nor need a command. A paragraph must take up some of the question's words."""
    said, asked = key_terms(answer, with_pairs=False), key_terms(question, with_pairs=False)
    return len(said) <= _BRIEF or "`" in answer or len(said & asked) >= min(3, len(asked) / 3)


def _denies(answer: str) -> bool:
    return has_cue("negation", re.split(r"[,;，；。]|\. ", answer, maxsplit=1)[0])


@cache
def _filler() -> frozenset[str]:
    return frozenset(cues("questions")["filler"].split())


@cache
def _chinese_filler() -> re.Pattern[str]:
    filler = f"{cues('recall')['stop_chinese']} {cues('questions')['filler_chinese']}".split()
    return re.compile("|".join(sorted(filler, key=len, reverse=True)))
