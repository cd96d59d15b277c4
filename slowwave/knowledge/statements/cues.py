"""Reads the cues that statements are found by. All are written in lower case and simplified script.

Under `[phrases]`, a cue is a list of whole phrases with commas between them. "this repo/project" offers a choice of
words, and "from now (on)" has a word that may be left out. Under `[patterns]`, it is one regular expression or a list
of them, in which `{name}` stands for another cue of the same file, and `{file.name}` for one of another file. A name
may stand under both, and then either matches.
"""

import re
from collections.abc import Iterable
from functools import cache
from itertools import groupby, product

from slowwave.knowledge.statements.tools import family_members
from slowwave.text.cues import cues
from slowwave.text.dates import number_pattern

_REFERENCE = re.compile(r"\{(?:([a-z]+)\.)?([a-z_]+)\}")
_WORD_OR_OPTION = re.compile(r"\([^)]*\)|\S+")
_BESIDE_CHINESE = re.compile("(?<=[\u3400-\u9fff]) (?=[\u3400-\u9fff])")
_LETTER = "[a-z0-9_]"
_EDGE = r"(?a:\b)"  # of a word in Latin letters, which Chinese may touch


def spelled_out(phrase: str) -> list[str]:
    """ "in (the) repo/project" is four phrases."""
    choices = [
        [*spelled_out(part[1:-1]), ""] if part.startswith("(") else part.split("/")
        for part in _WORD_OR_OPTION.findall(phrase)
    ]
    return [_BESIDE_CHINESE.sub("", " ".join(filter(None, words))) for words in product(*choices)]


def phrases(listed: str) -> list[str]:
    return [each for phrase in listed.split(",") for each in spelled_out(phrase)]


def any_of(wanted: Iterable[str]) -> str:
    """A regular expression for the longest of these phrases. Chinese needs no space around it."""
    ordered = sorted(set(wanted), key=lambda phrase: (phrase[0], -len(phrase), phrase))
    words: list[str] = []
    others: list[str] = []
    for first, group in groupby(ordered, key=lambda phrase: phrase[0]):  # by first letter, which is much faster
        rests = "|".join(_rest(phrase) for phrase in group)
        (words if re.match(_LETTER, first) else others).append(f"{re.escape(first)}(?:{rests})")
    return "|".join([f"{_EDGE}(?:{'|'.join(words)})", *others] if words else others)


def _rest(phrase: str) -> str:
    escaped = re.escape(phrase[1:]).replace("n't", "n'?t")
    return f"{escaped}{_EDGE}" if re.match(_LETTER, phrase[-1]) else escaped


@cache
def _computed() -> dict[str, str]:
    return {
        "family_member": any_of(family_members()),
        "numbers": number_pattern(),
        "units": "|".join(sorted(" ".join(cues("dates")["units"].values()).split(), key=len, reverse=True)),
        "han": "[\u3400-\u9fff]",
    }


@cache
def source(topic: str, name: str) -> str:
    """The cue as one regular expression."""
    if name in _computed():
        return _computed()[name]
    listed, patterns = (cues(topic).get(table, {}).get(name, []) for table in ("phrases", "patterns"))
    if not (listed or patterns):
        raise KeyError(f"{topic}.toml has no cue named {name}")
    written = "|".join([patterns] if isinstance(patterns, str) else patterns)
    expanded = _REFERENCE.sub(lambda other: f"(?:{source(other[1] or topic, other[2])})", written)
    return "|".join(filter(None, [expanded, listed and any_of(phrases(listed))]))


@cache
def pattern(topic: str, name: str) -> re.Pattern[str]:
    return re.compile(source(topic, name), re.MULTILINE)
