"""One pass over one file: what a reader is told, and where it puts what it finds. Standard library only."""

import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime, tzinfo
from typing import Any, NamedTuple

from slowwave.model.errors import BadInputError
from slowwave.model.item import Item
from slowwave.model.times import EPOCH
from slowwave.readers import limits
from slowwave.readers.boilerplate import trim_boilerplate
from slowwave.readers.dates import AmbiguousDateError, read_time
from slowwave.readers.options import ReadOptions
from slowwave.readers.origins import injected_beside


class Row(NamedTuple):
    line: int  # or its place in a list
    offset: int  # of its first byte
    value: Any


class Mark(NamedTuple):
    """Where a later read of a growing file starts, and what it needs to know: ids and figures, never text."""

    line: int = 1
    offset: int = 0
    state: Mapping[str, Any] = {}


class UnknownFormatError(BadInputError):
    """No reader knows the file. In a folder it is passed over; named by itself, it is rejected."""


class UnreadableError(BadInputError):
    """The fault is not in the file's content, so it may pass."""


@dataclass(frozen=True)
class Rejected:
    source: str
    line: int | None
    reason: str

    def __str__(self) -> str:
        return f"{self.source}{f', line {self.line}' if self.line else ''}: {self.reason}"


@dataclass
class Reading:
    source: str
    zone: tzinfo
    arrival: datetime
    options: ReadOptions = field(default_factory=ReadOptions)
    written: datetime | None = None  # the file's own time
    start: Mark = field(default_factory=Mark)
    seen: int = 0  # the last line that an earlier read reached
    # The rest is what the reader found.
    format: str | None = None
    spoken: int = 0  # items found, injected ones aside
    items: int = 0  # of those kept, the ones that proved new
    known: int = 0  # items that were already stored
    end: Mark = field(default_factory=Mark)  # past the last whole row
    last: int = 0  # that row's line
    torn: tuple[int, str] | None = None  # a last line that stops short, and what is wrong with it
    given_ids: bool = False  # the ids are the user's, so one that names other content is an error
    boilerplate: set[str] = field(default_factory=set)
    resume: Mark | None = None  # set by a reader that can go on from the middle
    kept: list[tuple[Item, str | None]] = field(default_factory=list)  # each with its customer
    skipped: Counter[str] = field(default_factory=Counter)
    rejected: list[Rejected] = field(default_factory=list)
    rejections: int = 0
    warnings: list[str] = field(default_factory=list)
    _injected: set[tuple[str, str | None]] = field(default_factory=set)
    _characters: int = 0
    _accounted: int = 0  # rises with all that is kept, held, skipped or rejected

    @classmethod
    def aside(cls, source: object) -> "Reading":
        """For a look into a file, whose findings go nowhere."""
        return cls(str(source), UTC, EPOCH)

    # A reading that is tied to a space overrides these four.

    def flush(self) -> None:
        """Stores what is kept so far."""

    def knows(self, id: str) -> bool:
        return False

    def date_order(self) -> bool | None:
        """Whether the file's other dates put the day first, if they show it."""
        return None

    def conversation_of(self, prefixes: Sequence[str]) -> str:
        """Names a conversation that has no id, given a hash of each of its beginnings."""
        return f"chat-{prefixes[-1][:14]}"

    def keep(self, item: Item, customer: str | None = None) -> None:
        self._accounted += 1
        if len(item.text) > limits.EVENT_CHARACTERS:
            self.reject(item.position, too_long(len(item.text)))
        elif customer is None and (name := self.options.get("space_by")):
            self.reject(item.position, f'it has no "{name}", so --space-by gives it no space')
        elif item.origin != "injected" or not item.id.startswith("injected-") or self._is_first(item, customer):
            item.text = unicodedata.normalize("NFC", item.text)  # macOS writes an accent as a character of its own
            self.kept.append((item, customer))
            self.spoken += item.origin != "injected"
            self._characters += len(item.text)
            # Short transactions, so that hooks never wait long.
            if len(self.kept) >= 2000 or self._characters > 8 * limits.MB:
                self.flush()

    def drain(self) -> list[tuple[Item, str | None]]:
        """Hands over what is kept, less the boilerplate that only shows across many messages."""
        kept, self.kept, self._characters = self.kept, [], 0
        spoken = [item for item, _ in kept if item.origin == "person" and item.kind == "message"]
        if cut := {item.id: (item, text) for item, text in trim_boilerplate(spoken, self.boilerplate)}:
            for item, customer in kept[:]:
                if item.id in cut and self._is_first(injected := injected_beside(*cut[item.id]), customer):
                    kept.append((injected, customer))
        return kept

    def _is_first(self, injected: Item, customer: str | None) -> bool:
        if (injected.id, customer) in self._injected:
            self.skip("repeats of injected text")
            return False
        self._injected.add((injected.id, customer))
        return True

    def hold(self) -> None:
        """Says that the row in hand will be accounted for later, as a call is once its result has come."""
        self._accounted += 1

    def skip(self, reason: str, number: int = 1) -> None:
        self._accounted += 1
        self.skipped[reason] += number

    def reject(self, line: int | None, reason: str) -> None:
        self._accounted += 1
        self.rejections += 1
        if len(self.rejected) < limits.LISTED_REJECTIONS:
            self.rejected.append(Rejected(storable(self.source), line, storable(reason)))

    def warn(self, warning: str) -> None:
        if (warning := storable(warning)) not in self.warnings:
            self.warnings.append(warning)

    def each(self, rows: Iterable[Row], read: Callable[[Row], None]) -> None:
        """Reads row after row. One that is wrong is rejected, and never stops the rest. None goes uncounted."""
        for row in rows:
            before = self._accounted
            try:
                read(row)
            except BadInputError as error:
                self.reject(row.line, str(error))
            except RecursionError:
                self.reject(row.line, TOO_DEEP)
            if self._accounted == before and row.line > self.seen:
                self.skip("rows with nothing to keep")

    def time(self, value: object) -> datetime | None:
        if value is None or value == "":
            return None
        try:
            return read_time(value, self.zone, self.options.get("day_first"))
        except AmbiguousDateError:
            if (day_first := self.date_order()) is None:
                raise
            return read_time(value, self.zone, day_first)

    @property
    def undated(self) -> datetime:
        """The best guess for what has no time: it was not written later than its file."""
        return min(self.written or self.arrival, self.arrival)

    def context(self, *projects: str | None) -> list[str]:
        return sorted({project for project in projects if project} or set(self.options.get("context") or ()))

    def customer(self, *records: Mapping[str, Any]) -> str | None:
        """The value of the --space-by field, which may be dotted, in the first record that has it."""
        if name := self.options.get("space_by"):
            for record in records:
                inner: Any = record
                for part in name.split("."):
                    inner = as_dict(inner).get(part)
                if found := word(record.get(name)) or word(inner) or word(as_dict(record.get("metadata")).get(name)):
                    return found
        return None


TOO_DEEP = "it is nested too deeply: the limit is about 1,000 levels"


def storable(value: object) -> str:
    """A file's name, or a value that an error quotes, need not be valid text."""
    return str(value).encode(errors="backslashreplace").decode()


def too_long(characters: int) -> str:
    return f"it holds {characters:,} characters, and the limit for one event is {limits.EVENT_CHARACTERS:,}"


# A file can hold anything in any field. These give a reader the shape that it expects.


def as_dict(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def as_text(value: object) -> str:
    return value if isinstance(value, str) else ""


def dicts(value: object) -> Iterator[dict[str, Any]]:
    return (each for each in (value if isinstance(value, list) else ()) if isinstance(each, dict))


def word(value: object) -> str | None:
    """A name or an id, written as text or as a number."""
    return str(value).strip()[:1000] or None if isinstance(value, str | int) and not isinstance(value, bool) else None


def first_word(record: Mapping[str, Any], *names: str) -> str | None:
    return next((found for name in names if (found := word(record.get(name)))), None)
