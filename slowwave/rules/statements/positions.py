"""What a rule is about. Two rules that choose differently on one topic cannot both be followed."""

import re
from functools import cache

from slowwave.rules.cues import cues
from slowwave.rules.statements.notation import any_word, compiled, family_members, pattern
from slowwave.rules.statements.prose import fold

_ENDING = re.compile(r"(?<=[a-z]{3})(?:ies|ing|ed|es|s|e|y)$")


def _cue(name: str) -> re.Pattern[str]:
    return pattern("instructions", name, "positions")


@cache
def _token() -> re.Pattern[str]:
    """Chinese has no spaces, so its known words are picked out and the rest goes by character."""
    about = (word for family in cues("tools")["families"].values() for word in family["about"].split())
    known = [word for word in (*family_members(), *about) if not word.isascii()]
    return compiled("instructions", rf"{any_word(known)}|[\u3400-\u9fff]|[^\W\u3400-\u9fff]+(?:[./+-][a-z0-9]+)*|\#")


def positions(rule: str) -> dict[str, str]:
    """ "Use pnpm, not npm" says yes to pnpm and no to npm, and chooses pnpm among the package managers."""
    plain = _cue("aside").sub("", fold(rule))
    conditions = [word for condition in _cue("condition").findall(plain) for word in _words(condition)]
    plain = _cue("condition").sub(",", pattern("instructions", "lasting").sub(_unless_condition, plain))
    found: dict[str, str] = {}
    negative = False
    for part in _cue("part").split(plain):
        # In "never use npm, yarn or bun", the later items are still forbidden.
        commands = pattern("instructions", "command").match(part.strip()) or pattern("instructions", "zverb").search(
            part
        )
        negative = bool(_cue("negative").search(part)) or (negative and not commands)
        if words := _words(_cue("negative").sub(" ", part)):
            found |= _of_part(words, conditions, negative, part)
    return found


def _unless_condition(marker: re.Match[str]) -> str:
    return marker[0] if _cue("condition").match(marker[0]) else " "


def _words(text: str) -> list[str]:
    text = pattern("instructions", "zlasting").sub(" ", pattern("instructions", "lasting").sub(" ", text))
    words = _token().findall(_cue("empty").sub(" ", text))
    return [word if word in family_members() else _stem(word) for word in words]


def _stem(word: str) -> str:
    return re.sub(r"([a-z])\1$", r"\1", _ENDING.sub("", word))


def _of_part(words: list[str], conditions: list[str], negative: bool, part: str) -> dict[str, str]:
    members = [word for word in words if word in family_members()]
    family = family_members()[members[0]] if len(members) == 1 else None
    purpose = set(map(_stem, cues("tools")["families"][family]["about"].split())) if family else set()
    words = [word for word in (*words, *conditions) if word not in purpose]
    limit = _cue("limit").search(part)
    figure = limit[0] if limit and limit[0] in words else None
    found = {" ".join(words): "no" if negative else "yes"}
    if figure:
        found[" ".join("#" if word == figure else word for word in words)] = figure
    if family and not negative:
        found[" ".join([f"<{family}>", *(word for word in words if word not in (members[0], figure))])] = members[0]
    return found
