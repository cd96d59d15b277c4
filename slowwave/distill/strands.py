"""Strands: the lines that surely belong together, from which story arcs are made."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import tzinfo
from functools import cached_property
from itertools import chain, groupby

from slowwave.distill.lines import Line
from slowwave.distill.quotations import day_of, speaker_of
from slowwave.distill.signs import COMMIT, LEANING, calendar, common

# A ticket, a pull request or a file.
REFERENCE = re.compile(r"#\d{2,}\b|\b[A-Z]{2,8}-\d{2,}\b|\b[\w-]{3,}\.[a-z]{2,4}\b", re.ASCII)
FEW_WORDS = 25  # in a strand so short, even a common word is a clue
_ONE_SITTING = 8  # a conversation with more entries than this in a day is one piece of work
_TITLE_USES = 6  # how many uses of a word it is worth to stand in the title


@dataclass(eq=False)
class Strand:
    """Lines that surely belong together: a titled file, a long conversation's day, an exchange or one entry."""

    lines: list[Line] = field(default_factory=list)
    title: Line | None = None
    sitting: bool = False  # it is a long conversation's day

    @cached_property
    def words(self) -> Counter[str]:
        counts = Counter([word for line in self.lines for word in line.words - calendar() if not word[0].isdigit()])
        if len(counts) > FEW_WORDS:
            for word in common().intersection(counts):
                counts.pop(word)
        for word in self.title.words.intersection(counts) if self.title else ():
            counts[word] += _TITLE_USES
        return counts

    def references(self) -> set[str]:
        """What the start of it is about: a long file mentions many things in passing."""
        text = " ".join(line.text for line in self.lines[:6])
        return {*REFERENCE.findall(text), *(commit[:7] for commit in COMMIT.findall(text))}

    def names(self) -> set[str]:
        """What another entry would call it."""
        entry = self.lines[0].entry
        return {name for name in (entry.id, (entry.conversation or "").rpartition("/")[2]) if len(name) > 7}


def strands_of(lines: Sequence[Line], zone: tzinfo) -> list[Strand]:
    days: dict[object, list[Line]] = {}
    pieces: Counter[str | None] = Counter()  # a file may hold several titled pieces
    for line in lines:
        conversation = line.entry.conversation
        pieces[conversation] += line.is_title
        days.setdefault((conversation or line.entry.id, day_of(line, zone), pieces[conversation]), []).append(line)
    strands = []
    for day in days.values():
        entries = [list(own) for _, own in groupby(day, key=lambda line: line.entry.id)]
        if day[0].is_title:
            strands.append(Strand(day, day[0]))
        elif len(entries) > _ONE_SITTING and day[0].entry.kind != "note":
            strands.append(Strand(day, sitting=True))
        else:
            for own in entries:
                if own is not entries[0] and _replies(own[0], strands[-1].lines[-1]):
                    strands[-1].lines += own
                else:
                    headed = own[0].entry.kind == "note" and own[0].passage.form == "heading"
                    strands.append(Strand(own, own[0] if headed else None))
    return strands


def _replies(line: Line, before: Line) -> bool:
    """People in one room talk past each other; an agent and its tools answer what was just said."""
    if "note" in (line.entry.kind, before.entry.kind) or speaker_of(line.entry) == speaker_of(before.entry):
        return False
    return line.answers or bool(line.signs & LEANING) or {line.entry.origin, before.entry.origin} != {"person"}


def spread_of(strands: Sequence[Strand]) -> Counter[str]:
    """How many of the strands have each word."""
    return Counter(chain.from_iterable(strand.words for strand in strands))
