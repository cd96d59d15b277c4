"""What the classifier sees of a sentence. Each feature has a name that a person can read in the weights."""

import re
from functools import cache
from itertools import pairwise

from slowwave.text.cues import cues

_MARKS = "?!:,？！：，$%"
_TOKEN = re.compile(rf"[a-z]+(?:'[a-z]+)?|\d+|¤+|[^\W\d_]|[{_MARKS}]")
_NAME = re.compile(r"(?<=[a-z] )[A-Z][a-z]")
_PATH = re.compile(r"\w[/_.][A-Za-z]{2}|--\w|@\S")
_PRONOUNS = frozenset(
    [
        "it",
        "it's",
        "this",
        "that",
        "that's",
        "these",
        "those",
        "there",
        "they",
        "they're",
        "them",
        "their",
        "he",
        "she",
        "him",
        "her",
        "his",
    ]
)
_COUNTS = (0, 1, 2, 3, 5, 8)
_LENGTHS = (3, 5, 8, 12, 20, 35)


@cache
def _kinds() -> dict[str, str]:
    return {word: f"<{kind}>" for kind, words in cues("sentences").items() for word in words.split()}


def features(text: str, plain: str) -> set[str]:
    """`plain` is the text in lower case and simplified script, with its quotations blanked."""
    words = ["0" if word[0].isdigit() else "¤" if word[0] == "¤" else word for word in _TOKEN.findall(plain)]
    pairs = [f"{one}_{other}" for one, other in pairwise(["^", *words, "$"])]
    kinds = _kinds()
    shapes = [kinds.get(word) or _ending(word) for word in words]
    found = {*words, *pairs, *shapes, *(kinds[pair] for pair in pairs if pair in kinds)}
    found.update(f"{one}_{other}" for one, other in pairwise(["^", *shapes]))
    found.add(f"length:{sum(len(words) > length for length in _LENGTHS)}")
    # Words of no listed kind are what make a sentence particular, whether or not training saw them.
    particular = [word not in kinds and word[0].isalpha() for word in words]
    found.add(f"particulars:{sum(sum(particular) > count for count in _COUNTS)}")
    if pronouns := [place for place, word in enumerate(words) if word in _PRONOUNS]:
        found.add(f"particulars_before_pronoun:{min(sum(particular[: pronouns[0]]), 3)}")
    if _NAME.search(text):
        found.add("has:name")
    if _PATH.search(text):
        found.add("has:path")
    return found


def particulars(plain: str) -> int:
    """How many of its words say something particular. Two Chinese characters count as one word."""
    words = [word for word in _TOKEN.findall(plain) if word not in _kinds() and word[0] not in _MARKS]
    return sum(2 if word[0].isascii() or word[0] == "¤" else 1 for word in words) // 2


def _ending(word: str) -> str:
    if len(word) > 4 and word.endswith("ed"):
        return "<past>"
    return "<ing>" if len(word) > 5 and word.endswith("ing") else word
