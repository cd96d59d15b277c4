"""How much each line is worth keeping, and the order in which a summary takes them."""

import heapq
import math
import re
from collections import Counter
from collections.abc import Callable, Sequence
from functools import cache

from slowwave.distill.lines import Line
from slowwave.rules import signs
from slowwave.rules.passages import width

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
_FULL_ENOUGH = 0.95
_SHORTEST_NOTE, _NOTE_OVERHEAD, _SPEECH_OVERHEAD = 36, 90, 3


def appraise(lines: Sequence[Line]) -> None:
    """Sets the worth of each line. They are in the order of their times."""
    common, seen, previous = signs.common(), set[str](), None
    titles, labels = _title_words(lines), _usual_labels(lines)
    for line in lines:
        new = line.words - seen
        seen |= new
        if line.entry.kind == "note":
            odds = _PER_WORD * math.log(0.5 + min(len(line.words), _NOTE_WORDS)) + _placing(line)
            odds += _FURNITURE * (
                _label(line) in labels and not line.signs & (signs.ORDER | signs.DECISION | signs.SUMMING)
            )
            odds += _ON_TOPIC * min(3, len(line.words & titles.get(line.entry.conversation, frozenset())))
        else:
            fresh = len(new - common)
            amount = fresh + _COMMON_WORD * (len(new) - fresh) + _KNOWN_WORD * (len(line.words - common) - fresh)
            odds = _PER_WORD * math.log(0.5 + amount) + _by_an_agent(line)
            odds += line.answers * (_ANSWER + _ANSWER_OPENS * (line.entry is not previous))
        odds += _BASE + _by_signs(line.signs, line.entry.kind != "note")
        line.worth = math.exp(odds) if line.entry.kind == "note" else 1 / (1 + math.exp(-odds))
        previous = line.entry


def _by_an_agent(line: Line) -> float:
    """A long reply is mostly explanation, which could be had again; what the agent did or measured could not."""
    if line.entry.origin != "agent":
        return 0
    reports = line.signs & (signs.HASH | signs.FIGURES | signs.DECISION | signs.MARKED | signs.SUMMING)
    return _AGENT_TALK + _EXPLAINING * (len(line.entry.text) > _LONG_REPLY and not reports)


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
    odds = _TABULAR * (passage.form in ("row", "code")) + _NESTED * bool(passage.depth and passage.form == "prose")
    unfinished = line.text.endswith((":", "：")) or width(line.text) < _SHORTEST_NOTE
    odds += _STRESSED * (width(passage.stressed) >= 16) + _LEANING * bool(line.signs & (signs.LEANING | signs.CARRIED))
    if not line.signs & signs.ERROR:  # paths, flags and rows of readings are hard to read out of their place
        odds += _PER_SYMBOL * min(8, max(0, len(_SYMBOL.findall(line.text)) - _FREE_SYMBOLS))
    return odds + _FRAGMENT * unfinished + _OPENS_ITEM * passage.opens


def _density(line: Line) -> float:
    return line.worth / (width(line.text) + (_NOTE_OVERHEAD if line.entry.kind == "note" else _SPEECH_OVERHEAD))


def shortlist(lines: Sequence[Line], room: int) -> list[Line]:
    """The lines that have a chance, in their order: it spares a heavy week the slower work on the rest."""
    if len(lines) <= room // 4:
        return list(lines)
    best = set(heapq.nlargest(room // 4, lines, key=lambda line: _density(line) * (4 if _verbatim(line) else 1)))
    return [line for line in lines if line in best]


def telling(line: Line) -> bool:
    """Whether it says enough to be read alone."""
    if line.passage.form == "heading" and not line.is_title and not _verbatim(line):
        return width(line.text) >= _SHORTEST_NOTE
    if line.text.endswith((":", "：")) and width(line.text) < _SHORTEST_NOTE:
        return False
    return len(line.words) > 1 or line.answers or bool(line.signs & signs.NAMED) or _verbatim(line)


def _verbatim(line: Line) -> bool:
    return bool(line.signs & (signs.VERBATIM | signs.MARKED))


def ranked(lines: Sequence[Line], room: int, heavy: bool) -> list[Line]:
    """The best first, until there is more than enough. A line loses worth as others say the same.

    What is kept word for word goes before all else whenever all of it fits.
    """
    kept = {line.text: line for line in reversed(lines) if _verbatim(line)}
    first = sorted(kept.values(), key=_density, reverse=True) if sum(map(width, kept)) <= room else []
    order, said, texts = first, {word for line in first for word in line.words}, {line.text for line in first}
    taken: Counter[object] = Counter()

    def merit(line: Line) -> float:
        if line.is_title:
            return _density(line)
        fresh = len(line.words - said) / max(1, len(line.words))
        crowd = sum(taken[group] * share for group, share in _crowds(line)) if heavy else 0
        return _density(line) * (0.1 + min(0.9, 1.5 * fresh)) / (1 + crowd)

    queue = [(-merit(line), place) for place, line in enumerate(lines)]
    heapq.heapify(queue)
    left = room * (1 if heavy else 1.3) + 200 - sum(map(width, texts))
    while queue and left > 0:
        _, place = heapq.heappop(queue)
        line = lines[place]
        if line.text in texts:
            continue
        if queue and (now := (-merit(line), place)) > queue[0]:
            heapq.heappush(queue, now)
            continue
        order.append(line)
        said |= line.words
        texts.add(line.text)
        taken.update(group for group, _ in _crowds(line))
        left -= width(line.text)
    return order


def _crowds(line: Line) -> list[tuple[object, float]]:
    """A heavy week is told broadly: how much each line taken from a group lowers the next."""
    conversation, sort = line.entry.conversation, line.signs & (signs.VERBATIM | signs.MARKED)
    return [((conversation,), 0.15), (line.entry.id, 0.3), ((conversation, sort), 0.8), (sort, 0.01)]


def fitted(order: list[Line], fullness: Callable[[list[Line]], float], tries: int = 0) -> list[Line]:
    """A start of the order that is at most full, and then whichever of the next `tries` lines still fit."""
    low, high, at_low, at_high = 0, len(order), 0.0, fullness(order)
    if at_high <= 1:
        return order
    # Laying a text out is slow, and its length grows about evenly, so each guess is interpolated.
    while high - low > 1 and (tries or at_low < _FULL_ENOUGH):
        guess = min(max(low + int((high - low) * (1 - at_low) / (at_high - at_low)), low + 1), high - 1)
        if (at_guess := fullness(order[:guess])) <= 1:
            low, at_low = guess, at_guess
        else:
            high, at_high = guess, at_guess
    chosen = order[:low]
    for line in order[high : high + tries]:
        if fullness([*chosen, line]) <= 1:
            chosen.append(line)
    return chosen
