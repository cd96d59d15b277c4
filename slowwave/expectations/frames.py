"""The frame that Great Expectations validates: a row for each proposed row, and a column for each expectation."""

import json
from collections.abc import Sequence
from typing import Any

import duckdb
import pandas as pd
import pyarrow as pa

from slowwave.expectations.check import Check, Expectation, GateError
from slowwave.model.times import from_micros
from slowwave.warehouse.catalog import catalog
from slowwave.warehouse.changes import Row
from slowwave.warehouse.snapshot import Snapshot


def columns_of(check: Check) -> dict[str, Expectation]:
    """By the name of each one's column in the frame."""
    first, *others = check.expectations
    return {check.name: first} | {f"{check.name}_{number}": each for number, each in enumerate(others, 2)}


def frame_of(snapshot: Snapshot, table: str, rows: pa.Table, checks: Sequence[Check]) -> pd.DataFrame:
    """A row of a kind that a check is not about has a null in its columns, which expectations skip."""
    try:
        frame = _queried(snapshot, rows, checks)
    except duckdb.Error:
        _name_the_broken(snapshot, rows, checks)
        raise
    parsed: list[Row] = []
    for check in checks:
        for name, expectation in columns_of(check).items():
            if callable(expectation.column):
                parsed = parsed or as_dicts(table, rows)
                places = [place for place, row in enumerate(parsed) if not check.kinds or row["kind"] in check.kinds]
                values = expectation.column(snapshot, [parsed[place] for place in places])
                frame[name] = pd.Series(list(values), index=places, dtype=object)
    return frame


def as_dicts(table: str, rows: pa.Table) -> list[Row]:
    types = catalog()[table].types
    names = rows.column_names
    columns = [_values(rows[name], types[name]) for name in names]
    return [dict(zip(names, row, strict=True)) for row in zip(*columns, strict=True)]


def _values(column: pa.ChunkedArray, type: str) -> list[Any]:
    if type == "TIMESTAMPTZ":  # Arrow is slow to make a time with a zone
        return [None if micros is None else from_micros(micros) for micros in column.cast(pa.int64()).to_pylist()]
    values: list[Any] = column.to_pylist()
    return [value and json.loads(value) for value in values] if type == "JSON" else values


def _name_the_broken(snapshot: Snapshot, rows: pa.Table, checks: Sequence[Check]) -> None:
    for check in checks:
        try:
            _queried(snapshot, rows, [check])
        except duckdb.Error as error:
            cause = str(error).splitlines()[0]
            raise GateError(f"The check {check.name} could not run, and no row passes until it does. {cause}") from None


def _queried(snapshot: Snapshot, rows: pa.Table, checks: Sequence[Check]) -> pd.DataFrame:
    columns = [
        f'{_of_kinds(expectation.column, check.kinds)} AS "{name}"'
        for check in checks
        for name, expectation in columns_of(check).items()
        if isinstance(expectation.column, str)
    ]
    if not columns:
        return pd.DataFrame(index=range(len(rows)))
    snapshot.engine.db.register("proposed", rows.append_column("place", pa.array(range(len(rows)), pa.int64())))
    frame: pd.DataFrame = snapshot.arrow(
        f"SELECT {', '.join(columns)} FROM proposed ORDER BY proposed.place"
    ).to_pandas()
    return frame


def _of_kinds(column: str, kinds: Sequence[str]) -> str:
    listed = ", ".join(f"'{kind}'" for kind in kinds)
    return f"CASE WHEN proposed.kind IN ({listed}) THEN ({column}) END" if kinds else f"({column})"
