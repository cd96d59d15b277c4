"""Rows as Arrow tables and Parquet files, typed by the catalog."""

import os
import shutil
from collections.abc import Sequence
from functools import cache
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from slowwave.model.item import to_json
from slowwave.warehouse import keyed
from slowwave.warehouse.catalog import catalog
from slowwave.warehouse.files import replacing, sha256
from slowwave.warehouse.manifest import Part
from slowwave.warehouse.space import Space

_TYPES = {
    "VARCHAR": pa.string(),
    "JSON": pa.string(),
    "BOOLEAN": pa.bool_(),
    "INTEGER": pa.int32(),
    "BIGINT": pa.int64(),
    "DOUBLE": pa.float64(),
    "TIMESTAMPTZ": pa.timestamp("us", "UTC"),
}


@cache
def schema(table: str) -> pa.Schema:
    types = catalog()[table].types.items()
    return pa.schema(
        (name, pa.list_(_TYPES[type[:-2]]) if type.endswith("[]") else _TYPES[type]) for name, type in types
    )


def from_dicts(table: str, rows: Sequence[dict[str, Any]]) -> pa.Table:
    types = catalog()[table].types
    if unknown := {name for row in rows for name in row} - types.keys():
        raise ValueError(f"{table} has no column {sorted(unknown)}")
    columns = {name: [row.get(name) for row in rows] for name in types}
    for name in (name for name, type in types.items() if type == "JSON"):
        columns[name] = [None if value is None else to_json(value) for value in columns[name]]
    return pa.table(columns, schema=schema(table))


def from_keyed(rows: Sequence[Sequence[Any]]) -> pa.Table:
    """Rows of a keyed store, as rows of `events` or `derived`."""
    stored = dict(zip(keyed.COLUMNS, zip(*rows, strict=True), strict=False))
    columns = []
    for column in schema("events"):
        values: Sequence[Any] = stored.get(column.name, [None] * len(rows))
        if pa.types.is_list(column.type):
            values = list(map(keyed.unpack, values))
        elif pa.types.is_boolean(column.type):
            values = list(map(bool, values))
        columns.append(pa.array(values, column.type))
    return pa.table(columns, schema=schema("events"))


def to_keyed(rows: pa.Table) -> list[tuple[Any, ...]]:
    columns = []
    for name in keyed.COLUMNS:
        column = rows[name]
        values = (column.cast(pa.int64()) if pa.types.is_timestamp(column.type) else column).to_pylist()
        columns.append(
            [to_json(value) if value else None for value in values] if pa.types.is_list(column.type) else values
        )
    return list(zip(*columns, strict=True))


def filled(rows: pa.Table, **stamps: object) -> pa.Table:
    """The rows with each stamp in place of its column's nulls."""
    for name, value in stamps.items():
        if value is not None:
            rows = rows.set_column(rows.schema.get_field_index(name), name, rows[name].fill_null(value))
    return rows


def write_part(space: Space, table: str, commit: int, rows: Sequence[pa.Table]) -> Part:
    # The random suffix keeps a name from ever standing for two contents, even after a crash.
    path = space.tables / table / f"{commit:010}-{os.urandom(4).hex()}.parquet"
    with replacing(path) as draft:
        pq.write_table(pa.concat_tables(rows), draft, compression="zstd", row_group_size=50_000)
    part = Part(path.relative_to(space.folder).as_posix(), sum(map(len, rows)), sha256(path))
    if table != "events":
        shutil.copyfile(path, space.folder / part.spare)
    return part


def read_part(space: Space, table: str, part: Part) -> pa.Table:
    with pq.ParquetFile(space.folder / part.path) as file:
        # Each thread would keep the memory that it had used.
        return file.read(use_threads=False).cast(schema(table))
