"""Runs checks as a Great Expectations suite."""

import os
import threading
import warnings
from collections.abc import Sequence
from functools import cache
from typing import Any

import pandas as pd

from slowwave.expectations.check import Check, Expectation
from slowwave.expectations.frames import columns_of

os.environ.setdefault("GX_ANALYTICS_ENABLED", "false")
with warnings.catch_warnings():
    warnings.simplefilter("ignore")
    import great_expectations as gx
    from great_expectations.data_context.types.base import ProgressBarsConfig

# The context holds the batch being validated, and is global to the process.
_ONE_AT_A_TIME = threading.Lock()


def validate(table: str, checks: Sequence[Check], frame: pd.DataFrame) -> dict[str, dict[int, str] | None]:
    """For each check, the rows that fail it with the reason for each, or None if it could not run."""
    columns = {name: expectation for check in checks for name, expectation in columns_of(check).items()}
    failing = _failing_rows(table, columns, frame)
    return {check.name: _reasons(check, failing, frame) for check in checks}


def _failing_rows(table: str, columns: dict[str, Expectation], frame: pd.DataFrame) -> dict[str, list[int] | None]:
    with _ONE_AT_A_TIME:
        batch = _batch_definition().get_batch({"dataframe": frame})
        expectations = [
            getattr(gx.expectations, each.type)(column=name, **each.arguments_for(frame[name]))
            for name, each in columns.items()
        ]
        suite = gx.ExpectationSuite(name=table, expectations=expectations)
        # Listing the rows doubles the cost, and nearly every suite passes.
        if batch.validate(suite, result_format="BOOLEAN_ONLY").success:
            return {name: [] for name in columns}
        results = batch.validate(suite, result_format="COMPLETE").results
    return {
        result.expectation_config.kwargs["column"]: [] if result.success else result.result.get("unexpected_index_list")
        for result in results
    }


def _reasons(check: Check, failing: dict[str, list[int] | None], frame: pd.DataFrame) -> dict[int, str] | None:
    reasons = {}
    for name, expectation in columns_of(check).items():
        if (places := failing.get(name)) is None:
            return None
        for place in places:
            reasons[place] = expectation.explain(frame[name][place]) if expectation.explain else check.reason
    return dict(sorted(reasons.items()))


@cache
def _batch_definition() -> Any:
    context = gx.get_context(mode="ephemeral")
    context.variables.progress_bars = ProgressBarsConfig(globally=False)
    asset = context.data_sources.add_pandas("slowwave").add_dataframe_asset("changes")
    return asset.add_batch_definition_whole_dataframe("proposed")
