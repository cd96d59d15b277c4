"""A named check on the rows proposed for one table, made of Great Expectations' own expectations."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any, Literal

from slowwave.model.errors import SlowwaveError
from slowwave.warehouse.changes import Row
from slowwave.warehouse.snapshot import Snapshot

# A text, or None, for each row. JSON columns arrive parsed.
Inspect = Callable[[Snapshot, list[Row]], Sequence[str | None]]


class GateError(SlowwaveError):
    """A check could not run, so nothing can be said about the rows and none is stored."""


@dataclass(frozen=True)
class Expectation:
    """One of Great Expectations' column expectations, by the name of its class.

    The column is an SQL expression over a row of `proposed`, which may read any view, or a function of all the rows.
    Expectations skip nulls, so each of the makers below says what a missing value counts as.
    """

    type: str
    column: str | Inspect
    arguments: dict[str, Any] | Callable[[Iterable[Any]], dict[str, Any]] = field(default_factory=dict)
    explain: Callable[[Any], str] | None = None  # words the reason from the value that failed

    def arguments_for(self, values: Iterable[Any]) -> dict[str, Any]:
        return self.arguments(values) if callable(self.arguments) else self.arguments


@dataclass(frozen=True)
class Check:
    name: str
    table: str
    reason: str
    expectations: Sequence[Expectation]
    kinds: tuple[str, ...] = ()  # of `events` or `derived` rows; empty for all
    severity: Literal["block", "warn"] = "block"


def unique(column: str) -> Expectation:
    return Expectation("ExpectColumnValuesToBeUnique", column)


def one_of(column: str, values: Iterable[str]) -> Expectation:
    return Expectation("ExpectColumnValuesToBeInSet", f"coalesce({column}, '')", {"value_set": list(values)})


def none_of(column: str, values: Iterable[str]) -> Expectation:
    return Expectation("ExpectColumnValuesToNotBeInSet", column, {"value_set": list(values)})


def between(column: str, least: float | None = None, most: float | None = None) -> Expectation:
    """A value that is missing, or no number, is out of bounds."""
    number, outside = f"try_cast(({column}) AS DOUBLE)", "'inf'" if least is None else "'-inf'"
    value = f"if({number} IS NULL OR isnan({number}), {outside}::DOUBLE, {number})"
    return Expectation("ExpectColumnValuesToBeBetween", value, {"min_value": least, "max_value": most})


def filled(*columns: str) -> Expectation:
    """None of these texts is missing or empty."""
    return between(f"least({', '.join(f'coalesce(length({column}), 0)' for column in columns)})", least=1)


def not_after(time: str, limit: str) -> Expectation:
    return between(f"epoch_us({limit}) - epoch_us({time})", least=0)


def faultless(inspect: Inspect) -> Expectation:
    """For what takes other items to judge. The function says what is wrong with each row, or None."""
    return Expectation("ExpectColumnValuesToBeNull", inspect, explain=str)


@cache
def all_checks() -> list[Check]:
    """Each package keeps its own in `checks.py`. They are found by that name, so that none can be left off a list."""
    packages = sorted(path.parent.name for path in Path(__file__).parents[1].glob("*/checks.py"))
    return [check for package in packages for check in import_module(f"slowwave.{package}.checks").CHECKS]
