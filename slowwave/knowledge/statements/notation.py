"""Compiles the patterns of the cue files: verbose, with "_" for a space and {name} for another pattern."""

import re
from collections.abc import Iterable
from functools import cache

from slowwave.text.cues import cues
from slowwave.text.dates import number_pattern

_REFERENCE = re.compile(r"\{([a-z_]+)\}")


def any_word(words: Iterable[str]) -> str:
    """A pattern for any of these, the longest first."""
    escaped = (re.escape(word).replace("_", r"\x5f").replace("\\ ", "_") for word in sorted(words, key=len)[::-1])
    return "|".join(escaped)


@cache
def family_members() -> dict[str, str]:
    families = cues("tools")["families"]
    return {member: name for name, family in families.items() for member in family["members"].split()}


@cache
def tool_names() -> frozenset[str]:
    return frozenset([*cues("tools")["others"].split(), *family_members()])


@cache
def _named(topic: str) -> dict[str, str]:
    return {
        "tool": f"(?:{any_word(sorted(tool_names()))})(?![a-z])",
        "member": f"(?:{any_word(family_members())})(?![a-z])",
        "numbers": number_pattern().replace(" ", "_"),
        "units": any_word(" ".join(cues("dates")["units"].values()).split()),
        "languages": cues("facts")["patterns"]["languages"],
        **cues(topic)["patterns"],
    }


def expanded(topic: str, source: str) -> str:
    """The verbose regular expression that the notation stands for."""
    while _REFERENCE.search(source):
        source = _REFERENCE.sub(lambda name: f"(?:{_named(topic)[name[1]]})", source)
    # A name may be given to several groups, so each gets a number.
    numbers = iter(range(1000))
    source = re.sub(r"\(\?P<z?no>", lambda _: f"(?P<no{next(numbers)}>", source)
    return source.replace("_", r"\ ")


def compiled(topic: str, source: str, flags: int = 0) -> re.Pattern[str]:
    return re.compile(expanded(topic, source), re.VERBOSE | flags)


@cache
def pattern(topic: str, name: str, table: str = "patterns") -> re.Pattern[str]:
    return compiled(topic, cues(topic)[table][name], re.MULTILINE if topic == "prose" else 0)


def negated(match: re.Match[str]) -> bool:
    return any(text for name, text in match.groupdict().items() if name.startswith("no"))
