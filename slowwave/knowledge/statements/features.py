"""What the classifier sees of a sentence. Each feature has a name that a person can read in the weights."""

import re
from functools import cache
from itertools import pairwise

from slowwave.text.cues import cues

_TOKEN = re.compile(r"[a-z]+(?:'[a-z]+)?|\d+|¤+|[^\W\d_]|[?!:,？！：，$%]")
_NAME = re.compile(r"(?<=[a-z] )[A-Z][a-z]")
_PATH = re.compile(r"\w[/_.][A-Za-z]{2}|--\w|@\S")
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
    if _NAME.search(text):
        found.add("has:name")
    if _PATH.search(text):
        found.add("has:path")
    return found


def _ending(word: str) -> str:
    if len(word) > 4 and word.endswith("ed"):
        return "<past>"
    return "<ing>" if len(word) > 5 and word.endswith("ing") else word
