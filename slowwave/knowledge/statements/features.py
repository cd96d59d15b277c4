"""What the classifier sees of a sentence. Each feature has a name that a person can read in the weights."""

import re
from bisect import bisect_left
from functools import cache, lru_cache
from itertools import pairwise

from slowwave.text.cues import cues

_MARKS = "?!:,？！：，$%"
_TOKEN = re.compile(rf"[a-z]+(?:'[a-z]+)?|\d+|¤+|[^\W\d_]|[{_MARKS}]")
NAME = re.compile(r"[a-z] [A-Z][a-z]")
_PATH = re.compile(r"[/_.](?<=\w.)[A-Za-z]{2}|--\w|@\S")
_PRONOUNS = frozenset(
    "it it's this that that's these those there they they're them their he she him her his".split()  # noqa: SIM905
)
_COUNTS = (0, 1, 2, 3, 5, 8)
_LENGTHS = (3, 5, 8, 12, 20, 35)


@cache
def kinds() -> dict[str, str]:
    """The kind of each word that sentences.toml lists."""
    return {word: f"<{kind}>" for kind, words in cues("sentences").items() for word in words.split()}


def tokens(plain: str) -> list[str]:
    """`plain` is text in lower case and simplified script, with its quotations blanked."""
    return _TOKEN.findall(plain)


@lru_cache(maxsize=50_000)
def _read(token: str) -> tuple[str, str, bool]:
    """Its word, its shape, and whether it is of no listed kind, which is what makes a sentence particular."""
    word = "0" if token[0].isdigit() else "¤" if token[0] == "¤" else token
    return word, kinds().get(word) or _ending(word), word not in kinds() and word[0].isalpha()


def features(text: str, plain: str) -> set[str]:
    words, shapes, particular = zip(("^", "^", False), *map(_read, tokens(plain)), strict=True)
    pairs = list(map("_".join, pairwise((*words, "$"))))
    found = {*words[1:], *pairs, *shapes[1:], *map("_".join, pairwise(shapes)), *filter(None, map(kinds().get, pairs))}
    found.add(f"length:{bisect_left(_LENGTHS, len(words) - 1)}")
    found.add(f"particulars:{bisect_left(_COUNTS, sum(particular))}")
    if pronouns := _PRONOUNS.intersection(words):
        found.add(f"particulars_before_pronoun:{min(sum(particular[: min(map(words.index, pronouns))]), 3)}")
    if NAME.search(text):
        found.add("has:name")
    if _PATH.search(text):
        found.add("has:path")
    return found


def particulars(plain: str) -> int:
    """How many unlisted words, relatives, figures and quotations it has. Two Chinese characters count as one."""
    return sum(map(_halves, tokens(plain))) // 2


@lru_cache(maxsize=50_000)
def _halves(token: str) -> int:
    if token in _MARKS or kinds().get(token, "<kin>") != "<kin>":
        return 0
    return 2 if token[0].isascii() or token[0] == "¤" else 1


def _ending(word: str) -> str:
    if len(word) > 4 and word.endswith("ed"):
        return "<past>"
    return "<ing>" if len(word) > 5 and word.endswith("ing") else word
