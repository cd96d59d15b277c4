"""Times are aware UTC datetimes everywhere, and whole microseconds in SQLite."""

from datetime import UTC, datetime, timedelta, tzinfo

from slowwave.model.errors import BadInputError

EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MICROSECOND = timedelta(microseconds=1)

When = datetime | str | None


def now() -> datetime:
    return datetime.now(UTC)


def to_micros(time: datetime) -> int:
    return (time - EPOCH) // _MICROSECOND


def from_micros(micros: int) -> datetime:
    return EPOCH + _MICROSECOND * micros


def day_in(time: datetime, zone: tzinfo) -> str:
    return f"{_local(time, zone):%Y-%m-%d}"


def minute_in(time: datetime, zone: tzinfo) -> str:
    return f"{_local(time, zone):%Y-%m-%d %H:%M %Z}"


def second_in(time: datetime, zone: tzinfo) -> str:
    return f"{_local(time, zone):%Y-%m-%d %H:%M:%S %Z}"


def _local(time: datetime, zone: tzinfo) -> datetime:
    """The first and the last year may have no local time."""
    return time.astimezone(zone) if 1 < time.year < 9999 else time


def parse_time(value: datetime | str, zone: tzinfo = UTC) -> datetime:
    """An ISO 8601 time in UTC. One without an offset is read in `zone`."""
    try:
        time = value if isinstance(value, datetime) else datetime.fromisoformat(value.strip())
        return (time if time.tzinfo else time.replace(tzinfo=zone)).astimezone(UTC)
    except (ValueError, OverflowError):
        raise BadInputError(f'"{value}" is not a time. Write it like 2026-04-14 or 2026-04-14T09:30:00Z.') from None


def parse_span(text: str | timedelta) -> timedelta:
    """A positive length of time such as 90s, 30m, 12h, 7d or 2w."""
    units = {"s": "seconds", "m": "minutes", "h": "hours", "d": "days", "w": "weeks"}
    try:
        span = text if isinstance(text, timedelta) else timedelta(**{units[text.strip()[-1]]: float(text.strip()[:-1])})
    except (KeyError, IndexError, ValueError, OverflowError):
        span = timedelta(0)
    if span <= timedelta(0):
        raise BadInputError(f'"{text}" is not a length of time. Write it like 30m, 12h or 7d.')
    return span
