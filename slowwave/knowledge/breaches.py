"""Whether a shell command would break a rule. Standard library only."""

import re
from collections.abc import Iterator, Sequence

from slowwave.text.cues import cues
from slowwave.text.shell import Command

_WORD = re.compile(r"[a-z0-9]+(?:[._][a-z0-9]+)*")
_OPTION_OR_WORD = re.compile(rf"(?<!\S)--?[a-z][a-z0-9-]*|{_WORD.pattern}")
_PART = re.compile(r"[a-z0-9][a-z0-9._-]*")  # of a path, a ref or an assignment


def breaks(rule: str, run: Sequence[Command]) -> bool:
    """A command must hold every word of something that the rule forbids, one of them in its name or its options."""
    for words in forbidden_by(rule):
        forbidden = {spelt for word in words for spelt in _spelt_out(word)}
        for command in run:
            options = {spelt for flag in command.flags for spelt in _spelt_out(flag.lower())}
            acts = options | set(_WORD.findall(" ".join([command.name, *options]).lower()))
            if forbidden & acts and forbidden <= acts | _objects(command, rule.lower()):
                return True
    return False


def forbidden_by(rule: str) -> Iterator[list[str]]:
    cue = cues("breaches")
    filler = set(cue["filler"].split())
    for found in re.finditer(rf"(?:{cue['ban']})(.+?)(?={cue['end']}|{cue['ban']}|$)", rule.lower()):
        for alternative in re.split(cue["alternatives"], found[1]):
            code = _OPTION_OR_WORD.findall(" ".join(re.findall("`([^`]+)`", alternative)))
            if words := code or [word for word in _OPTION_OR_WORD.findall(alternative) if word not in filler]:
                yield words


def _spelt_out(word: str) -> list[str]:
    """ "-rf" is two options, and each is known by its long name where most programs agree on one."""
    if not re.fullmatch("-[a-z]{1,3}", word):
        return [word]
    return [cues("breaches")["options"].get(letter, f"-{letter}") for letter in word[1:]]


def _objects(command: Command, rule: str) -> set[str]:
    """What it acts on. A message is no such thing, and the branch "force-refresh" is one name, not two words."""
    given = (word.lower() for word in command.words if not re.search(r"\s", word))
    parts = {part for word in given for part in _PART.findall(word)}
    return parts | {word for part in parts if part in rule for word in _WORD.findall(part)}
