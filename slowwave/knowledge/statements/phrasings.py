"""Finds the phrases of predicates.toml in a sentence. That file says how they are written."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from typing import NamedTuple

from slowwave.knowledge.statements.cues import any_of, pattern, source, spelled_out
from slowwave.text.cues import cues

_WORD = re.compile(r" *(i(?=m |ve )|[a-z]+n't|'[a-z]+|[a-z0-9]+(?:-[a-z]+)*|\.\.\.|\S)")
_SAME = {
    **dict.fromkeys(("is", "are", "'m", "m", "'re", "'s"), "am"),
    "we": "i",
    "our": "my",
    "an": "a",
    "'ve": "have",
    "ve": "have",
    "dont": "don't",
    "cant": "can't",
    "：": ":",
}
_SUBJECTS = ("i", "我")
_BEFORE_AN_ADVERB = (*_SUBJECTS, "am", "have", "家")
_ANYTHING = "..."
_LONGEST_GAP = 30  # characters


@dataclass(frozen=True)
class Phrasing:
    """An entry of predicates.toml, for one of its phrases."""

    predicate: str
    reader: str
    closing: str  # the words that must follow the value
    needs: str = ""
    unless: str = ""
    denies: bool = False
    implied: bool = False
    singular: bool = False
    sole: bool = False
    last: bool = False


class Found(NamedTuple):
    phrasing: Phrasing
    start: int  # of the value
    negated: bool


@dataclass
class _Node:
    """The phrases that begin with the same words."""

    word: str = ""
    following: "dict[str, _Node]" = field(default_factory=dict)
    complete: list[Phrasing] = field(default_factory=list)


@cache
def _tree() -> _Node:
    root = _Node()
    for predicate, entries in cues("predicates").items():
        for entry in entries:
            options = {name: value for name, value in entry.items() if name != "phrases"}
            for phrase in entry["phrases"]:
                opening, reader, closing = re.split("[<>]", phrase.lower())
                phrasing = Phrasing(predicate, reader, closing.strip(), **options)
                for words in spelled_out(opening):
                    node = root
                    for word in (_SAME.get(word, word) for word in _WORD.findall(words)):
                        node = node.following.setdefault(word, _Node(word))
                    node.complete.append(phrasing)
    return root


@cache
def _first_words() -> re.Pattern[str]:
    return re.compile(any_of([*_tree().following, "we", "our", "im", "ive"]))


def beginnings(plain: str) -> Iterator[int]:
    """Where a phrase may begin."""
    return (word.start() for word in _first_words().finditer(plain))


def phrasings_at(plain: str, start: int) -> list[Found]:
    """The longest come first."""
    return sorted(_walk(_tree(), plain, start, negated=False), key=lambda found: -found.start)


def phrasings_going_on(plain: str, start: int) -> list[Found]:
    """Those whose subject was left out, as in "... and work at Acme"."""
    found = (each for subject in _SUBJECTS for each in _walk(_tree().following[subject], plain, start, negated=False))
    return sorted(found, key=lambda found: -found.start)


@cache
def closing_words(closing: str) -> re.Pattern[str]:
    """They may be negated too: 我对猫不过敏."""
    adverbs, negation = f"(?:{source('values', 'adverb')})*", source("values", "negation")
    return re.compile(f" ?{adverbs}(?P<negation>{negation})?{adverbs}(?:{any_of(spelled_out(closing))})(?![的时过中])")


def _walk(node: _Node, plain: str, at: int, *, negated: bool) -> Iterator[Found]:
    if not (word := _WORD.match(plain, at)):
        return
    at, same = word.start(1), _SAME.get(word[1], word[1])
    if node.complete:
        yield from (Found(phrasing, at, negated) for phrasing in node.complete)
    if same in node.following and same != _ANYTHING:
        yield from _walk(node.following[same], plain, word.end(), negated=negated)
    if gap := node.following.get(_ANYTHING):
        for skipped in _WORD.finditer(plain, at, at + _LONGEST_GAP):
            if skipped[1] in ",;，；。":
                break
            yield from _walk(gap, plain, skipped.end(), negated=negated)
    if node.word in _BEFORE_AN_ADVERB:
        if same == "have" and node.word == "i":
            yield from _walk(node, plain, word.end(), negated=negated)
        if adverb := pattern("values", "adverb").match(plain, at):
            yield from _walk(node, plain, adverb.end(), negated=negated)
        if not negated and (negation := pattern("values", "negation").match(plain, at)):
            yield from _walk(node, plain, negation.end(), negated=True)
