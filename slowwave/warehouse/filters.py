"""Filters on items, and the SQLite conditions that they become. Standard library only.

A filter is `column=test`. The test is a value, None for no value, a collection of values, or one of the classes here.
`body={"field": test}` looks inside the body.
"""

from collections.abc import Collection, Mapping
from datetime import datetime
from typing import Any, NamedTuple

from slowwave.model.item import to_json
from slowwave.model.times import to_micros

ANY_OF = "IN (SELECT value FROM json_each(?))"
# The indexes of these columns leave out the rows with no value, and SQLite uses them only when told as much.
_SPARSE = ("conversation", "target", "replaces")


class Not(NamedTuple):
    test: Any


class Range(NamedTuple):
    """Any bound may be left out."""

    after: Any = None
    since: Any = None  # included
    before: Any = None
    through: Any = None  # included


class Prefix(NamedTuple):
    text: str


Condition = tuple[str, list[object]]


def condition(filters: Mapping[str, Any]) -> Condition:
    """The first filter chooses the index, with `key` if it is `kind`. The others only test the rows that it finds."""
    leading = next(iter(filters), "")
    parts: list[Condition] = []
    for column, test in filters.items():
        if column == "body":
            parts += [_test(f"json_extract(body, '$.{field}')", inner) for field, inner in test.items()]
        elif column == leading or (leading, column) == ("kind", "key"):
            parts.append(_test(column, test))
            if column in _SPARSE and test is not None:
                parts.append((f"{column} IS NOT NULL", []))
        else:
            parts.append(_test(f"+{column}", test))  # the plus keeps SQLite from choosing an index by it
    return _all(parts)


def ordering(order: str | None, filters: Mapping[str, Any]) -> str:
    """`order` names columns, each with a minus to descend. None leaves the order to the index, which is quickest."""
    if order is None:
        return "NULL"
    leading = next(iter(filters), "seq")
    terms = []
    for name in order.split():
        column = name.removeprefix("-")
        term = column if column in (leading, "seq", "key") else f"+{column}"
        terms.append(f"{term} DESC" if name.startswith("-") else term)
    return ", ".join(terms)


def _test(column: str, test: Any) -> Condition:
    if test is None:
        return f"{column} IS NULL", []
    if isinstance(test, Not):
        sql, parameters = _test(column, test.test)
        return f"({sql}) IS NOT TRUE", parameters
    if isinstance(test, Prefix):
        return _test(column, Range(since=test.text, before=f"{test.text}\U0010ffff"))
    if isinstance(test, Range):
        bounds = zip((">", ">=", "<", "<="), test, strict=True)
        return _all([(f"{column} {sign} ?", [_stored(bound)]) for sign, bound in bounds if bound is not None])
    if isinstance(test, Collection) and not isinstance(test, str):
        values = list(test)
        return _test(column, values[0]) if len(values) == 1 else (f"{column} {ANY_OF}", [to_json(values)])
    return f"{column} = ?", [_stored(test)]


def _stored(value: object) -> object:
    return to_micros(value) if isinstance(value, datetime) else value


def _all(parts: list[Condition]) -> Condition:
    return " AND ".join(sql for sql, _ in parts) or "TRUE", [value for _, values in parts for value in values]
