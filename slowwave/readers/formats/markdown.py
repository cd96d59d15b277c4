"""Splits a Markdown or plain-text note into sections, and finds their dates.

It goes line by line, so that a file of any size streams. Only headings, fences and list items matter here.
"""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from itertools import chain, islice
from typing import Any, NamedTuple

from slowwave.model.errors import BadInputError
from slowwave.readers.dates import AmbiguousDateError
from slowwave.readers.origins import RECALLED, Recalled
from slowwave.readers.reading import Reading, Row, as_dict

_HEADING = re.compile(r" {0,3}(#{1,6})[ \t\u3000\xa0]+\S")
_UNDERLINE = re.compile(r" {0,3}(={3,}|-{3,})$")
_RULE = re.compile(r" {0,3}(?:[-*_] ?){3,}$")
_FENCE = re.compile(r"\s*(`{3,}(?!.*`)|~{3,})")
_ITEM = re.compile(r"(?:[-*+]|\d{1,9}[.)])\s|\|")
_MANAGED = re.compile(r"\s*(?:<!-- *(openclaw:dreaming:[\w-]+:start|slowwave:begin)\b|<(slowwave-memory)\b)")
_MANAGED_END = re.compile(r"<!-- *(?:openclaw:dreaming:[\w-]+:end|slowwave:end) *-->|</slowwave-memory>")
_PROMOTED = re.compile(
    r"^<!-- openclaw-memory-promotion:|^## Promoted From Short-Term Memory|\[score=[\d.]+ [^\[\]]*source=[^\[\]]+\]$"
)
_MONTH = r"(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]{0,6}\.?"
_DATE = re.compile(
    r"(?i)(?<![\d.])(?:\d{4} ?[-/.年] ?\d\d? ?[-/.月] ?\d\d?(?!\d) ?日?|\d\d?[-/.]\d\d?[-/.]\d{4}"
    rf"|\d\d?(?:st|nd|rd|th)?[ -]{_MONTH},?[ -]\d{{4}}|{_MONTH} \d\d?(?:st|nd|rd|th)?,? \d{{4}})"
    r"(?:[ T]\d\d?:\d\d(?::\d\d)?(?: ?[ap]m\b)?(?:Z|[-+]\d\d:\d\d)?)?"
)
_NAME_DATE = re.compile(
    r"(?<!\d)((?:19|20)\d\d)([-_./]?)([01]\d)\2([0-3]\d)(?:[-_T ]?([0-2]\d[0-5]\d(?:[0-5]\d)?))?(?!\d)"
)
_HEADING_CLOCK = re.compile(r"[#\s\[(]*([01]?\d|2[0-3]):([0-5]\d)(?![\d:]| ?[aApP][mM]\b)")
_ASSISTANT = re.compile(r"(?i)\W*(?:assistant|ai|chatgpt|claude|gemini|copilot|助手|助理)(?: said)?\W*(?:\d[\d\W]*)?")
_CREATED = (
    *("date", "created", "createdat", "timestamp", "日期", "datecreated", "createddate", "creationdate", "createdon"),
    *("createdtime", "published", "publishdate", "pubdate", "创建时间", "创建日期", "建立日期", "建立時間"),
)
_UPDATED = ("updated", "lastupdated", "updatedat", "modified", "lastmodified", "datemodified", "更新时间", "更新日期")
_LABELLED_WITHIN = 300  # lines
_LONGEST_SECTION = 1_000_000  # characters held at once
_LONGEST_FRONT_MATTER = 300  # lines


class Line(NamedTuple):
    number: int
    text: str
    opens: bool  # a paragraph, a list item or a table row
    gap: int  # blank lines before it


@dataclass
class Section:
    heading: list[Line]  # with the headings above it that have no text of their own
    time: datetime | None
    lines: list[Line] = field(default_factory=list)
    is_reply: bool = False


def front_matter(rows: Iterator[Row]) -> tuple[dict[str, Any], Iterator[Row]]:
    """The fields, by lower-case name, and the rest of the file. A tool may have put its own block before the note's."""
    fields, rows = _block(rows)
    more, rows = _block(rows) if fields else ({}, rows)
    head = list(islice(rows, _LABELLED_WITHIN))
    return _labelled_dates(head) | fields | more, chain(head, rows)


def _labelled_dates(head: list[Row]) -> dict[str, str]:
    """Lines such as `**Date**: 3 Feb 2025`, under the title and above the first section."""
    found: dict[str, str] = {}
    for place, text in enumerate(islice((row.value for row in head if row.value.strip()), 12)):
        if (place and _HEADING.match(text)) or _FENCE.match(text):
            break
        label, _, value = text[:200].replace("：", ":").partition(":")
        name, date = _field_name(label.strip("*_>- \t")), _DATE.match(value.strip("*_[ \t"))
        # In a diary the same label heads each entry, and dates only that one.
        if date and name in (*_CREATED, *_UPDATED) and sum(row.value.startswith(label) for row in head) == 1:
            found.setdefault(f"labelled {name}", date[0])
    return found


def _field_name(name: str) -> str:
    return re.sub(r"[\s_-]+", "", name).lower()


def _block(rows: Iterator[Row]) -> tuple[dict[str, Any], Iterator[Row]]:
    head = list(islice(rows, _LONGEST_FRONT_MATTER))
    marks = [(place, row.value.strip()) for place, row in enumerate(head) if row.value.strip()]
    end = next((place for place, text in marks[1:] if text in ("---", "...")), None)
    if end is None or marks[0][1] != "---":
        return {}, chain(head, rows)
    import yaml

    lines, fields = [row.value for row in head[marks[0][0] + 1 : end]], {}
    try:
        fields = as_dict(yaml.load("".join(lines), yaml.BaseLoader))  # this loader builds only text, lists and maps
    except (yaml.YAMLError, RecursionError, ValueError, OverflowError):
        # One unquoted colon in a title should not cost the note its date.
        if lines and re.match(r"[\w-]+:", lines[0]):
            fields = dict(re.findall(r"(?m)^([\w-]+):[ \t]*(\S[^\r\n]*)", "".join(lines)))
    return {name.lower(): value for name, value in fields.items()}, chain(head[end + 1 :] if fields else head, rows)


def _stated_date(fields: dict[str, Any], names: Iterable[str], reading: Reading) -> datetime | None:
    stated = {_field_name(name): value for name, value in fields.items() if isinstance(value, str) and value}
    for given in (stated[name] for name in names if name in stated):
        try:
            return reading.time(given.strip("[]"))
        except AmbiguousDateError:
            raise
        except BadInputError as error:
            if time := _date_in(given, reading):
                return time
            reading.warn(f"{reading.source}: {error}")
    return None


def date_of_revision(fields: dict[str, Any], reading: Reading) -> datetime | None:
    """When the note says that it was last changed. A checkout or a sync resets the file's own time."""
    with suppress(AmbiguousDateError):
        time = _stated_date(fields, (*_UPDATED, *(f"labelled{name}" for name in _UPDATED)), reading)
        return time and min(time, reading.undated)
    return None


def date_of_note(fields: dict[str, Any], reading: Reading) -> datetime | None:
    time = _stated_date(fields, _CREATED, reading) or _date_of_file(reading)
    if time is None:
        with suppress(AmbiguousDateError):
            time = _stated_date(fields, (f"labelled{name}" for name in _CREATED), reading)
        if time and time > reading.undated + timedelta(days=1):  # a plan's date, not the note's
            return None
    return time


def _date_of_file(reading: Reading) -> datetime | None:
    *folders, name = reading.source.replace("\\", "/").split("/")
    nested = "/".join([*folders[-2:], name])  # 2026/04/14.md
    if found := _NAME_DATE.search(name) or (re.match(r"\d{4}/", nested) and _NAME_DATE.match(nested)):
        with suppress(BadInputError):
            return reading.time(f"{found[1]}-{found[3]}-{found[4]}T{found[5] or '00'}")
    return _date_in(name.rpartition(".")[0], reading)


def _date_in(text: str, reading: Reading) -> datetime | None:
    if found := _DATE.search(text[:300]):
        try:
            return reading.time(found[0])
        except AmbiguousDateError:
            raise
        except BadInputError:
            pass
    return None


def sections(rows: Iterable[Row], reading: Reading, day: datetime | None, plain: bool) -> Iterator[Section]:
    """`day` is the whole note's date. With none, a heading's date holds until the next heading of its level."""
    section, size, dated = Section([], day), 0, list[tuple[int, datetime]]()
    reply_level = 0  # of the heading under which the assistant speaks, in a saved chat
    for line, level in _lines(rows, reading, plain):
        if level is None:  # what follows is a tool's, and so is the heading that it stands under
            section.heading = section.heading if section.lines else section.heading[:-1]
        elif level:
            if section.lines:
                yield section
            dated = [each for each in dated if each[0] < level]
            time = None if day else _date_in(line.text, reading)
            if time and time < reading.undated + timedelta(days=1):  # a later one is a plan's, not the note's
                dated.append((level, time))
            time = _at_clock(day or (dated[-1][1] if dated else None), line.text, reading)
            section, size = Section([line] if section.lines else [*section.heading[-5:], line], time), 0
            if _ASSISTANT.fullmatch(line.text):
                reply_level = level
            elif level <= reply_level:
                reply_level = 0
            section.is_reply = reply_level > 0
        else:
            if size > _LONGEST_SECTION and (line.opens or size > 2 * _LONGEST_SECTION):
                yield section
                section, size = Section(section.heading, section.time, is_reply=section.is_reply), 0
            section.lines.append(line)
            size += len(line.text) + 50
    if section.lines or section.heading:
        yield section if section.lines else Section([], section.time, section.heading)


def _at_clock(day: datetime | None, heading: str, reading: Reading) -> datetime | None:
    if day and (found := _HEADING_CLOCK.match(heading)):
        return reading.time(day.astimezone(reading.zone).replace(hour=int(found[1]), minute=int(found[2]), second=0))
    return day


def _lines(rows: Iterable[Row], reading: Reading, plain: bool) -> Iterator[tuple[Line, int | None]]:
    """Each line that holds text, with its level as a heading, or 0."""
    fence, gap, held = "", 1, None  # a line is held until the next shows whether it is underlined
    recalled = Recalled(reading.knows)
    for row in _unmanaged(rows, reading):
        text = (row.value or "").rstrip()
        if held and not gap and not plain and (under := _UNDERLINE.match(text)) and _can_be_title(held):
            yield held, 1 if under[1][0] == "=" else 2
            held, gap = None, 0
            continue
        if held:
            yield held, 0
            held = None
        if row.value is None:
            yield Line(row.line, "", False, 0), None
        if not text or (not fence and _RULE.match(text)):
            gap += 1
            continue
        if _PROMOTED.search(text):
            reading.skip("OpenClaw's copies of earlier notes", not text.startswith(("<", "#")))
            continue
        if recalled(text):
            reading.skip(RECALLED)
            continue
        line = Line(row.line, text, not fence and bool(gap or _ITEM.match(text)), min(gap, 2 if fence else 1))
        gap, marks = 0, None if plain else _FENCE.match(text)
        if fence or marks:
            closes = fence and marks and marks[1].startswith(fence) and text.strip() == marks[1]
            fence = "" if closes else fence or (marks[1] if marks else "")
            yield line, 0
        elif heading := not plain and _HEADING.match(text):
            yield line, len(heading[1])
        elif len(text) < 40 and len(rest := _DATE.sub("", text)) < len(text) and _is_weekday(rest):
            yield line, 7  # a date on a line of its own heads a diary's entry
        else:
            held = line
    if held:
        yield held, 0


def _can_be_title(line: Line) -> bool:
    return line.opens and len(line.text) < 100 and not _ITEM.match(line.text)


def _is_weekday(rest: str) -> bool:
    return bool(
        re.fullmatch(r"(?i)[\W_]*(?:date|日期|(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*|星期.|[週周].)?[\W_]*", rest)
    )


def _unmanaged(rows: Iterable[Row], reading: Reading) -> Iterator[Row]:
    """Leaves out what slowwave or OpenClaw's dreaming wrote. A row with no value marks where that starts."""
    inside: list[Row] | None = None
    dream = False
    for row in chain(rows, [Row(0, 0, None)]):
        opens = row.value and "<" in row.value and _MANAGED.match(row.value)
        if inside is not None and (opens or row.value is None or len(inside) > 20_000):
            # A dream whose end marker is lost stops at the next main heading, so the notes after it are kept.
            body = [each for each in inside if each.value.strip()][1:]
            if after := next((each for each in body if re.match(r"##? ", each.value)), None):
                yield from inside[inside.index(after) :]
            inside = None
        if opens:
            inside, dream = [], "dreaming" in opens[0]
            reading.skip("OpenClaw's dreams" if dream else RECALLED)
            yield row._replace(value=None if dream else "")
        if inside is None:
            if row.value is not None:
                yield row
        elif _MANAGED_END.search(row.value):
            inside = None
        elif dream and not opens:
            inside.append(row)
