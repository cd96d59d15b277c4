"""Finds the days that a text speaks of, in English and Chinese. A span is its first and last day, as ordinals."""

import re
from calendar import monthrange
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import date
from functools import cache
from typing import Any

from slowwave.text.cues import cues

Span = tuple[int, int]
YEAR = re.compile("19[0-9][0-9]|20[0-9][0-9]")


def find_dates(text: str, today: date, years: Sequence[int] = ()) -> tuple[list[Span], str]:
    """The spans in folded text, and the text without them. A date with no year is in each of `years`, or nearest."""
    spans: list[Span] = []
    rest, end = [], 0
    # Only ASCII is lowered, so that every character keeps its place. Ignoring case would be three times as slow.
    for found in _pattern(text.isascii()).finditer(text.encode().lower().decode()):
        parts = {name.rstrip("_"): value for name, value in found.groupdict().items() if value}
        with suppress(ValueError, OverflowError):  # such as the year 0
            if days := list(_resolve(parts, today, years)):
                spans += days
                rest.append(text[end : found.start()])
                end = found.end()
    return spans, " ".join([*rest, text[end:]])


@cache
def date_words() -> frozenset[str]:
    """A text that has none of these words or characters, and no `YEAR`, has no date."""
    cue = _cues()
    ends = [phrase.split()[-1] if phrase.isascii() else phrase[-2:] for phrase in cue["relative"]]
    return frozenset([*_months(), *cue["weekdays"].split(), *cue["ago"].split(), *ends, "月"])


def _resolve(parts: dict[str, str], today: date, years: Sequence[int]) -> Iterator[Span]:
    cue = _cues()
    if "relative" in parts:
        yield _shifted(today, *cue["relative"][parts["relative"]])
    elif "count" in parts:
        unit = next(unit for unit, names in cue["units"].items() if parts["unit"] in names.split())
        yield _shifted(today, unit, -_number(parts["count"]))
    elif "weekday" in parts:
        ahead = (cue["weekdays"].split().index(parts["weekday"]) - today.weekday()) % 7
        yield _shifted(today, "day", ahead - 7 if parts["side"] == "last" else ahead or 7)
    elif "week" in parts:
        weekday = next(n for n, names in enumerate(cue["weekdays_chinese"].split()) if parts["day"] in names)
        yield _shifted(today, "day", 7 * cue["relative"][parts["week"]][1] + weekday - today.weekday())
    elif "month" not in parts:
        yield _shifted(date(int(parts["year"]), 1, 1), "year", 0)
    else:
        month = _months().get(parts["month"]) or _number(parts["month"])
        nearest = today.year + round((today.month - month) / 12)
        for year in [int(parts["year"])] if "year" in parts else years or [nearest]:
            with suppress(ValueError):  # such as 31 February
                yield _shifted(date(year, month, int(parts.get("day", 1))), "day" if "day" in parts else "month", 0)


def _shifted(day: date, unit: str, steps: int) -> Span:
    """The day, week, weekend, month or year that lies some steps from the one that holds `day`."""
    if unit == "day":
        return day.toordinal() + steps, day.toordinal() + steps
    if unit in ("week", "weekend"):
        monday = day.toordinal() - day.weekday() + 7 * steps
        return monday + (5 if unit == "weekend" else 0), monday + 6
    if unit == "month":
        year, month = divmod(day.year * 12 + day.month - 1 + steps, 12)
        first = date(year, month + 1, 1).toordinal()
        return first, first + monthrange(year, month + 1)[1] - 1
    return date(day.year + steps, 1, 1).toordinal(), date(day.year + steps, 12, 31).toordinal()


def _number(word: str) -> int:
    return int(word) if word.isdigit() else _numbers()[word]


@cache
def _cues() -> dict[str, Any]:
    return dict(cues("recall")["dates"])


@cache
def _numbers() -> dict[str, int]:
    cue = _cues()
    exact = {word: n for name in ("numbers", "numbers_chinese") for n, word in enumerate(cue[name].split(), 1)}
    return exact | dict(cue["rough_numbers"])


@cache
def _months() -> dict[str, int]:
    return {form: n for n, name in enumerate(_cues()["months"].split(), 1) for form in (name, name[:3])} | {"sept": 9}


@cache
def _pattern(english_only: bool) -> re.Pattern[str]:
    cue = _cues()
    units = " ".join(cue["units"].values()).split()

    def either(options: Any, english: bool = True) -> str:
        return "|".join(sorted((option for option in options if option.isascii() == english), key=len, reverse=True))

    month, year, day = f"(?P<month>{either(_months())})", f"(?P<year>{YEAR.pattern})", r"(?P<day>[0-3]?\d)"
    english = [
        rf"{year}[-/](?P<month>[01]?\d)(?:[-/]{day}(?:t[\d:]+z?)?)?",
        rf"{day}(?:st|nd|rd|th)? ?(?:of )?{month}(?:,? {year})?",
        rf"{month}\.? {day}(?:st|nd|rd|th)?(?:, ?{year}| (?P<year>\d{{4}}))?",
        rf"{month},? (?:of )?{year}",
        rf"(?:in|during|since|of|last|early|late|mid)[ -](?P<month>{either(cue['months'].split())})(?!,? (?:of )?\d)",
        rf"(?:in|during|since|of|summer|winter|spring|autumn|fall) {year}(?![-/]\d)",
        rf"(?P<count>\d{{1,3}}|{either(_numbers())}) (?P<unit>{either(units)}) (?:{either(cue['ago'].split())})",
        rf"(?P<side>last|next) (?P<weekday>{either(cue['weekdays'].split())})",
        rf"(?P<relative>{either(cue['relative'])})",
    ]
    weeks = [phrase for phrase, (unit, _) in cue["relative"].items() if unit == "week"]
    chinese = [
        rf"(?:{year} ?年 ?)?(?P<month>[01]?\d|{either(cue['numbers_chinese'].split(), False)}) ?月(?: ?{day} ?[日号])?",
        rf"{year} ?年",
        rf"(?P<count>\d{{1,3}}|{either(_numbers(), False)}) ?(?P<unit>{either(units, False)})[以之]?前",
        rf"(?P<week>{either(weeks, False)})(?P<day>[{cue['weekdays_chinese'].replace(' ', '')}])",
        rf"(?P<relative>{either(cue['relative'], False)})",
    ]
    whole = "|".join([rf"\b(?:{'|'.join(english)})\b", *([] if english_only else chinese)])
    # A group's name may stand only once, so each gets a different number of underscores.
    lengths = iter(range(100))
    whole = re.sub(r"\(\?P<(\w+)>", lambda group: f"(?P<{group[1]}{'_' * next(lengths)}>", whole)
    return re.compile(whole, re.ASCII)
