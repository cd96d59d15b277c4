"""Runs checks as a Great Expectations suite."""

import os
import threading
import warnings
from collections.abc import Sequence
from functools import cache
from typing import Any

import pandas as pd

from slowwave.expectations.check import Check

os.environ.setdefault("GX_ANALYTICS_ENABLED", "false")
with warnings.catch_warnings():
    warnings.simplefilter("ignore")
    import great_expectations as gx
    from great_expectations.data_context.types.base import ProgressBarsConfig

# The context holds the batch being validated, and is global to the process.
_ONE_AT_A_TIME = threading.Lock()


def validate(table: str, checks: Sequence[Check], facts: pd.DataFrame) -> dict[str, list[int] | None]:
    """For each check, the rows that fail it, or None if it could not run. `facts` has a column for each."""
    with _ONE_AT_A_TIME:
        definition = _batch_definition()
        suite = gx.ExpectationSuite(name=table, expectations=[_expectation(check) for check in checks])
        batch = definition.get_batch({"dataframe": facts})
        # Listing the rows doubles the cost, and nearly every suite passes.
        if batch.validate(suite, result_format="BOOLEAN_ONLY").success:
            return {check.name: [] for check in checks}
        results = batch.validate(suite, result_format="COMPLETE").results
    return {
        result.expectation_config.kwargs["column"]: [] if result.success else result.result.get("unexpected_index_list")
        for result in results
    }


def _expectation(check: Check) -> Any:
    return getattr(gx.expectations, check.expect)(column=check.name, **check.arguments)


@cache
def _batch_definition() -> Any:
    context = gx.get_context(mode="ephemeral")
    context.variables.progress_bars = ProgressBarsConfig(globally=False)
    asset = context.data_sources.add_pandas("slowwave").add_dataframe_asset("changes")
    return asset.add_batch_definition_whole_dataframe("proposed")
