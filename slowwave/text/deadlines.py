"""Reads "by Friday" or 週五前 against the time at which it was said."""

import re
from collections.abc import Iterator
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from functools import cache
from typing import NamedTuple

from dateutil.relativedelta import relativedelta

from slowwave.text.cues import cues

_DIGITS = "零一二三四五六七八九"
_HAN_NUMBER = f"[{_DIGITS}十兩两]{{1,3}}|\\d{{1,3}}"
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


def _number(text: str) -> int:
    if text.isdecimal():
        return int(text)
    if text.lower() in cues("deadlines")["numbers"]:
        return int(cues("deadlines")["numbers"][text.lower()])
    tens, ten, ones = text.replace("兩", "二").replace("两", "二").rpartition("十")
    return (10 * _DIGITS.index(tens or "一") if ten else 0) + _DIGITS.index(ones or "零")


def _span(text: str) -> tuple[float, str] | None:
    amounts = "|".join([*cues("deadlines")["numbers"], _HAN_NUMBER])
    for unit, hours in cues("deadlines")["units"].items():
        pattern = f"(?:with)?in (?:the next )?({amounts}) (?:{unit})|({_HAN_NUMBER}) ?(?:{unit})[之以]?[內内後后]"
        if found := _words(pattern).search(text):
            return _number(found[1] or found[2]) * hours, found[0]
    return None


def _days(text: str, today: date) -> Iterator[tuple[date, str]]:
    """The most exact wording first."""
    data = cues("deadlines")
    lead, monday = f"(?:{data['leads']}) (?:the )?", today - timedelta(days=today.weekday())
    if found := _words(rf"(?:{lead}|在 ?|(?=[\d-]{{10}} ?之?前))(\d{{4}}-\d\d-\d\d)").search(text):
        yield date.fromisoformat(found[1]), found[0]
    nth, month = r"(\d{1,2})(?:st|nd|rd|th)?(?!\d)", f"({'|'.join(data['months'])})"
    if found := _words(rf"{lead}(?:\w+day,? )?(?:{month}\.? {nth}|{nth} (?:of )?{month})(?:,? (20\d\d))?").search(text):
        number, day = _place(data["months"], found[1] or found[4]) + 1, int(found[2] or found[3])
        yield date(int(found[5]), number, day) if found[5] else _coming(today, number, day), found[0]
    if found := _words(f"(?:({_HAN_NUMBER}) ?月 ?)?({_HAN_NUMBER}) ?(?(1)[日號号]|[日號号](?=[之以]?前))").search(text):
        yield _coming(today, _number(found[1]) if found[1] else None, _number(found[2])), found[0]
    if found := _words(rf"{lead}(\d{{1,2}})(?:st|nd|rd|th)(?! (?!at|and|or|so|if)\w)").search(text):
        yield _coming(today, None, int(found[1])), found[0]
    weekday = f"({'|'.join(data['weekdays'])})"
    before = f"{lead}(?:end of (?:day )?|eod )?(?:(next) |this )?|(next) |this |(?=\\w+day\\W*$)"
    if found := _words(f"(?:{before})(?<!last )(?<!from ){weekday}").search(text):
        ahead = found[1] or found[2] or re.search("next week", text, re.IGNORECASE)
        yield _weekday(today, _place(data["weekdays"], found[3]), bool(ahead)), found[0]
    if found := _words(f"(?:by|before) {weekday}['’]s").search(text):
        yield _weekday(today, _place(data["weekdays"], found[1]), False), found[0]
    if found := re.search(
        f"(?<![上每])(下[個个]?)?(?:{data['chinese_week']})([{data['chinese_weekdays']}])(?![的定])", text
    ):
        yield _weekday(today, min(data["chinese_weekdays"].index(found[2]), 6), bool(found[1])), found[0]
    for pattern, unit, ahead in data["named"]["spans"]:
        if found := _words(pattern).search(text):
            ends = {
                "day": today + timedelta(days=ahead),
                "week": monday + timedelta(days=7 * ahead + 6),
                "month": today + relativedelta(months=ahead, day=31),
            }
            yield ends[unit], found[0]


def _place(patterns: list[str], word: str) -> int:
    return next(place for place, pattern in enumerate(patterns) if re.fullmatch(pattern, word, re.IGNORECASE))


def _weekday(today: date, weekday: int, next_week: bool) -> date:
    ahead = weekday - today.weekday()
    return today + timedelta(days=ahead + 7 if next_week else ahead % 7)


def _coming(today: date, month: int | None, day: int) -> date:
    """The next date with that day, in that month if one is named."""
    start = today.replace(month=month or today.month, day=1)
    if (start.month, day) < (today.month, today.day):
        start += relativedelta(months=12 if month else 1)
    return start.replace(day=day)


def _hour(text: str) -> tuple[time, str] | None:
    if found := _words("(?:by|before|at) noon|中午(?:[之以]?前)").search(text):
        return time(12), found[0]
    english = r"(?:by |before |at |(?<=day |row ))(\d{1,2})(?::(\d\d)(?: ?[ap]\.?m)?| ?[ap]\.?m)"
    if not (found := _words(f"{english}|({_HAN_NUMBER}) ?[點点](半)?(?=[之以]?前|[鐘钟])").search(text)):
        return None
    hour, minute = _number(found[1] or found[3]), 30 if found[4] else int(found[2] or 0)
    if re.search(cues("deadlines")["afternoon"], found[0] if found[1] else text, re.IGNORECASE):
        hour = hour % 12 + 12
    elif found[0].lower().replace(".", "").endswith("am"):
        hour %= 12
    return time(hour, minute), found[0]
