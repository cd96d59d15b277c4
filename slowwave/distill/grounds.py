"""Whether a summary says only what its sources say: each number, hash and quotation of each line."""

import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date, timedelta, tzinfo
from functools import cached_property, lru_cache

from slowwave.distill.wording import changed_negation, days_meant, unknown_name, without_conversions
from slowwave.model.item import Item, to_json
from slowwave.model.periods import MONTHS, days_of, span_of, weeks_of
from slowwave.model.report import one_line
from slowwave.text.citations import cited, prose, statements
from slowwave.text.cues import cues
from slowwave.text.passages import unmarked

SMALL_WEEK = 1000  # characters; a smaller week may stay whole
ROUTINE = "Routine:"

_HEADING = re.compile(r"\s*#{1,6} ")
_LIST_MARK = re.compile(r"\s*(?:#{1,6}\s+|(?:[-*+>]|\d{1,2}[.)])\s+)*")
_ROUTINE_COUNT = re.compile(r"^\W*(?:routine|例行)\D{0,12}([\d,]*\d)", re.IGNORECASE)
_HASH = re.compile(r"(?<![0-9a-z])(?=[a-f]*\d)(?=\d*[a-f])[0-9a-f]{7,64}(?![0-9a-z])|(?<=commit )[a-f]{7,40}\b")
_HEXADECIMAL = re.compile("[0-9a-f][0-9a-f]{6}")  # every hash has this, and it is far quicker to seek
_PADDING = re.compile(r"^0+(?=\d)|(?<=\d)\.0+$")
_NUMBER = re.compile(r"\d{1,3}(?:,\d{3})+(?!\d)(?:\.\d+)?|\d+(?:\.\d+)*")
_QUOTED = re.compile(
    r"`([^`]+)`|\"([^\"]+)\"|“([^“”]+)”|「([^「」]+)」|『([^『』]+)』|(?<!\w)['‘](\w[^'‘’]*(?:['’]\w[^'‘’]*)*)['’](?!\w)"
)
_DIGIT, _YEAR, _TIME = re.compile(r"\d"), re.compile(r"\d{4}"), re.compile(r"(?<![\d:])\d\d?:\d\d(?![\d:])")
_MONTHS = [name.lower() for name in MONTHS]
_NAME = rf"({'|'.join(_MONTHS)})[a-z]*"
_DATES = (  # each with the places of its month and its days
    (re.compile(rf"\b(\d\d?)(?:[–-](\d\d?))? {_NAME}\b(?: \d{{4}})?"), 3, (1, 2)),
    (re.compile(rf"\b{_NAME} (\d\d?)(?:[–-](\d\d?))?\b(?:, \d{{4}})?"), 1, (2, 3)),
    (re.compile(r"\b\d{4}-(\d\d)-(\d\d)\b"), 1, (2,)),
    (re.compile(r"(?:\d{4} ?年 ?)?(\d\d?) ?月 ?(\d\d?) ?[日號号]"), 1, (2,)),
)


def allowance(characters: int) -> int:
    """The longest digest of a week with so much text, citations aside."""
    return characters // 4 if characters >= SMALL_WEEK else 2 * SMALL_WEEK


@dataclass
class _Source:
    item: Item

    @cached_property
    def text(self) -> str:
        item = self.item
        plain = "\n".join(map(unmarked, item.text.splitlines()))
        body = to_json(item.body) if item.body and not item.derived and item.kind not in ("message", "note") else ""
        said = [item.text, plain if plain != item.text else "", item.actor or item.role or "", body]
        tool = item.key if item.kind == "tool_call" else None
        return _folded("\n".join([*said, tool or "", *item.context]))

    @cached_property
    def letters(self) -> str:
        return _letters(self.text)

    @cached_property
    def hashes(self) -> list[str]:
        return _hashes(self.text)

    @cached_property
    def numbers(self) -> set[str]:
        return {*_numbers(_without_hashes(self.text)), *(number for number, _ in _spelt(self.text, loosely=True))}


def faults(
    text: str, period: str, items: Mapping[str, Item], zone: tzinfo, countable: int, *, worded: bool = False
) -> Iterator[tuple[int, str]]:
    """Each faulty line's number, and what is wrong with it. `countable` bounds the count of routine entries.

    A text that a judge `worded` is also held to its sources' names and negations. An extract only quotes them.
    """
    sources = {id: _Source(item) for id, item in items.items()}
    everything = [sources[id] for id in cited(text) if id in sources]
    first, end = days_of(period)
    days = [first + timedelta(days=n) for n in range((end - first).days)]
    for number, line in enumerate(text.split("\n"), 1):
        ids, is_heading = cited(line), bool(_HEADING.match(line))
        if not any(map(str.isalnum, line)):
            continue
        fault = next(filter(None, (_misplaced(id, items.get(id), period, zone) for id in ids)), None)
        if not ids and not is_heading:
            fault = "cites nothing; end it with its sources, written [#id]"
        if not fault:
            own = [sources[id] for id in ids] or everything
            dates = days if is_heading else [source.item.occurred_at.astimezone(zone).date() for source in own]
            said = _LIST_MARK.sub("", line, count=1)
            said = f"“{prose(said).strip()}”" if line.lstrip().startswith(">") and not _QUOTED.search(said) else said
            if worded and not is_heading:
                speakers = {source.item.actor or "" for source in everything}
                fault = _reworded(said, own, speakers, period, zone, countable)
            else:
                fault = _unfounded(said, own, dates, period, zone, countable)
        if fault:
            yield number, fault
    if not cited(text) and not re.search(r"(?m)^(?!\s*#{1,6} ).*[^\W_]", text):
        yield 1, "cites nothing; a summary needs at least one statement with its sources, written [#id]"


def unfounded(line: str, items: Sequence[Item], zone: tzinfo) -> str | None:
    """What a line in a teacher's own words says that these items lack."""
    month = f"{items[0].occurred_at.astimezone(zone):%Y-%m}"
    return _reworded(line, [_Source(item) for item in items], set(), month, zone, 0)


def _reworded(
    line: str, own: list[_Source], speakers: set[str], period: str, zone: tzinfo, countable: int
) -> str | None:
    said = "\n".join(source.text for source in own)
    dates = [source.item.occurred_at.astimezone(zone).date() for source in own]
    if _unfounded(line, own, dates, period, zone, countable):
        for source, day in list(zip(own, dates, strict=True)):
            dates += sorted(days_meant(source.item.text, day))
        if fault := _unfounded(line, own, dates, period, zone, countable, resolving=True):
            return fault
    return unknown_name(prose(line), said, speakers) or changed_negation(prose(line), said)


def _misplaced(id: str, item: Item | None, period: str, zone: tzinfo) -> str | None:
    if item is None or item.kind == "erased":
        return f'cites "{id}", which does not exist'
    start, end = span_of(period, zone)
    if item.kind == "digest" and item.key and item.key != period:
        inner = span_of(item.key, zone)
        inside = start <= inner[0] and inner[1] <= end
        return None if inside else f'cites "{id}", which reaches outside {period}; cite the entries that it cites'
    if item.derived or item.origin == "system":
        return f'cites "{id}", which is a {item.kind} and not evidence; cite the entries that it rests on'
    if not start <= item.occurred_at < end:
        return f'cites "{id}", which is dated {item.occurred_at.astimezone(zone):%Y-%m-%d}, outside {period}'
    return None


def _unfounded(
    line: str,
    own: list[_Source],
    dates: Sequence[date],
    period: str,
    zone: tzinfo,
    countable: int,
    *,
    resolving: bool = False,
) -> str | None:
    parts = [statement.text for statement in statements(line)]
    for part in parts:
        for found in _QUOTED.finditer(part):
            for piece in re.split(r"…+|\.{3}", found[found.lastindex or 0]):
                words = _letters(_folded(piece))
                if (
                    words.strip()
                    and not _HASH.fullmatch(words.strip())
                    and not any(words in source.letters for source in own)
                ):
                    return f'quotes "{one_line(piece, 60)}", which its sources lack'
    words = _folded(" | ".join(parts))
    for commit in _hashes(words):
        if not any(known.startswith(commit) for source in own for known in source.hashes):
            return f"gives the hash {commit}, which its sources lack"
    words = _undated(_without_hashes(words), own, dates, period, zone)
    if resolving:
        years = "|".join({str(day.year) for day in dates})
        words = re.sub(rf"\b(?:{years})(?:-\d\d(?!-))?\b(?!-)", " ", words)
        words = without_conversions(words, "\n".join(source.text for source in own))
    if (routine := _ROUTINE_COUNT.match(words)) and int(routine[1].replace(",", "")[:18]) <= countable:
        words = words[routine.end() :]
    for number, written in [*((number, number) for number in _numbers(words)), *_spelt(words)]:
        if not any(number in source.numbers for source in own):
            return f"states the number {written}, which its sources lack"
    return None


def _undated(words: str, own: list[_Source], dates: Sequence[date], period: str, zone: tzinfo) -> str:
    """Without the dates and times at which its sources happened, and the names of its period."""
    known = {(day.month, day.day) for day in dates}
    for pattern, month_at, days_at in _DATES:
        if not _DIGIT.search(words):
            return words
        for found in list(pattern.finditer(words)):
            month = int(found[month_at]) if found[month_at].isdigit() else _MONTHS.index(found[month_at]) + 1
            year = _YEAR.search(found[0])
            right_year = not year or int(year[0]) in {day.year for day in dates}
            if right_year and all((month, int(found[at])) in known for at in days_at if found[at]):
                words = words.replace(found[0], " ", 1)
    words = _names_of(period, dates[0].month if dates else None).sub(" ", words)
    if ":" not in words or not _TIME.search(words):
        return words
    times = {f"{source.item.occurred_at.astimezone(zone):%H:%M}" for source in own}
    return _TIME.sub(lambda time: " " if time[0].zfill(5) in times else time[0], words)


@lru_cache(maxsize=64)
def _names_of(period: str, month: int | None) -> re.Pattern[str]:
    weeks = [period] if "W" in period else weeks_of(period)
    labels = [rf"(?:{week[:4]}-w|w|week |第 ?)0?{int(week[6:])}" for week in weeks]
    if month:
        labels += [period.lower(), rf"{_NAME},? {period[:4]}", rf"(?:{period[:4]} ?年 ?)?{month} ?月"]
    return re.compile(rf"(?<![0-9a-z])(?:{'|'.join(labels)})(?!\d)")


def _hashes(text: str) -> list[str]:
    return _HASH.findall(text) if _HEXADECIMAL.search(text) else []


def _without_hashes(text: str) -> str:
    return _HASH.sub(" ", text) if _HEXADECIMAL.search(text) else text


def _folded(text: str) -> str:
    # Chinese commas become spaces first, or "3，100" would read as one number.
    return text.lower() if text.isascii() else unicodedata.normalize("NFKC", text.replace("，", " ")).lower()


def _letters(text: str) -> str:
    """Words between single spaces, so that neither punctuation nor markup matters, and no word is matched in part."""
    return " ".join(["", *re.findall(r"[a-z0-9]+|[^\W_]", text), ""])


def _numbers(text: str) -> list[str]:
    return [_PADDING.sub("", number.replace(",", "")) for number in _NUMBER.findall(text)]


def _spelt(text: str, loosely: bool = False) -> Iterator[tuple[str, str]]:
    """Numbers written as words, each with its value."""
    spelling = cues("distill")["numbers"]
    for word in filter(spelling["words"].__contains__, re.findall("[a-z]+", text)):
        yield str(spelling["words"][word]), word
    if not text.isascii():
        measure = "" if loosely else f"(?=[{spelling['measures']}])"
        for run in re.findall(f"[{''.join(spelling['numerals'])}]+{measure}", text):
            if (value := _chinese_value(run, spelling["numerals"])) > 1 or loosely:
                yield str(value), run


def _chinese_value(run: str, numerals: Mapping[str, int]) -> int:
    total = digit = 0
    for value in (numerals[numeral] for numeral in run[:12]):
        if value < 10:
            digit = value
        else:
            total, digit = ((total + digit or 1) * value if value > 1000 else total + (digit or 1) * value), 0
    return total + digit
