"""When a fact began or will end, from the dates in its clause. A vague date becomes a range, never a point."""

import re
from datetime import datetime, timedelta

from dateutil.relativedelta import relativedelta

from slowwave.knowledge.statements.cues import pattern
from slowwave.knowledge.statements.statement import Since
from slowwave.text.cues import cues
from slowwave.text.dates import Mention, mentions, number, unit_of

Range = tuple[datetime, datetime]
_UNITS = {
    "day": relativedelta(days=1),
    "week": relativedelta(weeks=1),
    "month": relativedelta(months=1),
    "year": relativedelta(years=1),
}
_HALVES = {"day": timedelta(), "week": timedelta(days=3), "month": timedelta(days=15), "year": timedelta(days=182)}
_UNTIL = "(?:until|till|through) (?:the end of )?"


def since(text: str, plain: str, said_at: datetime) -> Since | None:
    """When the clause says that something began. `plain` is the clause, folded."""
    found = [(each, _beginning(each, plain)) for each in mentions(plain, said_at.date(), "past")]
    dated = [(each, text[start : each.end]) for each, start in found if start is not None]
    exact = [(each, words) for each, words in dated if "relative" not in each.parts]
    if not exact and (match := pattern("dates", "counted").search(plain)):
        words = text[match.start() : match.end()]
        try:
            return _since(words, _counted(match, said_at), said_at)
        except (ValueError, OverflowError):  # before the year 1
            return Since(words)
    if dated:
        mention, words = (exact or dated)[0]
        if not mention.spans:
            return Since(words)
        first, last = mention.spans[0]
        # A day is exact enough to count as a point.
        days = _midnight(first, said_at), _midnight(last if first == last else last + 1, said_at)
        return _since(words, days, said_at)
    match = pattern("dates", "undated").search(plain)
    return Since(text[match.start() : match.end()]) if match else None


def until(plain: str, said_at: datetime) -> datetime | None:
    """When the clause says that it will end. "Until June" may mean all of June, so it holds through it."""
    for mention in mentions(plain, said_at.date(), "future"):
        if mention.spans and mention.parts.keys() & {"year", "month"} and mention.led_by(_UNTIL, plain) is not None:
            return _midnight(mention.spans[0][1] + 1, said_at)
    return None


def _beginning(mention: Mention, plain: str) -> int | None:
    """Where its words start, if it is a date on which something may have begun."""
    parts = mention.parts
    if mention.led_by(_UNTIL, plain) is not None or "count" in parts:
        return None
    if "sign" in parts:
        return mention.start if parts.keys() & {"year", "day"} else None  # 五月天 is a band
    if parts.keys() & {"relative", "side", "week"} or (parts.get("month", "").isdecimal() and "day" in parts):
        return mention.start
    if "month" in parts:
        return mention.led_by("(?:in|on|since|last) (?:the )?", plain)
    if "weekday" in parts:
        return mention.led_by("(?:on|since) ", plain)
    return mention.led_by("(?:in|since) ", plain) if "year" in parts else None


def _since(words: str, days: Range, said_at: datetime) -> Since:
    earliest, latest = days
    return Since(words, earliest, latest if earliest > said_at else min(latest, said_at))


def _midnight(ordinal: int, said_at: datetime) -> datetime:
    return datetime.fromordinal(ordinal).replace(tzinfo=said_at.tzinfo)


def _counted(match: re.Match[str], said_at: datetime) -> Range:
    """ "For three years" is true for half a year on either side."""
    rough = cues("dates")["rough_numbers"].get(match["number"])
    least, most = (rough["least"], rough["most"]) if rough else (number(match["number"]),) * 2
    unit, today = unit_of(match["unit"]), _midnight(said_at.toordinal(), said_at)
    return today - _UNITS[unit] * most - _HALVES[unit], today - _UNITS[unit] * least + _HALVES[unit]
