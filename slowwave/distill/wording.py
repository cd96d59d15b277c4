"""What a line in a model's own words may add to its sources, as far as that can be told without a model."""

import re
from collections.abc import Collection
from datetime import date

from slowwave.text.dates import mentions

_CAPITALISED = re.compile(r"(?<=[a-z0-9,;] )[A-Z][a-z]{2,}\b")
_CALENDAR = re.compile(
    r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)(?:uary|ruary|ch|il|e|y|ust|t|tember|ober|ember)?"
    r"|(?:mon|tues|wednes|thurs|fri|satur|sun)days?"
)
_DENIAL = re.compile(r"\b(?:not|never|no longer|cannot)\b|n['’]t\b|没有|沒有|不是|不会|不會|并未|並未")
# Many words say "not", and a source may use any of them.
_ANY_DENIAL = re.compile(
    r"\b(?:no|not|non|none|nor|never|nothing|nobody|cannot|dont|without|instead|rather|only|stop|quit|left|avoid|skip"
    r"|fail|miss|lack|remov|drop|refus|reject|wrong|still|yet|un(?=[a-z]{4}))|n['’]t\b|[不没沒未别別无無勿]"
)
_DENIED = re.compile(
    r"(?:\b(?:was|were|is|are|has|have|had|did)(?: not|n['’]t)|\bnever) (?:been |yet )?([a-z]{3,}ed)\b"
)
_QUANTITY = re.compile(r"(\d[\d,]*(?:\.\d+)?) ?([a-z]+)\b")
_UNITS = {
    name: (measure, size)
    for measure, size, names in [
        ("time", 0.001, "ms millisecond milliseconds"),
        ("time", 1, "s sec second seconds"),
        ("time", 60, "min minute minutes"),
        ("time", 3600, "h hour hours"),
        ("time", 86_400, "day days"),
        ("time", 604_800, "week weeks"),
        ("bytes", 1, "byte bytes"),
        ("bytes", 1e3, "kb"),
        ("bytes", 1e6, "mb"),
        ("bytes", 1e9, "gb"),
        ("length", 0.01, "cm"),
        ("length", 1, "m metres meters"),
        ("length", 1000, "km"),
        ("mass", 1, "g grams"),
        ("mass", 1000, "kg"),
    ]
    for name in names.split()
}


def unknown_name(line: str, sources: str, speakers: Collection[str] = ()) -> str | None:
    """`sources` is in lower case. A sentence's first word counts as a name only if it is that of one of `speakers`."""
    names = [*_CAPITALISED.findall(line), *(word for word in re.findall(r"\b[A-Z]\w+", line) if word in speakers)]
    for name in names:
        # By its start, so that "Swedish" may come from "Sweden".
        if not _CALENDAR.fullmatch(name.lower()) and name.lower()[:4] not in sources:
            return f"names {name}, which its sources lack"
    return None


def changed_negation(line: str, sources: str) -> str | None:
    line = line.lower()
    if (denial := _DENIAL.search(line)) and not _ANY_DENIAL.search(sources):
        return f'says "{denial[0]}", but its sources deny nothing'
    if not _ANY_DENIAL.search(line):
        affirmed = _DENIED.sub(" ", sources)
        for verb in _DENIED.findall(sources):
            if re.search(rf"\b{verb}\b", line) and verb not in affirmed:
                return f'says "{verb}", which its sources deny'
    return None


def days_meant(text: str, today: date) -> set[date]:
    """The days of every date that the text speaks of, such as "yesterday", "last week" or "on Friday"."""
    spans = [span for lean in ("past", "future") for mention in mentions(text, today, lean) for span in mention.spans]
    return {date.fromordinal(day) for first, last in spans for day in range(first, last + 1)}


def without_conversions(line: str, sources: str) -> str:
    """Without the amounts that the sources give in another unit."""
    given = {_amount(found) for found in _QUANTITY.finditer(sources)} - {None}
    return _QUANTITY.sub(lambda found: " " if _amount(found) in given else found[0], line)


def _amount(found: re.Match[str]) -> tuple[str, float] | None:
    if found[2] not in _UNITS:
        return None
    measure, size = _UNITS[found[2]]
    return measure, round(float(found[1].replace(",", "")) * size, 6)
