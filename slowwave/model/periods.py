"""ISO weeks (2026-W14) and months (2026-04) in a space's zone."""

import re
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from functools import lru_cache
from typing import Literal

from slowwave.model.errors import BadInputError

Tier = Literal["week", "month"]
# Not strftime, whose names follow the locale: a digest must read the same on every machine.
MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")
_FORMS = {"week": (r"(\d{4})-?[Ww](\d\d?)", "2026-W14"), "month": (r"(\d{4})-(\d\d?)", "2026-04")}


def week_of(time: datetime, zone: tzinfo) -> str:
    year, week, _ = time.astimezone(zone).isocalendar()
    return f"{year:04}-W{week:02}"


def month_of(time: datetime, zone: tzinfo) -> str:
    local = time.astimezone(zone)
    return f"{local.year:04}-{local.month:02}"


def period_of(tier: Tier, time: datetime, zone: tzinfo) -> str:
    return week_of(time, zone) if tier == "week" else month_of(time, zone)


def tier_of(period: str) -> Tier:
    return "week" if "W" in period else "month"


def days_of(period: str) -> tuple[date, date]:
    """Its first day, and the day after its last."""
    year = int(period[:4])
    if tier_of(period) == "week":
        monday = date.fromisocalendar(year, int(period[6:]), 1)
        return monday, monday + timedelta(days=7)
    month = int(period[5:])
    return date(year, month, 1), date(year + month // 12, month % 12 + 1, 1)


def last_day(period: str) -> date:
    return days_of(period)[1] - timedelta(days=1)


@lru_cache(maxsize=256)
def span_of(period: str, zone: tzinfo) -> tuple[datetime, datetime]:
    start, end = (datetime.combine(day, time(), zone).astimezone(UTC) for day in days_of(period))
    return start, end


def weeks_of(month: str) -> list[str]:
    """Every week that has a day in the month."""
    first, end = days_of(month)
    weeks = ((first + timedelta(days=n)).isocalendar() for n in range((end - first).days))
    return list(dict.fromkeys(f"{year:04}-W{week:02}" for year, week, _ in weeks))


def parse_period(text: str, tier: Tier | None = None) -> str:
    """The period in its usual spelling."""
    tiers: list[Tier] = [tier] if tier else ["week", "month"]
    for name in tiers:
        if found := re.fullmatch(_FORMS[name][0], text.strip(), re.ASCII):
            period = f"{found[1]}-{'W' if name == 'week' else ''}{int(found[2]):02}"
            try:
                span_of(period, UTC)
            except (ValueError, OverflowError):
                raise BadInputError(f"{found[1]} has no {name} {int(found[2])}.") from None
            return period
    examples = " or ".join(_FORMS[name][1] for name in tiers)
    raise BadInputError(f'"{text}" is not a {" or a ".join(tiers)}. Write it like {examples}.')


def day_name(day: date) -> str:
    return f"{day.day} {MONTHS[day.month - 1]}"


def days_name(first: date, last: date) -> str:
    if first == last:
        return day_name(first)
    return f"{first.day if first.month == last.month else day_name(first)}–{day_name(last)}"
