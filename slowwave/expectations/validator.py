"""Runs checks as a Great Expectations suite."""

import os
import sys
import threading
import warnings
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from importlib import import_module
from importlib.util import LazyLoader, find_spec, module_from_spec
from typing import Any

import pandas as pd

from slowwave.expectations.check import Check, Expectation, GateError
from slowwave.expectations.frames import columns_of

# The context holds the batch being validated, and is global to the process.
_ONE_AT_A_TIME = threading.Lock()
_OF_A_WHOLE_COLUMN = "ExpectColumnValuesToBeUnique"

Asked = dict[str, tuple[str, dict[str, Any]]]  # for each column, an expectation's type and its arguments


def validate(table: str, checks: Sequence[Check], frame: pd.DataFrame) -> dict[str, dict[int, str] | None]:
    """For each check, the rows that fail it with the reason for each, or None if it could not run."""
    columns = {name: expectation for check in checks for name, expectation in columns_of(check).items()}
    failing = _failing_rows(table, columns, frame)
    return {check.name: _reasons(check, failing, frame) for check in checks}


def load_gate() -> None:
    """Takes seconds the first time, so a caller that has to wait for something else does it then."""
    with _ONE_AT_A_TIME:
        _batch_definition()


def _failing_rows(table: str, columns: dict[str, Expectation], frame: pd.DataFrame) -> dict[str, list[int] | None]:
    asked = {name: (each.type, each.arguments_for(frame[name])) for name, each in columns.items()}
    # Listing the rows doubles the cost, and nearly every suite passes.
    if _run(table, *_stacked(asked, frame), "BOOLEAN_ONLY").success:
        return {name: [] for name in columns}
    return {
        result.expectation_config.kwargs["column"]: [] if result.success else result.result.get("unexpected_index_list")
        for result in _run(table, asked, frame, "COMPLETE").results
    }


def _stacked(asked: Asked, frame: pd.DataFrame) -> tuple[Asked, pd.DataFrame]:
    """Columns of which the same is expected, value by value, become one. An expectation costs far more than a row."""
    alike = defaultdict(list)
    for name, (type, arguments) in asked.items():
        alike[name if type == _OF_A_WHOLE_COLUMN else repr((type, arguments))].append(name)
    stacks = {names[0]: pd.concat([frame[name] for name in names], ignore_index=True) for names in alike.values()}
    return {name: asked[name] for name in stacks}, pd.DataFrame(stacks)


def _run(table: str, asked: Asked, frame: pd.DataFrame, result_format: str) -> Any:
    with _ONE_AT_A_TIME:
        batch, gx = _batch_definition().get_batch({"dataframe": frame}), library()
        expectations = [made(type, name, given) for name, (type, given) in asked.items()]
        return batch.validate(gx.ExpectationSuite(name=table, expectations=expectations), result_format=result_format)


def made(type: str, column: str, arguments: dict[str, Any]) -> Any:
    try:
        return getattr(library().expectations, type)(column=column, **arguments)
    except (AttributeError, ValueError) as error:
        raise GateError(f"The check {column} is no valid expectation: {' '.join(str(error).split())}") from None


@contextmanager
def another_context(folder: str) -> Iterator[Any]:
    """A project on disk. It displaces the gate's own context, which is then made anew."""
    with _ONE_AT_A_TIME:
        try:
            yield library().get_context(mode="file", project_root_dir=folder)
        finally:
            _batch_definition.cache_clear()


def _reasons(check: Check, failing: dict[str, list[int] | None], frame: pd.DataFrame) -> dict[int, str] | None:
    reasons = {}
    for name, expectation in columns_of(check).items():
        if (places := failing.get(name)) is None:
            return None
        for place in places:
            reasons[place] = expectation.explain(frame[name][place]) if expectation.explain else check.reason
    return dict(sorted(reasons.items()))


@cache
def library() -> Any:
    os.environ.setdefault("GX_ANALYTICS_ENABLED", "false")
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        _load_when_used("scipy", "stats")
        return import_module("great_expectations")


def _load_when_used(package: str, name: str) -> None:
    """A quarter of Great Expectations' start goes to statistics that only a few of its expectations use."""
    if (spec := find_spec(f"{package}.{name}")) and spec.loader and spec.name not in sys.modules:
        spec.loader = LazyLoader(spec.loader)
        sys.modules[spec.name] = module = module_from_spec(spec)
        spec.loader.exec_module(module)
        setattr(sys.modules[package], name, module)


@cache
def _batch_definition() -> Any:
    gx = library()
    from great_expectations.data_context.types.base import ProgressBarsConfig

    context = gx.get_context(mode="ephemeral")
    context.variables.progress_bars = ProgressBarsConfig(globally=False)
    asset = context.data_sources.add_pandas("slowwave").add_dataframe_asset("changes")
    return asset.add_batch_definition_whole_dataframe("proposed")
