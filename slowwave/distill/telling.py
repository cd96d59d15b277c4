"""Lays chosen lines out as Markdown: a section for each story arc, told in the order of time."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import date, tzinfo
from itertools import groupby

from slowwave.distill.arcs import Strand, find_arcs, name_arc
from slowwave.distill.lines import Line
from slowwave.model.item import Item
from slowwave.rules import signs
from slowwave.rules.citations import cite
from slowwave.rules.passages import width
from slowwave.rules.periods import day_name, days_name

_TIME = re.compile(r"(?<![\d:])[012]?\d:[0-5]\d")
_ONE_SITTING = 8  # a conversation with more entries than this in a day is one piece of work
_PARAGRAPH, _LEAD = 560, 48
_ROOM_FOR_NAMES = 4000  # in less, a lone conversation's day goes without a name


@dataclass(eq=False)
class Section:
    title: str
    strands: list[Strand]


def strands_of(lines: Sequence[Line], zone: tzinfo) -> list[Strand]:
    sittings: dict[object, list[Line]] = {}
    parts: Counter[str | None] = Counter()  # a file may hold several titled pieces
    for line in lines:
        entry = line.entry
        parts[entry.conversation] += line.is_title
        sittings.setdefault((entry.conversation or entry.id, day_of(line, zone), parts[entry.conversation]), []).append(
            line
        )
    strands = []
    for sitting in sittings.values():
        titles = [line for line in sitting if line.is_title]
        entries = [list(group) for _, group in groupby(sitting, key=lambda line: line.entry.id)]
        if len(titles) == 1 or (len(entries) > _ONE_SITTING and sitting[0].entry.kind != "note"):
            strands.append(Strand(sitting, titles[0] if titles else None))
        else:
            strands += [Strand(own, own[0] if _heads(own) else None) for own in entries]
    return strands


def _heads(lines: list[Line]) -> bool:
    return lines[0].entry.kind == "note" and lines[0].passage.form == "heading"


def sections_of(strands: Sequence[Strand], zone: tzinfo, room: int) -> list[Section]:
    """The arcs; and, for each day, the entries that belong to none."""
    spread = Counter(word for strand in strands for word in strand.words)
    sections: list[Section] = []
    loose: dict[date, Section] = {}
    for arc in find_arcs(strands):
        sitting = len({line.entry.id for line in arc[0].lines}) > 1
        if len(arc) == 1 and not arc[0].title and not sitting:
            day = day_of(arc[0].lines[0], zone)
            if day not in loose:
                sections.append(loose.setdefault(day, Section("", [])))
            loose[day].strands += arc
        else:
            named = (len(arc) > 1 or not arc[0].title) and (room >= _ROOM_FOR_NAMES or not sitting)
            sections.append(Section(name_arc(arc, spread, len(strands)) if named else "", arc))
    return sections


def name_sections(arcs: Sequence[list[Strand]], strands: Sequence[Strand]) -> list[Section]:
    spread = Counter(word for strand in strands for word in strand.words)
    return [Section(name_arc(arc, spread, len(strands)) if len(arc) > 1 else "", arc) for arc in arcs]


def day_of(line: Line, zone: tzinfo) -> date:
    return line.entry.occurred_at.astimezone(zone).date()


def tell(sections: Sequence[Section], chosen: Collection[Line], zone: tzinfo, level: str = "##") -> list[str]:
    """The lines of the text. A strand's title comes with any of its lines. With no `level`, there are no headings."""
    wanted, text = set(chosen), []
    for section in sections:
        told = [(s, kept) for s in section.strands if (kept := [line for line in s.lines if line in wanted])]
        if not told:
            continue
        days = [day_of(line, zone) for _, kept in told for line in kept]
        dates, title = days_name(min(days), max(days)), told[0][0].title
        if not level:
            text.append("")
        elif title and (len(told) == 1 or not section.title):
            rest = [line for line in told.pop(0)[1] if line is not title]
            text += ["", f"{level} {title.text} ({dates}) {cite(title.sources)}", *_bullets(rest, zone)]
        else:
            text += ["", f"{level} {section.title} ({dates})" if section.title else f"{level} {dates}"]
        dated = min(days) != max(days) or not level
        for titled, run in groupby(told, key=lambda pair: pair[0].title):
            kept = [line for _, lines in run for line in lines if line is not titled]
            if titled:
                day = f"{day_name(day_of(titled, zone))}: " * dated
                text.append(f"- {day}**{titled.text}** {cite(titled.sources)}")
                text += [f"  {bullet}" for bullet in _bullets(kept, zone)]
            else:
                text += _bullets(kept, zone, dated, by_speaker=len(told) <= len(set(days)))
    return text[1:]


def _bullets(lines: list[Line], zone: tzinfo, dated: bool = False, by_speaker: bool = True) -> list[str]:
    """What one speaker said on a day runs on as a paragraph, so that the name is paid for once."""
    paragraphs: dict[object, list[Line]] = {}
    for line in lines:
        together = (
            (day_of(line, zone), speaker_of(line.entry)) if by_speaker and speaker_of(line.entry) else line.entry.id
        )
        paragraphs.setdefault(together, []).append(line)
    bullets, last_day = [], None
    for paragraph in paragraphs.values():
        body = ""
        for place, line in enumerate(paragraph):
            following = paragraph[place + 1] if place + 1 < len(paragraph) else None
            body += f" {quoted(line, zone, paragraph[place - 1] if place else None)}"
            ends = not following or width(body) > _PARAGRAPH or _apart(line, following)
            if ends or (following and following.sources != line.sources):
                body += f"{_pause(line.text) * (not ends)} {cite(line.sources)}"
            else:
                body += _pause(line.text)
            if ends:
                day = day_of(line, zone)
                label = ", ".join(filter(None, (day_name(day) * (dated and day != last_day), speaker_of(line.entry))))
                bullets.append(f"- {label}:{body}" if label else f"-{body}")
                body, last_day = "", day
    return bullets


def _apart(line: Line, following: Line) -> bool:
    return line.entry.kind == "note" and (following.passage.opens or following.place != line.place + 1)


def _pause(text: str) -> str:
    return ";" * text[-1].isalnum()


def speaker_of(entry: Item) -> str:
    name = "" if entry.kind == "note" else entry.key if entry.kind == "tool_call" else entry.actor or entry.role
    return " ".join((name or "").replace("[#", "[ #").split())[:40]


def quoted(line: Line, zone: tzinfo, before: Line | None = None) -> str:
    """The line's own words, after the words that it stands under; and with the time of a commit that lacks one."""
    text, passage, entry = line.text, line.passage, line.entry
    if passage.form == "code" and "`" not in text:
        text = f"`{text}`"
    repeated = before and before.entry is entry and passage.lead in (before.passage.lead, before.text)
    if passage.lead and passage.opens and width(passage.lead) <= _LEAD and not repeated:
        text = f"{passage.lead}{':' * passage.lead[-1].isalnum()} {text}"
    if line.signs & signs.HASH and not _TIME.search(text):
        if heading := _TIME.search(passage.heading):
            return f"({heading[0]}) {text}"
        if entry.time_exact and entry.kind == "message":
            return f"({entry.occurred_at.astimezone(zone):%H:%M}) {text}"
    return text
