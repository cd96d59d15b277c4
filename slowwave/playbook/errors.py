"""The lines of an output that state an error, and what two tellings of one error have in common."""

import re
from collections.abc import Sequence
from functools import cache

from slowwave.text.cues import cues

_DECORATION = re.compile(r"\x1b\[[\d;]*[A-Za-z]|</?(?:tool_use_)?error>")
# What a task runner or a compiler puts before a line: "web:test: ", "[lint] ", "src/a.go:12:3: ".
_PREFIX = re.compile(r"^(?:\[[\w:@/. -]+\] |@?[\w/.-]+:[\w:-]*: |@[\w/.-]+ [\w:-]+: |\S+\.\w+\(\d+,\d+\): |E {2,})+")
_PATH = re.compile(r"(?<![\w-])(?:[\w.~@:…-]*[/\\])+[\w.@~*-]*|\b[\w-]+\.[a-z]{1,4}\b(?!\()")
_PARTICULAR = re.compile(r"\b(?=[a-f-]*\d)[\da-f-]{6,}\b|\d+")
_HOME_PATH = re.compile(r"(?<![\w.])/(?:[\w.@+-]+/){3,}([\w.@+-]*)")
_ENDPOINT = re.compile(r"""["']?(?!/(?:Users|home|tmp)/)((?:https?://)?[\w.:/-]+/\d+(?:/[\w/-]*)?)(?:$|[?"'])""")
_WORDS = re.compile(r"--?[a-z][\w-]*|[^\W\d]+")
_SHORT_OUTPUT = 10  # lines
_MOST, _LONGEST_LINE, _SHOWN = 4, 400, 160


@cache
def cue(section: str, name: str) -> re.Pattern[str]:
    return re.compile(cues("playbook")[section][name], re.IGNORECASE)


def error_lines(output: str, *, flagged: bool = True, most: int = _MOST) -> dict[str, str]:
    """By signature. Without an error flag, as behind a pipe, only a program's plain complaint counts."""
    if cue("errors", "stopped").search(output[:300]):
        return {}
    lines = [_bare(line) for line in _DECORATION.sub("", output).splitlines() if line.strip()]
    telling = cue("errors", "line" if flagged else "unflagged")
    plain = [line for line in lines if not cue("errors", "ordinary").search(line)]
    stated = [line for line in plain if telling.search(line)]
    if flagged and not stated and len(set(lines)) <= _SHORT_OUTPUT:  # it can only be the complaint
        stated = plain[:2]
    found: dict[str, str] = {}
    for line in stated:
        if _says_something(signature(line)):
            shown = _shortened(without_homes(line))
            found.setdefault(signature(shown), shown)
    return dict(list(found.items())[:most])


def without_homes(text: str) -> str:
    """A long absolute path is one person's, so only its end is kept."""
    return _HOME_PATH.sub(r"…/\1", text)


def signature(line: str) -> str:
    """Its words, without the paths, numbers and ids that differ from one time to the next."""
    masked = _words(_PATH.sub(" ", line))
    # All that sets one "no such file" apart from the next is the file.
    return (
        masked
        if _telling(masked) - _listed("common")
        else _words(_PATH.sub(lambda path: path[0].rpartition("/")[2], line))
    )


def endpoint(words: Sequence[str]) -> str:
    """The first argument that is an address with ids in it, without those ids: "repos/a/b/pulls/0/comments"."""
    found = (_ENDPOINT.match(word) for word in words[1:])
    return next((_PARTICULAR.sub("0", address[1]) for address in found if address), "")


def likeness(one: str, other: str) -> float:
    """From 0 to 1, by the words of two signatures."""
    ours, theirs = (_telling(each) - _listed("common") for each in (one, other))
    return len(ours & theirs) / len(ours | theirs) if len(ours & theirs) >= 3 else float(one == other)


def _words(line: str) -> str:
    return " ".join(_WORDS.findall(_PARTICULAR.sub(" ", line).lower())[:24])


def _shortened(line: str) -> str:
    line = " ".join(line.split())
    return line if len(line) <= _SHOWN else f"{line[: _SHOWN - 1]}…"


def _bare(line: str) -> str:
    return _PREFIX.sub("", line[:_LONGEST_LINE].strip()).strip()


def _says_something(key: str) -> bool:
    return len(_telling(key)) >= 2 or (len(key) >= 4 and not key.isascii())


def _telling(key: str) -> set[str]:
    return set(key.split()) - _listed("empty")


@cache
def _listed(name: str) -> frozenset[str]:
    return frozenset(cues("playbook")["errors"][name].split())
