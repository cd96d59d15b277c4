"""A user's checks: SQL conditions and Great Expectations suites from the settings, and those of installed packages."""

import json
from collections import Counter
from functools import cache
from importlib.metadata import entry_points
from pathlib import Path
from typing import Any

from slowwave.expectations.check import Check, Expectation, all_checks, none_of
from slowwave.model.errors import BadInputError
from slowwave.model.kinds import kinds
from slowwave.model.settings.checks import OwnCheck
from slowwave.model.settings.file import load_settings
from slowwave.warehouse.catalog import catalog
from slowwave.warehouse.space import Space

ENTRY_POINT = "slowwave.checks"


def checks_of(space: Space) -> list[Check]:
    """slowwave's own, then the user's."""
    own = [_declared(each, space.home) for each in load_settings(space.home, space.name).checks]
    checks = [*all_checks(), *_installed(), *own]
    if repeated := [name for name, count in Counter(check.name for check in checks).items() if count > 1]:
        raise BadInputError(f'Two checks are named "{repeated[0]}". Rename yours.')
    return checks


@cache
def _installed() -> list[Check]:
    checks = []
    for point in entry_points(group=ENTRY_POINT):
        try:
            loaded = list(point.load())
        except Exception as error:
            raise BadInputError(f"The checks in {point.value} could not be loaded: {error!r}") from None
        if not all(isinstance(check, Check) and check.table in catalog() for check in loaded):
            raise BadInputError(f"{point.value} must be a list of Check, each on one of slowwave's tables.")
        checks += loaded
    return checks


def _declared(own: OwnCheck, home: Path) -> Check:
    if unknown := set(own.kinds) - kinds().keys():
        raise BadInputError(f'The check "{own.name}" names the kind "{min(unknown)}", which does not exist.')
    if own.suite:
        expectations = _suite(home / Path(own.suite).expanduser())
        reason = f"it fails the suite {Path(own.suite).name}"
    else:
        # As in a CHECK constraint, null passes. The line break ends a trailing comment.
        expectations = [none_of(f"coalesce(({own.expect}\n)::BOOLEAN, true)::VARCHAR", ["false"])]
        reason = f"it fails the condition of {own.name}"  # the condition may itself name what is private
    return Check(own.name, own.table, own.reason or reason, expectations, tuple(own.kinds), own.severity)


def _suite(path: Path) -> list[Expectation]:
    try:
        listed = json.loads(path.read_bytes())["expectations"]
        expectations = [_expectation(each["type"], dict(each["kwargs"]), path) for each in listed]
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise BadInputError(f"{path} is not a Great Expectations suite in JSON ({error!r}).") from None
    if not expectations:
        raise BadInputError(f"{path} has no expectations.")
    return expectations


def _expectation(type: str, arguments: dict[str, Any], path: Path) -> Expectation:
    """Its column may be any SQL expression over the row."""
    by_row = type.startswith(("expect_column_values_", "expect_column_value_"))
    if not by_row or arguments.keys() & {"row_condition", "condition_parser"} or arguments.get("mostly", 1) != 1:
        raise BadInputError(
            f"{path}: {type} must judge each row by itself, since the gate quarantines rows. "
            "Use an expect_column_values_… with no mostly or row_condition."
        )
    return Expectation(type.title().replace("_", ""), arguments.pop("column"), arguments)
