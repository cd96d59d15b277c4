"""Rules out, a column at a time, the messages in which no cue can match.

Polars matches many times faster than `re`, but cannot look around. So each cue is loosened into a pattern that matches
wherever the cue does, and perhaps elsewhere too.
"""

import re
from collections.abc import Sequence
from functools import cache

from slowwave.knowledge.statements.facts import opening_source
from slowwave.knowledge.statements.notation import expanded
from slowwave.text.cues import cues

_PIECE = re.compile(r"\[\^?(?:\\.|[^\]\\])+\]|\\.|\(\?(?:P<\w+>|<?[=!])|\{\d*,\d+\}|.", re.DOTALL)
_LOOKING = ("(?=", "(?!", "(?<=", "(?<!")
# Unicode's own classes, and exact counts, would make the automaton too large to be fast.
_WORD = r"0-9a-z_\x{80}-\x{10ffff}"
_LOOSER = {r"\w": f"[{_WORD}]", r"\W": "[^0-9a-z]", r"\d": r"[0-9\x{80}-\x{10ffff}]", r"\b": "", "^": "", "$": ""}
_EXACT_COUNT = 6
_COMMON = 0.02
_CLAUSE_START = "(?:[^a-z_]|and|but|so){filler}"


def sift(plains: Sequence[str]) -> list[tuple[bool, bool]]:
    """For each message's own words: whether they may state a fact, and whether they may give an instruction."""
    import polars as pl

    column = "\n" + pl.Series(plains, dtype=pl.String)

    def has(topic: str, source: str) -> pl.Series:
        return column.str.contains(_loosened(topic, source))

    instructs = has("instructions", "{heading}")
    for form in cues("instructions")["forms"]:
        opens = has("instructions", f"{_CLAUSE_START}(?:{form['opens']})")
        # Polars keeps 32 patterns compiled, so a second one is spent only on an opening that is common.
        if "needs" in form and opens.sum() > len(plains) * _COMMON:
            opens &= has("instructions", form["needs"])
        instructs |= opens
    return list(zip(has("facts", opening_source()).to_list(), instructs.to_list(), strict=True))


@cache
def _loosened(topic: str, source: str) -> str:
    kept, skipping = [], 0
    for piece in _PIECE.findall(expanded(topic, source)):
        if skipping or piece in _LOOKING:
            skipping += piece.startswith("(") - (piece == ")")
        elif not piece.isspace():
            kept.append(_loosened_piece(piece))
    return "".join(kept)


def _loosened_piece(piece: str) -> str:
    if piece.startswith("(?P<"):
        return "(?:"
    if piece.startswith("{") and len(piece) > 1:
        return piece if int(piece[1:-1].split(",")[1]) <= _EXACT_COUNT else "*" if piece.startswith("{0") else "+"
    if piece.startswith("[^") and r"\w" in piece:
        return "[^0-9a-z]"
    if piece.startswith("[") and len(piece) > 1:
        return "." if r"\W" in piece else piece.replace(r"\w", _WORD)
    return _LOOSER.get(piece, piece)
