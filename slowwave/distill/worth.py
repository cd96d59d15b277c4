"""How much each line is worth keeping."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from functools import cache

from slowwave.distill import signs
from slowwave.distill.lines import Line
from slowwave.text.passages import width

# Log-odds that a line holds something that will be asked for. The second group was fitted on locomo and rounded.
_SIGNS = {
    signs.HASH: 1.4,
    signs.FIGURES: 1.5,
    signs.ERROR: 1.6,
    signs.DECISION: 2.2,
    signs.SPEECH: 1.6,
    signs.ORDER: 1.9,
    signs.SUMMING: 0.8,
    signs.MARKED: 0.9,
    signs.CHANGED: 1.0,
    signs.FIRST: 1.2,
    signs.TROUBLE: 0.5,
    signs.CAUSE: 0.4,
}
_SPOKEN_SIGNS = {signs.OWN: 0.35, signs.OTHER: -0.65, signs.QUESTION: -0.9, signs.DATED: 0.45, signs.NAMED: 1.0}
_BASE, _PER_WORD, _ANSWER, _ANSWER_OPENS = -4.2, 1.25, 0.6, 0.7
_COMMON_WORD, _KNOWN_WORD = 0.3, 0.3  # what each counts for, beside a specific word at its first use
# A note is dense throughout, so its lines are told apart by their signs and their place rather than their words.
_NOTE_WORDS, _TITLE, _OPENS_ITEM, _NESTED, _TABULAR, _FRAGMENT = 12, 4.0, 0.4, -0.5, -0.7, -1.2
_ON_TOPIC, _STRESSED, _LEANING = 0.45, 0.4, -1.0
_SYMBOL, _PER_SYMBOL, _FREE_SYMBOLS = re.compile(r"[`/_=|§@{}\[\]·]"), -0.2, 2
_LABEL, _FURNITURE = re.compile(r"[_\W]*([^:：（(\d]{2,16}?) ?(?:[（(][^:：]*)?[:：]"), -1.4
_AGENT_TALK, _EXPLAINING, _LONG_REPLY = -0.8, -1.0, 800
SHORTEST_NOTE = 36  # a shorter line of a note is a fragment


def appraise(lines: Sequence[Line]) -> None:
    """Sets the worth of each line. They are in the order of their times."""
    common, seen, previous = signs.common(), set[str](), None
    titles, labels = _title_words(lines), _usual_labels(lines)
    for line in lines:
        new = line.words - seen
        seen |= new
        if line.entry.kind == "note":
            odds = _PER_WORD * math.log(0.5 + min(len(line.words), _NOTE_WORDS)) + _placing(line)
            if _label(line) in labels and not line.signs & (signs.ORDER | signs.DECISION | signs.SUMMING):
                odds += _FURNITURE
            odds += _ON_TOPIC * min(3, len(line.words & titles.get(line.entry.conversation, frozenset())))
        else:
            fresh = len(new - common)
            amount = fresh + _COMMON_WORD * (len(new) - fresh) + _KNOWN_WORD * (len(line.words - common) - fresh)
            odds = _PER_WORD * math.log(0.5 + amount) + _by_an_agent(line)
            if line.answers:
                odds += _ANSWER if line.entry is previous else _ANSWER + _ANSWER_OPENS
        odds += _BASE + _by_signs(line.signs, line.entry.kind != "note")
        line.worth = math.exp(odds) if line.entry.kind == "note" else 1 / (1 + math.exp(-odds))
        previous = line.entry


def _by_an_agent(line: Line) -> float:
    """A long reply is mostly explanation, which could be had again; what the agent did or measured could not."""
    if line.entry.origin != "agent":
        return 0
    reports = line.signs & (signs.HASH | signs.FIGURES | signs.DECISION | signs.MARKED | signs.SUMMING)
    explains = len(line.entry.text) > _LONG_REPLY and not reports
    return _AGENT_TALK + _EXPLAINING if explains else _AGENT_TALK


def _label(line: Line) -> str:
    found = _LABEL.match(line.text) if line.entry.kind == "note" and not line.signs & signs.MARKED else None
    return found[1].lower() if found else ""


def _usual_labels(lines: Sequence[Line]) -> set[str]:
    """Labels that begin a line in many files belong to the journal's form, and not to what happened."""
    files = Counter(label for label, _ in {(_label(line), line.entry.conversation) for line in lines})
    return {label for label, count in files.items() if label and count >= 4}


def _title_words(lines: Sequence[Line]) -> dict[str | None, frozenset[str]]:
    """What each file's title says that most other titles do not."""
    titles = {line.entry.conversation: line.words for line in reversed(lines) if line.is_title}
    spread = Counter(word for words in titles.values() for word in words)
    usual = {word for word, count in spread.items() if count > max(3, len(titles) / 6)}
    return {file: words - usual for file, words in titles.items()}


@cache
def _by_signs(shown: int, spoken: bool) -> float:
    # The strongest sign counts in full and the rest for less, or one line with them all would outweigh a story.
    found = sorted((odds for sign, odds in _SIGNS.items() if shown & sign), reverse=True)
    total = sum(odds * 0.4**place for place, odds in enumerate(found))
    return total + sum(
        odds for sign, odds in _SPOKEN_SIGNS.items() if shown & sign and (spoken or sign == signs.QUESTION)
    )


def _placing(line: Line) -> float:
    passage = line.passage
    if line.is_title:
        return _TITLE
    odds = 0.0
    if passage.form in ("row", "code"):
        odds += _TABULAR
    if passage.depth and passage.form == "prose":
        odds += _NESTED
    if width(passage.stressed) >= 16:
        odds += _STRESSED
    if line.signs & (signs.LEANING | signs.CARRIED):
        odds += _LEANING
    if not line.signs & signs.ERROR:  # paths, flags and rows of readings are hard to read out of their place
        odds += _PER_SYMBOL * min(8, max(0, len(_SYMBOL.findall(line.text)) - _FREE_SYMBOLS))
    if line.text.endswith((":", "：")) or width(line.text) < SHORTEST_NOTE:
        odds += _FRAGMENT
    if passage.opens:
        odds += _OPENS_ITEM
    return odds
