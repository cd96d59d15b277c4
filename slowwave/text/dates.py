"""The parser of dates in prose, in English and Chinese. A span is its first and last day, as ordinals."""

import re
from calendar import monthrange
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from datetime import date
from functools import cache
from typing import Any, Literal, NamedTuple

from slowwave.text.cues import cues

Span = tuple[int, int]
# Which way to look when the words leave it open: a promise looks ahead, and the start of a fact looks back.
Lean = Literal["past", "nearest", "future"]
YEAR = re.compile("19[0-9][0-9]|20[0-9][0-9]")

_DIGITS = "零一二三四五六七八九"
_SIMPLIFIED = str.maketrans("週禮個這號兩後幾", "周礼个这号两后几")


class Mention(NamedTuple):
    start: int
    end: int
    parts: dict[str, str]  # the words for its year, month, day, weekday and so on
    spans: list[Span]  # none for 31 February

    @property
    def is_bare(self) -> bool:
        """ "May", "2024" and "Friday" are dates only after the right word."""
        return len(self.parts) == 1 and "relative" not in self.parts

    def led_by(self, lead: str, text: str) -> int | None:
        """Where the words just before it begin, if they match the pattern."""
        found = re.compile(rf"(?<![a-z])(?:{lead})\Z", re.IGNORECASE).search(text, max(self.start - 30, 0), self.start)
        return found.start() if found else None


def mentions(text: str, today: date, lean: Lean = "nearest", years: Sequence[int] = ()) -> Iterator[Mention]:
    """Whatever may be a date. One with no year is in each of `years`, or else where `lean` points."""
    # Only ASCII is lowered, so that every character keeps its place. Ignoring case would be three times as slow.
    plain = text.encode(errors="replace").lower().decode()
    for found in _pattern(plain.isascii()).finditer(plain if plain.isascii() else plain.translate(_SIMPLIFIED)):
        parts = {name.rstrip("_"): value for name, value in found.groupdict().items() if value}
        try:
            spans = list(_resolve(parts, today, lean, years))
        except (ValueError, OverflowError):  # such as the year 0
            spans = []
        yield Mention(found.start(), found.end(), parts, spans)


def find_dates(text: str, today: date, years: Sequence[int] = ()) -> tuple[list[Span], str]:
    """The spans that a text surely speaks of, and the text without them."""
    spans: list[Span] = []
    rest, end = [], 0
    for mention in mentions(text, today, years=years):
        if mention.spans and (start := _sure_start(mention, text)) is not None:
            spans += mention.spans
            rest.append(text[end:start])
            end = mention.end
    return spans, " ".join([*rest, text[end:]])


def _sure_start(mention: Mention, text: str) -> int | None:
    if not mention.is_bare:
        return mention.start
    if mention.parts.get("month") in _cues()["months"].split():
        return mention.led_by("(?:in|during|since|of|last|early|late|mid)[ -]", text)
    if "year" in mention.parts:
        return mention.led_by("(?:in|during|since|of|summer|winter|spring|autumn|fall) ", text)
    return None


@cache
def date_words() -> frozenset[str]:
    """In a text that has none of these words or characters, and no `YEAR`, `find_dates` finds nothing."""
    cue = _cues()
    ends = [phrase.split()[-1] if phrase.isascii() else phrase[-2:] for phrase in cue["relative"]]
    return frozenset([*_months(), *cue["weekdays"].split(), *cue["ago"].split(), *ends, "月"])


def shifted(day: date, unit: str, steps: int) -> Span:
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


def number(word: str) -> int:
    """From digits, an English word or Chinese numerals. A rough number gives its usual meaning."""
    word = word.lower().translate(_SIMPLIFIED)
    if word.isdecimal():
        return int(word)
    if word in _cues()["rough_numbers"]:
        return int(_cues()["rough_numbers"][word]["usual"])
    if word.isascii():
        return int(_cues()["numbers"].split().index(word)) + 1
    tens, ten, ones = word.replace("两", "二").rpartition("十")
    return (10 * _DIGITS.index(tens or "一") if ten else 0) + _DIGITS.index(ones or "零")


@cache
def number_pattern() -> str:
    """What `number` reads, other than digits."""
    words = [*_cues()["numbers"].split(), *_cues()["rough_numbers"]]
    return "|".join([*sorted(words, key=len, reverse=True), f"[{_DIGITS}十兩两]{{1,3}}"])


def unit_of(word: str) -> str:
    return str(next(unit for unit, names in _cues()["units"].items() if word in names.split()))


def _resolve(parts: dict[str, str], today: date, lean: Lean, years: Sequence[int]) -> Iterator[Span]:
    if "relative" in parts:
        yield shifted(today, *_cues()["relative"][parts["relative"]])
    elif "count" in parts:
        yield shifted(today, unit_of(parts["unit"]), -number(parts["count"]))
    elif "weekday" in parts:
        yield shifted(today, "day", _days_to_weekday(parts, today, lean))
    elif "month" in parts:
        month, day = _months().get(parts["month"]) or number(parts["month"]), number(parts.get("day", "1"))
        for year in [_year(parts["year"], today)] if "year" in parts else years or [_likely_year(parts, today, lean)]:
            with suppress(ValueError):  # such as 31 February
                yield shifted(date(year, month, day), "day" if "day" in parts else "month", 0)
    elif "day" in parts:
        day = number(parts["day"])
        first, _ = shifted(today, "month", 1 if lean == "future" and day < today.day else 0)
        yield shifted(date.fromordinal(first).replace(day=day), "day", 0)
    else:
        yield shifted(date(int(parts["year"]), 1, 1), "year", 0)


def _days_to_weekday(parts: dict[str, str], today: date, lean: Lean) -> int:
    """ "Next Friday" is the Friday of next week, as 下周五 is. "Last Friday" is the latest one before today."""
    ahead = _weekdays()[parts["weekday"]] - today.weekday()
    if "week" in parts:
        return ahead + 7 * int(_cues()["relative"][parts["week"]][1])
    if parts.get("side") == "next":
        return ahead + 7
    return ahead % 7 - 7 if "side" in parts or lean == "past" else ahead % 7


def _year(word: str, today: date) -> int:
    return int(word) if word.isdecimal() else today.year + int(_cues()["relative"][word][1])


def _likely_year(parts: dict[str, str], today: date, lean: Lean) -> int:
    month = _months().get(parts["month"]) or number(parts["month"])
    named, now = (month, number(parts["day"]) if "day" in parts else today.day), (today.month, today.day)
    if lean == "past":
        return today.year - 1 if named > now else today.year
    if lean == "future":
        return today.year + 1 if named < now else today.year
    return today.year + round((today.month - month) / 12)


def _cues() -> dict[str, Any]:
    return cues("dates")


@cache
def _months() -> dict[str, int]:
    return {form: n for n, name in enumerate(_cues()["months"].split(), 1) for form in (name, name[:3])} | {"sept": 9}


@cache
def _weekdays() -> dict[str, int]:
    english = {name: n for n, name in enumerate(_cues()["weekdays"].split())}
    chinese = {name: n for n, names in enumerate(_cues()["weekdays_chinese"].split()) for name in names}
    return english | chinese | dict(_cues()["weekdays_short"])


def _either(options: Iterable[str], english: bool = True) -> str:
    return "|".join(sorted((option for option in options if option.isascii() == english), key=len, reverse=True))


def _relative(unit: str) -> list[str]:
    return [phrase for phrase, (its_unit, _) in _cues()["relative"].items() if its_unit == unit]


def _english_forms(units: list[str]) -> list[str]:
    month, year, day = f"(?P<month>{_either(_months())})", f"(?P<year>{YEAR.pattern})", r"(?P<day>[0-3]?\d)"
    any_year, nth = f"(?P<year>{YEAR.pattern}|{_either(_relative('year'))})", "(?:st|nd|rd|th)"
    counts = _either([*_cues()["numbers"].split(), *_cues()["rough_numbers"]])
    return [
        rf"{year}[-/](?P<month>[01]?\d)(?:[-/]{day}(?:t[\d:]+z?)?)?",
        rf"{day}{nth}? ?(?:of )?{month}(?:,? {any_year})?",
        rf"{month}\.? {day}{nth}?(?:(?:, ?| ){any_year})?",
        rf"{month}(?:,? (?:of )?{any_year})?",
        rf"(?P<count>\d{{1,3}}|{counts}) (?P<unit>{_either(units)}) (?:{_either(_cues()['ago'].split())})",
        rf"{year}(?![-/]\d| ?年)",
        rf"{day}{nth}",
        rf"(?:(?P<side>last|next) )?(?P<weekday>{_either(_weekdays())})",
        rf"(?P<relative>{_either(_cues()['relative'])})",
    ]


def _chinese_forms(units: list[str]) -> list[str]:
    year = f"(?:(?P<year>{YEAR.pattern}) ?年|(?P<year>{_either(_relative('year'), False)}))"
    month, day = r"(?P<month>[01]?\d|十[一二]?|[一二三四五六七八九])", rf"(?P<day>[0-3]?\d|[{_DIGITS}十]{{1,3}})"
    weekday = f"(?P<weekday>{_either(_weekdays(), False)})"
    return [
        rf"(?:{year} ?)?{month} ?(?P<sign>月)(?: ?{day} ?[日号])?",
        rf"(?P<year>{YEAR.pattern}) ?(?P<sign>年)",
        rf"(?P<count>\d{{1,3}}|[{_DIGITS}十两几]{{1,3}}) ?(?P<unit>{_either(units, False)})[以之]?前",
        rf"(?P<week>{_either(_relative('week'), False)}){weekday}",
        rf"(?P<relative>{_either(_cues()['relative'], False)})",
        rf"(?<![上每])(?:周|星期|礼拜){weekday}",
        rf"{day} ?[日号]",
    ]


def _english_start() -> str:
    """How every form begins. Testing that first spares most words the forms themselves."""
    counts = [f"{count} " for count in (*_cues()["numbers"].split(), *_cues()["rough_numbers"])]
    openings = [*_months(), *_weekdays(), *_cues()["relative"], *counts, "last", "next"]
    return rf"\d|{_either(sorted({opening[:3] for opening in openings}))}"


def _chinese_start() -> str:
    relative = "".join(phrase[0] for phrase in _cues()["relative"] if not phrase.isascii())
    return rf"[\d{_DIGITS}十两几周星礼{relative}]"


@cache
def _pattern(english_only: bool) -> re.Pattern[str]:
    units = " ".join(_cues()["units"].values()).split()
    whole = rf"\b(?={_english_start()})(?:{'|'.join(_english_forms(units))})\b"
    if not english_only:
        whole += f"|(?={_chinese_start()})(?:{'|'.join(_chinese_forms(units))})"
    # A group's name may stand only once, so each gets a different number of underscores.
    lengths = iter(range(100))
    whole = re.sub(r"\(\?P<(\w+)>", lambda group: f"(?P<{group[1]}{'_' * next(lengths)}>", whole)
    return re.compile(whole, re.ASCII)
