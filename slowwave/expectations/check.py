"""A named check on the rows proposed for one table."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any, Literal

from slowwave.warehouse.changes import Row
from slowwave.warehouse.snapshot import Snapshot

# For each row, None if it is sound, else what is wrong with it. JSON columns arrive parsed.
Inspect = Callable[[Snapshot, list[Row]], Sequence[str | None]]


@dataclass(frozen=True)
class Check:
    """`fact` becomes a column of the frame that Great Expectations validates.

    As SQL it is an expression over a row of `proposed`, and may read any view. By default it is expected to be true;
    name another expectation with `expect` and `arguments`. As a function, it is expected to find nothing wrong.
    """

    name: str
    table: str
    reason: str
    fact: str | Inspect
    kinds: tuple[str, ...] = ()  # of `events` or `derived` rows; empty for all
    expect: str = "ExpectColumnValuesToBeInSet"
    arguments: dict[str, Any] = field(default_factory=lambda: {"value_set": [True]})
    severity: Literal["block", "warn"] = "block"


def unique(name: str, table: str, column: str) -> Check:
    return Check(name, table, f"its {column} is repeated", column, expect="ExpectColumnValuesToBeUnique", arguments={})


def one_of(name: str, table: str, column: str, values: Sequence[str], kinds: tuple[str, ...] = ()) -> Check:
    reason = f"its {column} is not one of {', '.join(values)}"
    return Check(name, table, reason, f"coalesce({column}, '')", kinds, arguments={"value_set": list(values)})


def between(name: str, table: str, column: str, least: float, most: float) -> Check:
    reason, bounds = f"its {column} is not between {least} and {most}", {"min_value": least, "max_value": most}
    fact = f"if({column} IS NULL OR isnan({column}::DOUBLE), '-inf'::DOUBLE, {column}::DOUBLE)"
    return Check(name, table, reason, fact, expect="ExpectColumnValuesToBeBetween", arguments=bounds)


@cache
def all_checks() -> list[Check]:
    """Each package keeps its own in `checks.py`. They are found by that name, so that none can be left off a list."""
    packages = sorted(path.parent.name for path in Path(__file__).parents[1].glob("*/checks.py"))
    return [check for package in packages for check in import_module(f"slowwave.{package}.checks").CHECKS]
