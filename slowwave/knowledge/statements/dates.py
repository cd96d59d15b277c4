"""Resolves "last year" or 三個月前 against the time of speaking. A vague date becomes a range, never a point."""

import re
from datetime import datetime, timedelta
from functools import cache

from dateutil.relativedelta import relativedelta

from slowwave.knowledge.statements.notation import any_word, compiled, pattern
from slowwave.knowledge.statements.statement import Since
from slowwave.text.cues import cues

Range = tuple[datetime, datetime]
_UNITS = {
    "day": relativedelta(days=1),
    "week": relativedelta(weeks=1),
    "month": relativedelta(months=1),
    "year": relativedelta(years=1),
}
_HALVES = {"day": timedelta(), "week": timedelta(days=3), "month": timedelta(days=15), "year": timedelta(days=182)}


def since(text: str, plain: str, said_at: datetime) -> Since | None:
    """When the clause says that something began. `plain` is the clause, folded."""
    today = said_at.replace(hour=0, minute=0, second=0, microsecond=0)
    readers = [(pattern("dates", name), _calendar) for name in ("iso", "written", "year", "zwritten")]
    readers += [(pattern("dates", "weekday"), _weekday), (pattern("dates", "counted"), _counted), (_names(), _named)]
    for cue, read in readers:
        if match := cue.search(plain):
            words = text[match.start() : match.end()]
            try:
                earliest, latest = read(match, today)
            except (ValueError, OverflowError):  # 31 February
                return Since(words)
            return Since(words, earliest, latest if earliest > said_at else min(latest, said_at))
    match = pattern("dates", "undated").search(plain)
    return Since(text[match.start() : match.end()]) if match else None


def until(plain: str, said_at: datetime) -> datetime | None:
    """When the clause says that it will end. "Until June" may mean all of June, so it holds through it."""
    if not (match := pattern("dates", "until").search(plain) or pattern("dates", "until_month").search(plain)):
        return None
    try:
        first, last = _calendar(match, said_at.replace(hour=0, minute=0, second=0, microsecond=0))
    except (ValueError, OverflowError):
        return None
    end = last + _UNITS["day"] if first == last else last
    return end + _UNITS["year"] if end <= said_at and not match["year"] else end


@cache
def _names() -> re.Pattern[str]:
    return compiled("dates", any_word(cues("dates")["named"]))


def _whole(unit: str, day: datetime) -> Range:
    """The calendar unit around a day. A day is exact enough to count as a point."""
    if unit == "day":
        return day, day
    first = {
        "week": day - timedelta(days=day.weekday()),
        "month": day.replace(day=1),
        "year": day.replace(month=1, day=1),
    }[unit]
    return first, first + _UNITS[unit]


def _named(match: re.Match[str], today: datetime) -> Range:
    unit, back = cues("dates")["named"][match[0]]
    return _whole(unit, today - _UNITS[unit] * back)


def _weekday(match: re.Match[str], today: datetime) -> Range:
    back = (today.weekday() - cues("dates")["weekdays"].index(match["weekday"]) - 1) % 7 + 1
    return _whole("day", today - timedelta(days=back))


def _counted(match: re.Match[str], today: datetime) -> Range:
    least, most = _number(match["number"])
    unit = cues("dates")["units"][match["unit"]]
    return today - _UNITS[unit] * most - _HALVES[unit], today - _UNITS[unit] * least + _HALVES[unit]


def _number(word: str) -> tuple[int, int]:
    least, most = (int(word), int(word)) if word.isdecimal() else cues("dates")["numbers"][word]
    return least, most


def _calendar(match: re.Match[str], today: datetime) -> Range:
    parts = match.groupdict()
    year, month, day = parts.get("year"), parts.get("month"), parts.get("day") or parts.get("day2")
    if year and not year.isdecimal():
        named = cues("dates")["named"]
        year = today.year - (named.get(year) or named[f"{year}年"])[1]
    months = cues("dates")["months"]
    number = 1 if not month else months.index(month[:3]) + 1 if month[:3] in months else _number(month)[0]
    date = today.replace(year=int(year or today.year), month=number, day=int(day or 1))
    if not year and date > today:
        date -= _UNITS["year"]
    return _whole("day" if day else "month" if month else "year", date)
