"""What is indexed: one entry for each passage of an item."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import date, datetime, timedelta, tzinfo
from functools import cache, lru_cache
from hashlib import blake2b
from pathlib import PurePath
from typing import TYPE_CHECKING, Any, NamedTuple

from slowwave.model.item import Item
from slowwave.model.kinds import kinds
from slowwave.model.kinds.distill import Lesson, Summary
from slowwave.model.kinds.evidence import Experience, ToolCall
from slowwave.model.kinds.knowledge import Claim
from slowwave.model.kinds.playbook import KnownCommand
from slowwave.model.times import parse_time, to_micros
from slowwave.skills.revisions import searchable
from slowwave.text.dates import YEAR, Span, date_words, find_dates
from slowwave.text.languages import is_stop_word, language_of, stem_in
from slowwave.text.names import name_key
from slowwave.text.shell import tool_is
from slowwave.text.stems import CHINESE, english, folded, listed, pattern, stems, words
from slowwave.warehouse.filters import Not
from slowwave.warehouse.snapshot import Snapshot

if TYPE_CHECKING:
    from slowwave.recall.stored import Stored

PASSAGE = 900  # characters
TURN_BITS = 24
_REMARK = 300  # characters
_BREAKS = ("\n\n", "\n", "。", ". ", "！", "？", "! ", "? ", "；", "，", " ")
_SENTENCE_END = re.compile(r"[.!] |[。\n]")
_EXTENSION = re.compile(r"\.[a-z]")  # far quicker to seek than a file's whole name
_MOST_SPANS = _MOST_LINKS = _MOST_CITED = 8


class Entry(NamedTuple):
    ref: int  # the item's seq, negated if it is derived
    place: int  # the turns of a conversation have consecutive places; other items have distant, negative ones
    start: int
    end: int
    kind: str
    actor: str
    origin: str
    context: list[str]
    time: int
    size: int  # of the whole item, in characters
    days: list[Span]  # the day on which it was said (of a digest: its period), then those that it speaks of
    personal: int  # from -10, when it is all about "you", to 10, when it is all about "I"
    manner: list[str]  # such as "asks" or "explains": the priors that it has whatever the query
    links: list[str]  # the stems of the names and files in it
    id: str
    cites: list[str]  # of what a cycle learned: the ids of its evidence
    language: str | None
    length: int  # in stems
    stems: str  # with a space on both sides of each
    questions: str  # likewise, the stems of the sentences in it that ask something
    repeats: int  # how many of its stems it takes up from the turn before it, if that was another speaker's

    @property
    def filed_under(self) -> set[int]:
        """Each of its own days, and the ends of each span that it speaks of."""
        (first, last), *spoken = self.days
        return set(range(first, last + 1)).union(*spoken)

    @property
    def thread(self) -> int | None:
        return self.place >> TURN_BITS if self.place >= 0 else None


class _Thread(NamedTuple):
    next_place: int
    actor: str = ""  # of its last turn
    stems: str = ""  # of that turn's first passage


def find_searched(snapshot: Snapshot, **filters: Any) -> list[Item]:
    """Like `find`, among the kinds that are searched. One that nobody declared, such as a plug-in's, is searched."""
    unsearched = [name for name, kind in kinds().items() if kind.search_weight is None]
    return snapshot.find(**filters, kind=Not(unsearched), origin=Not("injected"))


def ref_of(item: Item) -> int:
    return -item.seq if item.derived else item.seq


def text_of(item: Item) -> str:
    return searchable(item.body) if item.kind == "skill" and not item.text else item.text


def dated(item: Item) -> datetime:
    """A digest bears the first day of its period and a lesson its last sighting, whenever they were written."""
    if item.kind == "digest" and Summary.of(item).covers:
        return parse_time(Summary.of(item).coverage.from_)
    if item.kind == "lesson" and Lesson.of(item).last_seen:
        return parse_time(Lesson.of(item).last_seen)
    return item.occurred_at


def kind_of(item: Item) -> str:
    """The kind by which it is searched for."""
    if item.kind == "tool_call" and ToolCall.of(item).failed:
        return "failed_tool_call"
    if item.kind == "experience" and Experience.of(item).outcome == "failure":
        return "failed_experience"
    return "skill" if item.kind == "revision" else item.kind


class Cutter:
    """Cuts items into entries. Each conversation goes on from where it stands in the index."""

    def __init__(self, zone: tzinfo, index: "Stored | None"):
        self._zone, self._index = zone, index
        self._threads: dict[int, _Thread] = {}

    def entries(self, items: Iterable[Item]) -> Iterator[Entry]:
        for item in items:
            text, days, thread = text_of(item), self._days(item), self._thread_of(item)
            place, actor, before = thread or _Thread(-16 * (2 * item.seq + item.derived))
            said = set(() if actor == actor_key(item.actor or "") else before.split())
            for start, end in passages(text):
                entry = _entry(item, place, text, start, end, days, said)
                if thread and not start:
                    self._threads[place >> TURN_BITS] = _Thread(place + 1, entry.actor, entry.stems)
                yield entry

    def _days(self, item: Item) -> tuple[date, date]:
        """A summary belongs to the days that it covers, however much later it was written."""
        if item.kind == "digest" and Summary.of(item).covers:
            covers = Summary.of(item).coverage
            return self._day(parse_time(covers.from_)), self._day(parse_time(covers.until) - timedelta.resolution)
        day = self._day(dated(item))
        return day, day

    def _day(self, time: datetime) -> date:
        return (time.astimezone(self._zone) if 1 < time.year < 9999 else time).date()

    def _thread_of(self, item: Item) -> _Thread | None:
        if item.kind != "message" or not item.conversation or item.derived:
            return None
        number = _thread(item.conversation)
        if number in self._threads:
            return self._threads[number]
        if not self._index or not (turns := self._index.turns(number)):
            return _Thread(number << TURN_BITS)
        place = (number << TURN_BITS) + turns
        [last] = self._index.at("place", [place - 1])
        return _Thread(place, last.actor, last.stems)


def _entry(item: Item, place: int, whole: str, start: int, end: int, days: tuple[date, date], said: set[str]) -> Entry:
    first, last = days
    text = folded(f"{_heading(item)} {whole[start:end]}".lstrip())
    found = words(text)
    stemmed = stems(found)
    if item.kind == "tool_call" and tool_is("reading", item.key or ""):
        # File listings are most of a coding session's text. Their words are found, but only the call is read for more.
        text = folded(_heading(item))
        found = words(text)
    if language := language_of(found, english()):
        own = (stem_in(word, language) for word in found if not is_stop_word(word, language))
        stemmed = " ".join([stemmed, *(each for each in own if f" {each} " not in f" {stemmed} ")])
    chinese = not text.isascii() and CHINESE.search(text)
    # One look-up for each word tells which of the slower searches can be skipped.
    signs = "".join(filter(None, map(_signs().get, [*found, *stemmed.split()] if chinese else found)))
    spans = find_dates(text, last)[0][:_MOST_SPANS] if "d" in signs or YEAR.search(text) else []
    mine, yours = signs.count("i"), signs.count("u")
    particulars = pattern("particular").findall(text)
    names = words(folded(f"{Claim.of(item).subject} {Claim.of(item).value}")) if item.kind == "claim" else particulars
    if _EXTENSION.search(text):
        names = [*names, *pattern("file").findall(text)]
    manner = {
        "asks": "?" in text,
        "tells_when": spans or "w" in signs,
        "standing": "s" in signs and pattern("standing").search(text),
        "particular": particulars,
        "explains": "e" in signs,
        "narrates": item.origin == "agent" and len(whole) < _REMARK and pattern("narrates").search(text),
        "requests": item.origin == "person" and len(whole) < _REMARK and pattern("requests").search(text),
        "reports": item.origin == "agent" and item.kind == "message" and pattern("reports").search(text),
        "counts": "n" in signs or any(map(str.isdecimal, found)),
    }
    return Entry(
        ref=ref_of(item),
        place=place,
        start=start,
        end=end,
        kind=kind_of(item),
        actor=actor_key(item.actor or ""),
        origin=item.origin,
        context=item.context,
        time=to_micros(dated(item)),
        size=len(whole),
        days=[(first.toordinal(), last.toordinal()), *spans],
        personal=round(10 * (mine - yours) / (mine + yours + 1)),
        manner=[name for name, holds in manner.items() if holds],
        links=stems(names).split()[:_MOST_LINKS] if names else [],
        id=item.id,
        cites=item.sources[:_MOST_CITED] if item.derived and item.kind != "digest" else [],
        language=language,
        length=stemmed.count(" ") + 1,
        stems=f" {stemmed} ",
        questions=f" {stems(words(' '.join(_questions(text))))} " if "?" in text and item.kind == "message" else "",
        repeats=len(said.intersection(stemmed.split())),
    )


def _questions(text: str) -> list[str]:
    return [_SENTENCE_END.split(before)[-1] for before in text.split("?")[:-1]]


def _heading(item: Item) -> str:
    """The names by which each passage of the item is found, besides its own words."""
    if item.kind == "note":
        file = PurePath(item.source or "")
        return file.stem if file.suffix in (".md", ".txt") and not YEAR.search(file.stem) else ""
    if item.kind == "command":
        checks = KnownCommand.of(item).purpose in listed("checking_purposes")
        return " ".join(sorted(listed("any_command") | (listed("checking_command") if checks else frozenset())))
    return (item.key or "") if item.kind == "tool_call" else ""


@cache
def _signs() -> dict[str, str]:
    """For each listed word, however it is capitalised, a letter for each list that has it."""
    lists = {
        "i": "first_person",
        "u": "second_person",
        "w": "tells_when",
        "s": "standing_words",
        "e": "explains",
        "n": "numbers",
    }
    signs: defaultdict[str, str] = defaultdict(str)
    for sign, members in [*((sign, listed(name)) for sign, name in lists.items()), ("d", date_words())]:
        for form in {form for word in members for form in (word, word.title(), word.upper())}:
            signs[form] += sign
    return dict(signs)


def passages(text: str) -> Iterator[tuple[int, int]]:
    """Pieces of about equal size, cut at the strongest break near each end."""
    start = 0
    while (left := len(text) - start) > PASSAGE:
        size = left // -(-left // PASSAGE)
        low, high = start + size * 2 // 3, start + min(PASSAGE, size * 4 // 3)
        end = next((at + len(mark) for mark in _BREAKS if (at := text.rfind(mark, low, high)) >= 0), high)
        yield start, end
        start = end
    yield start, len(text)


@lru_cache(maxsize=4096)
def actor_key(actor: str) -> str:
    return name_key(folded(actor))


@lru_cache(maxsize=4096)
def _thread(conversation: str) -> int:
    return int.from_bytes(blake2b(conversation.encode(), digest_size=5).digest()) >> 2
