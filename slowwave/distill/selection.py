"""The order in which a summary takes its lines, and how many of them fit."""

import heapq
from collections import Counter
from collections.abc import Callable, Sequence

from slowwave.distill import signs
from slowwave.distill.lines import Line
from slowwave.distill.worth import SHORTEST_NOTE
from slowwave.text.passages import width

_NOTE_OVERHEAD, _SPEECH_OVERHEAD = 90, 3  # what a line costs beyond its own length
_FULL_ENOUGH = 0.95


def _density(line: Line) -> float:
    return line.worth / (width(line.text) + (_NOTE_OVERHEAD if line.entry.kind == "note" else _SPEECH_OVERHEAD))


def shortlist(lines: Sequence[Line], room: int) -> list[Line]:
    """The lines that have a chance, in their order: it spares a heavy week the slower work on the rest."""
    if len(lines) <= room // 4:
        return list(lines)
    best = set(heapq.nlargest(room // 4, lines, key=lambda line: _density(line) * (4 if _verbatim(line) else 1)))
    return [line for line in lines if line in best]


def reads_alone(line: Line) -> bool:
    """Whether it says enough to be read alone."""
    if line.passage.form == "heading" and not line.is_title and not _verbatim(line):
        return width(line.text) >= SHORTEST_NOTE
    if line.text.endswith((":", "：")) and width(line.text) < SHORTEST_NOTE:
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
        crowd = sum([taken.get(group, 0) * share for group, share in _crowds(line)]) if heavy and taken else 0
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
