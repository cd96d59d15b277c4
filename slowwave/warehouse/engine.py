"""DuckDB over one commit's Parquet files."""

import glob
from collections.abc import Callable, Iterable
from datetime import datetime
from typing import TYPE_CHECKING, Any

import duckdb

from slowwave.model.errors import DamagedError
from slowwave.warehouse.catalog import Relation, catalog, in_order, named_in
from slowwave.warehouse.manifest import Manifest
from slowwave.warehouse.space import Space

if TYPE_CHECKING:
    import pyarrow as pa


def quoted(text: object) -> str:
    return "'" + str(text).replace("'", "''") + "'"


def _stored_rows(space: Space, manifest: Manifest, table: Relation) -> str:
    if parts := manifest.tables.get(table.name):
        paths = ", ".join(quoted(glob.escape(str(space.folder / part.path))) for part in parts)
        columns = ", ".join(f'"{name}"::{type} AS "{name}"' for name, type in table.types.items())
        return f"SELECT {columns} FROM read_parquet([{paths}], hive_partitioning = false)"
    return "SELECT " + ", ".join(f'NULL::{type} AS "{name}"' for name, type in table.types.items()) + " WHERE false"


def comments_on(relation: Relation) -> list[str]:
    """For a client's own catalogue. Not on columns: each such comment binds the view again, which takes seconds."""
    return [] if relation.kind == "macro" else [f"COMMENT ON VIEW {relation.name} IS {quoted(relation.description)};"]


def views_script(space: Space, manifest: Manifest) -> str:
    """What a stock DuckDB client runs to see this commit."""
    lines = [
        f"-- Written by slowwave at commit {manifest.commit}. Open it with: duckdb -init views.sql",
        "SET TimeZone = 'UTC';",
        "CREATE OR REPLACE MACRO clock() AS now();",
    ]
    for relation in in_order(catalog()):
        if relation.kind == "table":
            lines.append(f"CREATE OR REPLACE VIEW {relation.name} AS {_stored_rows(space, manifest, relation)};")
        else:
            lines.append(relation.sql.replace("CREATE", "CREATE OR REPLACE", 1))
        lines += comments_on(relation)
    return "\n".join(lines) + "\n"


def open_database(space: Space) -> duckdb.DuckDBPyConnection:
    """An empty one, in memory."""
    settings: dict[str, Any] = {
        "autoinstall_known_extensions": False,
        "python_enable_replacements": False,
        "enable_external_file_cache": False,
        # By default DuckDB keeps hundreds of megabytes that a query has freed.
        "allocator_flush_threshold": "2MB",
        "allocator_bulk_deallocation_flush_threshold": "2MB",
    }
    return duckdb.connect(config={**settings, "temp_directory": str(space.folder / "spill")})


class Engine:
    """Defines each view on first use, because binding one reads its files.

    Opening a database takes longer than most queries, so engines may have one that is `shared`. Each still has views
    of its own.
    """

    def __init__(
        self,
        space: Space,
        manifest: Manifest,
        clock: datetime,
        inbox: Callable[[], "pa.Table | None"],
        shared: duckdb.DuckDBPyConnection | None = None,
    ):
        self._space, self._manifest, self._inbox = space, manifest, inbox
        self._defined: set[str] = set()
        self.db = shared.cursor() if shared else open_database(space)
        self._create = "CREATE TEMP" if shared else "CREATE"
        self.db.execute("SET TimeZone = 'UTC'")
        self.db.execute(f"{self._create} MACRO clock() AS TIMESTAMPTZ {quoted(clock.isoformat())}")

    def define(self, names: Iterable[str]) -> None:
        for relation in in_order(names):
            if relation.name not in self._defined:
                sql = self._table(relation) if relation.kind == "table" else relation.sql
                try:
                    self.db.execute(sql.replace("CREATE", self._create, 1))
                except (duckdb.IOException, duckdb.InvalidInputException) as error:
                    raise DamagedError(f"{error}\nRun: slowwave verify --repair") from None
                self._defined.add(relation.name)

    def run(self, query: str, parameters: Iterable[object] = ()) -> duckdb.DuckDBPyConnection:
        self.define(named_in(query))
        return self.db.execute(query, list(parameters))

    def arrow(self, query: str, parameters: Iterable[object] = ()) -> "pa.Table":
        self.define(named_in(query))
        return self.db.sql(query, params=list(parameters) or None).to_arrow_table()

    def confine(self) -> None:
        """From here on, this connection reads the space's tables and no other file."""
        folder = f"{self._space.tables}/"
        self.db.execute(f"SET allowed_directories = [{quoted(folder)}, {quoted(glob.escape(folder))}]")
        self.db.execute("SET enable_external_access = false")
        self.db.execute("SET lock_configuration = true")

    def _table(self, table: Relation) -> str:
        # Compaction mixes commits in one file, so a past commit is read by its numbers.
        manifest = self._manifest
        bounds = {"events": f"seq <= {manifest.watermark}", "derived": f"seq <= {manifest.last_derived}"}
        bound = bounds.get(table.name, f"commit_no <= {manifest.commit}")
        rows = f"FROM ({_stored_rows(self._space, manifest, table)}) WHERE {bound}"
        if table.name == "events" and (waiting := self._inbox()) is not None:
            self.db.register("inbox_rows", waiting)
            rows += " UNION ALL SELECT * REPLACE (body::JSON AS body) FROM inbox_rows"
        return f"CREATE VIEW {table.name} AS {rows}"
