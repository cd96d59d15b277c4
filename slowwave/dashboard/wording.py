"""How the pages write times, figures and long texts."""

import re
from collections.abc import Iterable
from datetime import date, datetime, tzinfo

from slowwave.recall.words import CHINESE
from slowwave.rules.periods import day_name

_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_LEAD = 160  # characters kept before the first match of a text that is cut


def printable(text: str) -> str:
    return _CONTROLS.sub(lambda found: found[0].encode("unicode_escape").decode(), text.replace("\r\n", "\n"))


def day(time: date, zone: tzinfo) -> str:
    local = _local(time, zone) if isinstance(time, datetime) else time
    return f"{day_name(local)} {local.year}"


def moment(time: datetime, zone: tzinfo) -> str:
    return f"{day(time, zone)}, {_local(time, zone):%H:%M}"


def _local(time: datetime, zone: tzinfo) -> datetime:
    return time.astimezone(zone) if 1 < time.year < 9999 else time  # the calendar's ends cannot be shifted


def duration(seconds: float) -> str:
    if seconds < 90:
        return f"{seconds:.1f} s"
    return f"{seconds / 60:.0f} min" if seconds < 5400 else f"{seconds / 3600:.1f} h"


def spaced(name: str) -> str:
    return name.replace("_", " ")


def excerpt(text: str, marked: Iterable[str | None], room: int) -> list[str]:
    """At most `room` characters around the first match. The parts at odd places are matches."""
    needles = sorted({needle for needle in marked if needle}, key=len, reverse=True)
    pattern = re.compile(f"({'|'.join(map(_whole_start, needles))})", re.IGNORECASE) if needles else None
    if len(text) > room:
        first = pattern.search(text) if pattern else None
        start = max(first.start() - _LEAD, 0) if first and first.end() > room else 0
        text = "…" * bool(start) + text[start : start + room] + "…" * (start + room < len(text))
    return pattern.split(text) if pattern else [text]


def _whole_start(needle: str) -> str:
    return ("" if CHINESE.match(needle) else "(?<![a-z0-9])") + re.escape(needle)
