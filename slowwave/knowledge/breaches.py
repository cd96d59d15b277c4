"""Whether a shell command would break a rule. Standard library only."""

import re
from collections.abc import Iterator, Sequence

from slowwave.text.cues import cues
from slowwave.text.shell import Command

_WORD = re.compile(r"[a-z0-9]+(?:[._][a-z0-9]+)*")


def breaks(rule: str, run: Sequence[Command]) -> bool:
    """A command must hold every word of something that the rule forbids, one of them in its name or its flags."""
    for forbidden in map(set, forbidden_by(rule)):
        for command in run:
            acts = _words(" ".join([command.name, *command.flags]))
            if forbidden & acts and forbidden <= acts | _words(command.text):
                return True
    return False


def forbidden_by(rule: str) -> Iterator[list[str]]:
    cue = cues("breaches")
    filler = set(cue["filler"].split())
    for found in re.finditer(rf"(?:{cue['ban']})(.+?)(?={cue['end']}|{cue['ban']}|$)", rule.lower()):
        for alternative in re.split(cue["alternatives"], found[1]):
            code = _WORD.findall(" ".join(re.findall("`([^`]+)`", alternative)))
            if words := code or [word for word in _WORD.findall(alternative) if word not in filler]:
                yield words


def _words(text: str) -> set[str]:
    return set(_WORD.findall(text.lower()))
