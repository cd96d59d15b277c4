"""Times as people and programs write them. Standard library only, but for dates in words."""

import re
import unicodedata
from datetime import UTC, datetime, timedelta, timezone, tzinfo

from slowwave.model.errors import BadInputError

_NUMBER = re.compile(r"\d+(?:[.,]\d+)?(?:[eE]\+?\d+)?")
_YEAR_FIRST = re.compile(r"(\d{4}) ?[-/.年] ?(\d\d?) ?[-/.月] ?(\d\d?)(?!\d) ?[日号號]?(.*)")
_YEAR_LAST = re.compile(r"(\d\d?)([-/.]) ?(\d\d?)\2 ?(\d{4}|\d\d)(?![\d:])(.*)")
_CLOCK = re.compile(
    r"(?i)[ ,T_]*(?:\(?(?:星期|週|周).\)? *)?(?:at )?(?:(上午|早上|凌晨|下午|晚上|中午)? ?"
    r"(\d\d?)(?:[:.時时點点](\d\d?)?分?(?:[:.]?(\d\d)秒?(?:[.,](\d+))?)?)? ?([ap]\.?m\.?)?)?"
    r" ?(?:(Z|UTC|GMT)? ?(?:([-+])(\d\d?):?(\d\d)?)?)"
)
_MONTHS = "January February March April May June July August September October November December"
# Only abbreviations that name one offset. CST, IST and BST each name several.
_ZONES = {"EST": -5, "EDT": -4, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7, "CET": 1, "CEST": 2}
_ZONES |= {"JST": 9, "KST": 9, "HKT": 8, "SGT": 8, "AEST": 10, "AEDT": 11, "UTC": 0, "GMT": 0, "Z": 0}
_SPREADSHEET_EPOCH = datetime(1899, 12, 30)  # noqa: DTZ001 (a spreadsheet's days are local)


class AmbiguousDateError(BadInputError):
    """The day and the month could be either way round."""


def read_time(value: object, zone: tzinfo, day_first: bool | None = None) -> datetime:
    """The time in UTC. One without an offset is in `zone`."""
    try:
        time = value if isinstance(value, datetime) else _parse(str(value).strip(), day_first)
        time = (time if time.tzinfo else time.replace(tzinfo=zone)).astimezone(UTC)
        if 1000 <= time.year <= 9000:
            return time
    except (ValueError, OverflowError, OSError):
        pass
    raise BadInputError(f'"{str(value)[:60]}" is not a time. Write it like 2026-04-14 or 2026-04-14T09:30:00Z.')


def _parse(text: str, day_first: bool | None) -> datetime:
    if text[4:5] == "-" and text[-1] not in "Mm":
        try:
            return datetime.fromisoformat(text)
        except ValueError:
            pass
    if len(text) > 80:
        raise ValueError(text)
    text = " ".join(unicodedata.normalize("NFKC", text).split()).lstrip("'")
    if _NUMBER.fullmatch(text):
        return _from_number(text)
    if found := _YEAR_FIRST.fullmatch(text):
        return _at_clock(int(found[1]), int(found[2]), int(found[3]), found[4])
    if found := _YEAR_LAST.fullmatch(text):
        year = int(found[4]) if len(found[4]) == 4 else 1969 + (int(found[4]) - 69) % 100
        day, month = _day_and_month(text, int(found[1]), int(found[3]), found[2], day_first)
        return _at_clock(year, month, day, found[5])
    return _from_words(text)


def _from_number(text: str) -> datetime:
    if len(text) in (8, 14) and text.isdigit() and text[:2] in ("19", "20"):
        return datetime.fromisoformat(f"{text[:8]}T{text[8:] or '00'}")
    number = float(text.replace(",", "."))
    if 20_000 <= number < 80_000:
        return _SPREADSHEET_EPOCH + timedelta(seconds=round(number * 86_400))
    for unit in (1, 1e3, 1e6, 1e9):  # seconds to nanoseconds: from 1973 on, their ranges do not overlap
        if 1e8 <= number / unit < 1e11:
            return datetime.fromtimestamp(number / unit, UTC)
    raise ValueError(text)


def _day_and_month(text: str, first: int, second: int, separator: str, day_first: bool | None) -> tuple[int, int]:
    if day_first is None:
        if first != second and 0 < first <= 12 and 0 < second <= 12 and separator != ".":
            months = _MONTHS.split()
            raise AmbiguousDateError(
                f'"{text}" could be {first} {months[second - 1]} or {second} {months[first - 1]}. '
                "Run again with --day-first or --month-first."
            )
        day_first = second <= 12
    return (first, second) if day_first else (second, first)


def _at_clock(year: int, month: int, day: int, clock: str) -> datetime:
    if not (found := _CLOCK.fullmatch(clock)):
        return _from_words(f"{year:04}-{month:02}-{day:02} {clock.lstrip(' ,T')}")
    period, hours, minutes, seconds, fraction, half, utc, sign, zone_hours, zone_minutes = found.groups()
    hour = int(hours or 0)
    if half or (period and period != "中午"):
        hour = hour % 12 + (12 if (half or period)[0] in "pP下晚" else 0)
    zone = UTC if utc else None
    if sign:
        zone = timezone(int(f"{sign}1") * timedelta(hours=int(zone_hours), minutes=int(zone_minutes or 0)))
    micros = int((fraction or "").ljust(6, "0")[:6])
    return datetime(year, month, day, hour, int(minutes or 0), int(seconds or 0), micros, zone)


def _from_words(text: str) -> datetime:
    from dateutil import parser

    def zone(name: str | None, offset: int | None) -> tzinfo | None:
        if offset is not None:
            return timezone(timedelta(seconds=offset))
        if name and name not in _ZONES:
            raise BadInputError(f'"{text}": {name} names no single zone. Write its offset, like +08:00.')
        return timezone(timedelta(hours=_ZONES[name])) if name else None

    # dateutil reads GMT+8 as POSIX does, eight hours behind; people mean ahead.
    plain = re.sub(r"(?:GMT|UTC)(?=[-+])| \(.*\)$", "", text)
    # It also fills what is missing from a default, so two defaults agree only on a whole date.
    one, other = (
        parser.parse(plain, default=datetime(year, month, month), tzinfos=zone)  # noqa: DTZ001
        for year, month in ((2000, 1), (2004, 3))
    )
    if one != other:
        raise ValueError(text)
    return one
