"""Finds the same thing happening in several conversations, however it is worded."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import timedelta

from slowwave.distill import signs
from slowwave.distill.lines import Line
from slowwave.knowledge.statements.cues import pattern
from slowwave.model.item import Item, unnamed_speaker
from slowwave.model.policy.distill import Distill

_TROUBLE = signs.TROUBLE | signs.ERROR
_PLAIN_SENTENCE = re.compile(r"[^\d:：/`]+[.!。！]")
_READINGS = re.compile(r"\d%|\d/\d|(?:\d+[^\d.:]+){2}\d")
_FEWEST_WORDS, _MOST_WORDS = 3, 30
_COMPARED = 60  # the most lines, holding one word, that a line is compared with


def conversation_of(entry: Item) -> str:
    """Entries without one count as one conversation a day."""
    return entry.conversation or entry.occurred_at.date().isoformat()


def is_troubled(line: Line) -> bool:
    return bool(line.signs & _TROUBLE)


def could_recur(line: Line) -> bool:
    plain = line.passage.form == "prose" or bool(line.signs & signs.ERROR)
    idle = line.signs & (signs.QUESTION | signs.ROUTINE | signs.MARKED | signs.CARRIED)
    # Journals repeat their own furniture, labels and readings, from file to file.
    if line.entry.kind == "note" and not is_troubled(line):
        plain = plain and bool(_PLAIN_SENTENCE.fullmatch(line.text))
    elif line.entry.kind == "note" and not line.signs & signs.ERROR:
        plain = plain and not _READINGS.search(line.text)
    elif line.entry.kind == "message" and not line.signs & (signs.FAILURE | signs.ERROR):
        leans = not is_troubled(line) and pattern("instructions", "leaning").match(line.text.lower())  # "Do it again."
        plain = plain and not leans and not _is_service_talk(line)
    return (
        plain
        and not idle
        and not line.text.endswith((":", "："))
        and _FEWEST_WORDS <= len(line.words) + is_troubled(line) <= _MOST_WORDS
    )


def _is_service_talk(line: Line) -> bool:
    """A bot and its customers go through the same requests, replies and details in every conversation."""
    if line.entry.origin == "agent":
        return bool(line.signs & signs.OTHER) or not (is_troubled(line) or _PLAIN_SENTENCE.fullmatch(line.text))
    return line.entry.actor == unnamed_speaker(line.entry.conversation)


def alike(ours: frozenset[str], theirs: frozenset[str], troubled: bool) -> bool:
    """Trouble need share less: any two tellings of one failure differ more than two of one passing remark."""
    shared = ours & theirs
    if len(shared) < 3:
        return False
    specific = _amount(shared - signs.common() - {signs.WENT_WRONG})
    if troubled:
        return (
            specific >= 1
            and _amount(shared) >= 3
            and len(shared) >= 0.5 * min(len(ours), len(theirs))
            and len(shared) >= 0.3 * max(len(ours), len(theirs))
        )
    return specific >= 3.5 and len(shared) >= 0.6 * max(len(ours), len(theirs))


def _amount(words: frozenset[str]) -> float:
    """How many words they are. Pairs of Chinese characters overlap, so every two characters count as one."""
    chinese = [word for word in words if not word.isascii()]
    return len(words) - len(chinese) + len(set("".join(chinese))) / 2


def recurring(new: Sequence[Line], earlier: Sequence[Line], policy: Distill) -> Iterator[list[Line]]:
    """Groups of lines, each with a new one, that recur in enough conversations within the window."""
    copies: defaultdict[frozenset[str], list[Line]] = defaultdict(list)
    for line in (*earlier, *new):
        copies[words_of(line)].append(line)
    forms = list(copies)
    holders: defaultdict[str, list[int]] = defaultdict(list)
    for number, form in enumerate(forms):
        for word in form:
            holders[word].append(number)
    rarity = {word: (len(held), word) for word, held in holders.items() if len(held) > 1}
    taken: set[frozenset[str]] = set()
    # Every line of trouble is tried; of the others, the latest.
    calm = [line for line in new if not is_troubled(line)][-policy.look_back :]
    for seed in (*filter(is_troubled, new), *calm):
        if (form := words_of(seed)) in taken:
            continue
        troubled = is_troubled(seed)
        rarest = sorted(rarity[word] for word in form if word in rarity)[: 6 if troubled else 4]
        once, twice = set[int](), set[int]()
        for _, word in rarest:
            twice.update(once.intersection(holding := holders[word][-_COMPARED:]))
            once.update(holding)
        close = [forms[number] for number in sorted(twice)]
        group = _with_core(
            form, [other for other in close if other not in taken and alike(form, other, troubled)], troubled
        )
        lines = [line for member in group for line in copies[member]]
        taken.add(form)
        # Words copied from place to place are a template, unless they tell of trouble.
        if (troubled or len(group) >= policy.pattern_conversations) and _spread_enough(lines, policy):
            taken.update(group)
            yield sorted(lines, key=lambda line: (line.entry.occurred_at, line.entry.seq))


def words_of(line: Line) -> frozenset[str]:
    """All trouble has one word in common, however it is put."""
    words = frozenset(word for word in line.words if not word[0].isdigit())
    return words | {signs.WENT_WRONG} if is_troubled(line) else words


def _with_core(seed: frozenset[str], others: list[frozenset[str]], troubled: bool) -> list[frozenset[str]]:
    """Those that share the same words with the seed, and not each a different part of it."""
    group, core = [seed], seed
    for other in sorted(others, key=lambda other: -len(other & seed)):
        if other != seed and _amount(core & other) >= (3 if troubled else 3.5):
            group.append(other)
            core &= other
    return group


def _spread_enough(lines: Sequence[Line], policy: Distill) -> bool:
    window, latest = timedelta(days=policy.pattern_days), {}
    for entry in sorted((line.entry for line in lines), key=lambda entry: entry.occurred_at):
        latest[conversation_of(entry)] = entry.occurred_at
        latest = {name: time for name, time in latest.items() if entry.occurred_at - time <= window}
        if len(latest) >= policy.pattern_conversations:
            return True
    return False
