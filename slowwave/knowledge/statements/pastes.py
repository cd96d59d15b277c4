"""Finds, from a message's shape, what the speaker only hands over: a mail, a page, a plan or a part to play."""

import re

from slowwave.knowledge.statements.classifier import classify
from slowwave.knowledge.statements.cues import pattern

_LINE = re.compile(r"\S[^\n]*")
_COLON = re.compile("[:：]")
_SHORT = 160  # characters; a line that hands something over is no longer
_FEW_WORDS = 3


def without_pastes(plain: str, *, is_note: bool) -> str:
    """Every character that is kept keeps its place."""
    plain = plain[: _announced(plain)]
    if is_note or "\n" not in plain:
        return plain
    lines = list(_LINE.finditer(plain))
    for place, line in enumerate(lines):
        if pattern("prose", "mail_header").match(line[0]) or (place and pattern("prose", "salutation").match(line[0])):
            return plain[: line.start()]
        if place < 2 and _hands_over(line[0]):
            return plain[: line.end()]
    if len(lines) > 1 and _looks_back(lines[-1][0]) and plain[: lines[-1].start()].rstrip(" ").endswith("\n\n"):
        return "\n" * lines[-1].start() + plain[lines[-1].start() :]
    return plain


def _announced(plain: str) -> int:
    """Where the words begin that announce a quotation or a game, or else the end."""
    play = pattern("prose", "play").search(plain)
    end = play.start() if play else len(plain)
    for colon in _COLON.finditer(plain, 0, end):
        if handover := pattern("prose", "handover").search(plain, max(colon.start() - 70, 0), colon.start()):
            return handover.start()
    return end


def _hands_over(line: str) -> bool:
    """A short line that points at something, and asks about it or ends in a colon: "Is this legit?"."""
    if len(line) > _SHORT or pattern("instructions", "heading").search(line):
        return False
    odds, line = classify(line, line), line.rstrip()
    if odds.habit > 0.5 or pattern("instructions", "memory_file").search(line):
        return False
    if pattern("prose", "pointing").search(line):
        return odds.asking > 0.3 or line.endswith((":", "：", "?", "？"))
    return line.isascii() and len(line.split()) <= _FEW_WORDS and line.endswith("?")


def _looks_back(line: str) -> bool:
    return len(line) < _SHORT / 2 and _hands_over(line) and not pattern("prose", "first_person").search(line)
