"""CSV and TSV: a message a row, or a native event where a `type` column says so."""

import csv
import re
import unicodedata
from collections import Counter, deque
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import islice

from slowwave.model.errors import BadInputError
from slowwave.model.events import EVENT_TYPES
from slowwave.model.item import Item, make_id, unnamed_speaker
from slowwave.readers import limits, native
from slowwave.readers.blocks import ROLES
from slowwave.readers.files import File
from slowwave.readers.formats.messages import UNNAMED
from slowwave.readers.lines import text_lines
from slowwave.readers.reading import Mark, Reading, Row, UnknownFormatError
from slowwave.text.cues import cues

_SEPARATORS = ",\t;|，"
_HEADER_WITHIN = 50  # lines
_MOST_CARRIED = 5000  # ids of rows with one time, from one read to the next
_CLOCK = re.compile(r"(?i)(?:[上下]午)? ?\d\d?:\d\d.*")
_BLANKS = ("", "-", "n/a", "na", "null", "none", "nan", "#n/a", "\\n")
_LISTS = ("context", "evidence", "needs_all", "needs_any", "retrieved", "used")


def _plain(name: str) -> str:
    return re.sub(r"[\W_]+", "", re.sub(r"\(.*\)", "", unicodedata.normalize("NFKC", name[:200]))).casefold()


@cache
def _names() -> dict[str, list[str]]:
    native_fields = {name: [name] for model in EVENT_TYPES.values() for name in ("type", *model.model_fields)}
    return {field: list(map(_plain, names)) for field, names in (native_fields | cues("reading")["columns"]).items()}


def _columns(cells: list[str]) -> dict[str, int]:
    """Which column holds each field. It is empty unless the cells are a header."""
    plain, found = list(map(_plain, cells)), dict[str, int]()
    for field, names in _names().items():
        if (name := next((name for name in names if name in plain), None)) is not None:
            found[field] = plain.index(name)
    return found if "text" in found or ("type" in found and len(found) > 2) else {}


def find_header(lines: Iterable[str]) -> tuple[int, str, list[str]] | None:
    """Its line, its separator and its cells. Titles and empty rows may stand above it."""
    best: tuple[int, int, str, list[str]] | None = None
    for number, line in enumerate(islice(lines, _HEADER_WITHIN), 1):
        for separator in _SEPARATORS:
            cells = _lenient(line[:20_000], separator)
            if (known := len(_columns(cells))) and (best is None or (best[0] == 1 and known > 1)):
                best = (known, number, separator, cells)
    return best and best[1:]


def matches(head: str) -> bool:
    """A file that is not named as a table must have a header that could be nothing else."""
    header = find_header(head.split("\n"))
    return header is not None and header[0] <= 5 and len(_columns(header[2])) * 2 > len(header[2]) > 1


def _lenient(line: str, separator: str) -> list[str]:
    try:
        return next(csv.reader([line.rstrip("\r\n")], delimiter=separator, skipinitialspace=True), [])
    except csv.Error:
        return line.rstrip("\r\n").split(separator)


def read(file: File, reading: Reading, *, named: bool) -> None:
    """A table that was merely found in a folder may be anyone's, so rows with no speaker are not the owner's."""
    if not file.head.strip():
        return
    if not (header := find_header(file.head.split("\n"))):
        raise UnknownFormatError(
            f"none of its first {_HEADER_WITHIN} lines is a header with a text column. "
            "Name that column text, message, content or body."
        )
    line, separator, names = header
    columns, reading.given_ids = _columns(names), True
    if line > 1 and not reading.seen:
        reading.skip("rows above the header", line - 1)
    if unused := [name for place, name in enumerate(names) if name.strip() and place not in columns.values()]:
        reading.skip("unknown columns", len(unused))
    stranger = None if named else unnamed_speaker(file.name)
    csv.field_size_limit(max(csv.field_size_limit(), limits.RECORD_BYTES))
    with file.text(reading.start.offset) as stream:
        rows = _records((row for row in text_lines(stream, reading) if row.line > line), separator, reading)
        repeats = _Repeats(reading)
        reading.each(rows, lambda row: _read_row(row, names, columns, separator, reading, stranger, repeats))
    reading.resume = repeats.resume()


class _Repeats:
    """Two equal rows with no id are two messages, such as a "yes" to each of two questions in one minute."""

    def __init__(self, reading: Reading):
        self._reading, state = reading, reading.start.state
        self._counts = Counter[str](state.get("repeats", {}))
        self._time: str | None = state.get("time")
        self._at_that_time = set(self._counts)

    def number(self, item: Item) -> None:
        if (time := item.occurred_at.isoformat() if item.time_exact else "") != self._time:
            self._time, self._at_that_time = time, set()
        self._at_that_time.add(item.id)
        self._counts[item.id] += 1
        if self._counts[item.id] > 1:
            item.id = make_id("message", item.id, self._counts[item.id])

    def resume(self) -> Mark | None:
        """With no times, an appended row may repeat any other. Past a point, reading them again costs less."""
        state = {"time": self._time, "repeats": {id: self._counts[id] for id in self._at_that_time}}
        return None if len(self._at_that_time) > _MOST_CARRIED else self._reading.end._replace(state=state)


def _records(lines: Iterator[Row], separator: str, reading: Reading) -> Iterator[Row]:
    """A cell may span lines. A quote that is never closed costs its own line its meaning, and not the rest."""
    again, taken = deque[Row](), list[Row]()

    def feed() -> Iterator[str]:
        while len(taken) < 100_000 and (row := again.popleft() if again else next(lines, None)):
            taken.append(row)
            yield row.value.replace("\r\n", "\n").replace("\r", "")

    reader = None
    while True:
        reader = reader or csv.reader(feed(), delimiter=separator, skipinitialspace=True, strict=True)
        try:
            cells = next(reader)
        except StopIteration:
            return
        except csv.Error:
            again.extendleft(reversed(taken[1:]))
            reader, cells = None, _lenient(taken[0].value, separator)
            if taken[0].value.count('"') % 2:
                reading.reject(taken[0].line, "a quote opens here and is not closed. Double each quote inside a cell.")
                cells = []
        if cells:
            yield taken[0]._replace(value=cells)
        taken.clear()


def _read_row(
    row: Row,
    names: list[str],
    columns: dict[str, int],
    separator: str,
    reading: Reading,
    stranger: str | None,
    repeats: _Repeats,
) -> None:
    cells, width = row.value, len(names)
    if not any(cell.strip() for cell in cells) or cells == names:
        return reading.skip("empty rows and repeated headers")
    if any(cell.strip() for cell in cells[width:]):
        raise BadInputError(f'it has {len(cells)} cells and the header {width}. Quote a cell that holds "{separator}".')
    event: dict[str, object] = {}
    for field, place in columns.items():
        cell = cells[place].strip() if place < len(cells) else ""
        if cell and (field in ("text", "value") or cell.lower() not in _BLANKS):
            event[field] = [each.strip() for each in cell.split(";") if each.strip()] if field in _LISTS else cell
    if clock := str(event.pop("time", "")):
        day = re.sub(r"[ T]00:00(?::00)?$", "", str(event.get("at", "")))
        event["at"] = f"{day} {clock}" if day and _CLOCK.fullmatch(clock) else day or clock
    customer = None
    if wanted := reading.options.get("space_by"):
        held = (cell.strip() for name, cell in zip(names, cells, strict=False) if _plain(name) == _plain(wanted))
        customer = next(held, None) or None
    if (kind := str(event.get("type", "")).lower()) in EVENT_TYPES:
        event["type"] = kind
    elif "text" in event:
        event["type"] = "message"
    else:
        return reading.skip("rows with no text")
    if event["type"] == "message":
        _name_speaker(event, customer, reading)
        if not event["actor"] and "role" not in columns and "actor" not in columns:
            event["actor"] = stranger
    if str(event.get("id")).isdigit() and "type" not in columns:  # a row number, which the next table has too
        event["id"] = make_id("message", event["id"], event["text"], reading.time(event.get("at")))
    known = EVENT_TYPES[str(event["type"])].model_fields
    item = native.to_item({k: v for k, v in event.items() if k == "type" or k in known}, reading, row.line, customer)
    if item.kind == "message" and "id" not in event:
        repeats.number(item)
    return native.keep(item, reading, customer)


def _name_speaker(event: dict[str, object], customer: str | None, reading: Reading) -> None:
    actor, role = str(event.get("actor", "")), str(event.get("role", ""))
    if actor.lower() in ROLES and not role:  # a speaker column that holds roles
        actor, role = "", actor
    elif role.lower() not in ROLES:  # a role column that holds jobs or names
        actor, role = actor or role, "user"
    event["role"] = ROLES[role.lower()]
    if not actor and event["role"] == "user":
        actor = reading.options.get("speaker") or customer or ""
        if not actor and "conversation" in event:
            actor = unnamed_speaker(str(event["conversation"]))
            reading.warn(UNNAMED)
    event["actor"] = actor or (None if event["role"] == "user" else event["role"])
