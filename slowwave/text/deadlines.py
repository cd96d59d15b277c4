"""Which of the dates in a sentence is a deadline, as in "by Friday" or 週五前, and at what hour."""

import re
from collections.abc import Iterator
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from functools import cache
from typing import NamedTuple

from slowwave.text.cues import cues
from slowwave.text.dates import Mention, mentions, number, number_pattern, shifted

_HAN_NUMBER = r"[零一二三四五六七八九十兩两]{1,3}|\d{1,3}"
_POSSESSIVE = re.compile("['’]s")
_END_OF_DAY = time(23, 59, 59)


class Deadline(NamedTuple):
    due: datetime
    words: list[str]


def deadline_in(text: str, said: datetime, zone: tzinfo) -> Deadline | None:
    """A day with no hour is due at its end."""
    local = said.astimezone(zone)
    try:
        if span := _span(text):
            hours, words = span
            later = local + timedelta(hours=hours)
            due = later if hours < 24 else datetime.combine(later.date(), _END_OF_DAY, zone)
            return Deadline(due.astimezone(UTC), [words])
        day, hour = next(_days(text, local.date()), None), _hour(text)
        if day is None and hour is None:
            return None
        due = datetime.combine(day[0] if day else local.date(), hour[0] if hour else _END_OF_DAY, zone)
        if due <= local and day is None:
            due += timedelta(days=1)
        return Deadline(due.astimezone(UTC), [part[1] for part in (day, hour) if part]) if due > local else None
    except (ValueError, OverflowError):  # 31 February, 27 o'clock
        return None


@cache
def _words(pattern: str) -> re.Pattern[str]:
    """Whole words in Latin script, and not possessive: "today's log" names no deadline."""
    return re.compile(f"(?<![a-z0-9])(?:{pattern})(?![a-z'’的])", re.IGNORECASE)


def _span(text: str) -> tuple[float, str] | None:
    amounts = rf"{number_pattern()}|\d{{1,3}}"
    for unit, hours in cues("deadlines")["units"].items():
        pattern = f"(?:with)?in (?:the next )?({amounts}) (?:{unit})|({_HAN_NUMBER}) ?(?:{unit})[之以]?[內内後后]"
        if found := _words(pattern).search(text):
            return number(found[1] or found[2]) * hours, found[0]
    return None


def _days(text: str, today: date) -> Iterator[tuple[date, str]]:
    """The most exact wording first."""
    for mention in sorted(mentions(text, today, "future"), key=lambda m: ("day" not in m.parts, m.is_bare)):
        if (start := _start_as_deadline(mention, text)) is None:
            continue
        if not mention.spans:
            raise ValueError("no such day")
        day = date.fromordinal(mention.spans[0][0])
        if "weekday" in mention.parts and mention.is_bare and "next week" in text.lower():
            day = date.fromordinal(shifted(today, "week", 1)[0] + day.weekday())
        possessive = _POSSESSIVE.match(text, mention.end)
        yield day, text[start : possessive.end() if possessive else mention.end]
    for pattern, unit, ahead in cues("deadlines")["named"]["spans"]:
        if found := _words(pattern).search(text):
            yield date.fromordinal(shifted(today, unit, ahead)[1]), found[0]


def _start_as_deadline(mention: Mention, text: str) -> int | None:
    """Where its words start, if it names a day by which something is due."""
    parts, after = mention.parts, text[mention.end :]
    if not parts.keys() & {"day", "weekday"} or parts.get("side") == "last" or after.startswith("的"):
        return None
    before_it = re.match(" ?[之以]?前", after)
    if not text[mention.start : mention.end].isascii():
        if "weekday" in parts:
            return None if after.startswith("定") else mention.start
        return mention.start if "month" in parts or before_it else None
    if _POSSESSIVE.match(after):
        return mention.led_by("(?:by|before) ", text) if "weekday" in parts else None
    lead = f"(?:{cues('deadlines')['leads']}) (?:the )?"
    if "weekday" in parts:
        start = mention.led_by(f"{lead}(?:end of (?:day )?|eod )?(?:this )?|this ", text)
        closes = re.fullmatch(r"\W*", after) and parts["weekday"].endswith("day")
        if start is None and ("side" in parts or (closes and mention.led_by("from ", text) is None)):
            return mention.start
        return start
    if "month" not in parts:
        return None if re.match(r" (?!at|and|or|so|if)\w", after) else mention.led_by(lead, text)  # "the 5th floor"
    start = mention.led_by(rf"{lead}(?:\w+day,? )?|在 ?", text)
    return mention.start if start is None and before_it else start


def _hour(text: str) -> tuple[time, str] | None:
    if found := _words("(?:by|before|at) noon|中午(?:[之以]?前)").search(text):
        return time(12), found[0]
    english = r"(?:by |before |at |(?<=day |row ))(\d{1,2})(?::(\d\d)(?: ?[ap]\.?m)?| ?[ap]\.?m)"
    if not (found := _words(f"{english}|({_HAN_NUMBER}) ?[點点](半)?(?=[之以]?前|[鐘钟])").search(text)):
        return None
    hour, minute = number(found[1] or found[3]), 30 if found[4] else int(found[2] or 0)
    if re.search(cues("deadlines")["afternoon"], found[0] if found[1] else text, re.IGNORECASE):
        hour = hour % 12 + 12
    elif found[0].lower().replace(".", "").endswith("am"):
        hour %= 12
    return time(hour, minute), found[0]
