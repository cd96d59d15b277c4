"""How the pages write times, figures and long texts."""

import re
from collections.abc import Iterable
from datetime import date, datetime, tzinfo

from slowwave.model.periods import day_name
from slowwave.model.report import one_line
from slowwave.text.citations import prose
from slowwave.text.stems import CHINESE

_BLANK_LINES = re.compile(r"\n{2,}")
_EMPHASIS = re.compile("[*`]")
_OUTLINE = re.compile(r"^#+ |\*\*", re.MULTILINE)
_CODE = re.compile(r"(?<!`)`([^`\n]+)`(?!`)")
_UUID = re.compile(r"([0-9a-f]{8})(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_LEAD = 160  # characters kept before the first match of a text that is cut


def day(time: date, zone: tzinfo) -> str:
    local = time.astimezone(zone) if isinstance(time, datetime) else time
    return f"{day_name(local)} {local.year}"


def moment(time: datetime, zone: tzinfo) -> str:
    return f"{day(time, zone)}, {time.astimezone(zone):%H:%M}"


def duration(seconds: float) -> str:
    if seconds < 90:
        return f"{seconds:.1f} s"
    return f"{seconds / 60:.0f} min" if seconds < 5400 else f"{seconds / 3600:.1f} h"


def spaced(name: str) -> str:
    return name.replace("_", " ")


def file_name(path: str) -> str:
    """Without its folder. A session's id is cut to its first part, which is enough to find the file."""
    return one_line(_UUID.sub(r"\1", path.replace("\\", "/").rpartition("/")[2]), 50)


def code_spans(text: str) -> list[str]:
    """The parts at odd places stood between backticks."""
    return _CODE.split(text)


def unmarked(summary: str) -> str:
    """A summary's words, without its citations and the Markdown of its outline."""
    return _OUTLINE.sub("", prose(summary))


def excerpt(text: str, marked: Iterable[str | None], room: int) -> list[str]:
    """At most `room` characters around the first match. The parts at odd places are matches."""
    needles = sorted({needle for needle in marked if needle}, key=len, reverse=True)
    pattern = (
        re.compile(f"({'|'.join(_pattern(needle, text) for needle in needles)})", re.IGNORECASE) if needles else None
    )
    text = _BLANK_LINES.sub("\n", text)
    if len(text) > room:
        first = pattern.search(text) if pattern else None
        start = max(first.start() - _LEAD, 0) if first and first.end() > room else 0
        before, after = "…" if start else "", "…" if start + room < len(text) else ""
        text = before + text[start : start + room] + after
    return pattern.split(text) if pattern else [text]


def _pattern(needle: str, text: str) -> str:
    """A lesson's words have lost the Markdown that its source may have between them."""
    start = "" if CHINESE.match(needle) else "(?<![a-z0-9])"
    letters = _EMPHASIS.sub("", needle)
    if needle in text or not letters or "*" not in text:
        return start + re.escape(needle)
    return start + f"{_EMPHASIS.pattern}*".join(map(re.escape, letters))
