"""The bases of everything that `Memory` returns and of everything that it validates."""

import re
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from zoneinfo import ZoneInfo

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from slowwave.model.times import day_in, minute_in

_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


class Record(BaseModel):
    # Built on first use: most commands need a few of these models, and start-up time counts.
    model_config = ConfigDict(defer_build=True)


class Dated(Record):
    """Prints its times in the space's zone. In JSON they stay in UTC."""

    timezone: str = Field("UTC", exclude=True)

    def day(self, time: datetime) -> str:
        return day_in(time, ZoneInfo(self.timezone))

    def minute(self, time: datetime) -> str:
        return minute_in(time, ZoneInfo(self.timezone))


def without_zone(value: object) -> Iterator[Dated]:
    """The records in a report that have yet to be told the space's zone."""
    if isinstance(value, Dated) and "timezone" not in value.model_fields_set:
        yield value
    if isinstance(value, Record):
        for field in vars(value).values():
            for part in field if isinstance(field, list) else [field]:
                if not isinstance(part, Record):
                    break
                if not isinstance(part, Dated) or "timezone" not in part.model_fields_set:
                    yield from without_zone(part)


class Strict(BaseModel):
    """Written by a user, so a misspelt field is an error."""

    model_config = ConfigDict(defer_build=True, extra="forbid", frozen=True)


class Report(Record):
    """What a command returns. `str()` is what a person reads; `model_dump(mode="json")` is its JSON."""

    @property
    def exit_code(self) -> int:
        return 0


class Done(Report):
    """A record was added."""

    id: str
    note: str

    def __str__(self) -> str:
        return self.note


class Basis(Record):
    """What an answer was computed from."""

    commit: int
    last_event: int
    clock: datetime
    policy_version: int
    context: list[str] = []


def explain(error: ValidationError) -> str:
    """One line that names each wrong field."""
    problems = []
    for problem in error.errors(include_url=False):
        name = ".".join(map(str, problem["loc"]))
        message = problem["msg"].removeprefix("Value error, ")
        if problem["type"] == "missing":
            problems.append(f'"{name}" is missing')
        elif problem["type"] == "extra_forbidden":
            problems.append(f'"{name}" is unknown')
        else:
            problems.append(f'"{name}": {message}' if name else message)
    return "; ".join(problems)


def counted(number: int, noun: str, plural: str | None = None) -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def listed(names: Sequence[str], most: int) -> str:
    return ", ".join(names if len(names) <= most else [*names[:most], "…"])


def printable(text: str) -> str:
    """Spells out the characters that would steer a terminal or reorder a line."""
    return _CONTROLS.sub(lambda found: found[0].encode("unicode_escape").decode(), text.replace("\r\n", "\n"))


def one_line(text: str, width: int = 100) -> str:
    line = " ".join(text.split())
    return line if len(line) <= width else line[: width - 1] + "…"


def section(title: str, lines: Sequence[str], most: int | None = None) -> list[str]:
    """A titled list, or nothing when it is empty."""
    shown = [f"  {line}" for line in lines[:most]]
    if len(lines) > len(shown):
        shown.append(f"  … and {len(lines) - len(shown):,} more")
    return ["", title, *shown] if lines else []


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """Aligned columns, allowing for double-width characters."""
    from rich.cells import cell_len

    cells = [list(header), *(["" if cell is None else " ".join(str(cell).split()) for cell in row] for row in rows)]
    widths = [min(60, max(map(cell_len, column))) for column in zip(*cells, strict=True)]
    cells.insert(1, ["─" * width for width in widths])
    return "\n".join(
        "  ".join(cell + " " * (width - cell_len(cell)) for cell, width in zip(row, widths, strict=True)).rstrip()
        for row in cells
    )
