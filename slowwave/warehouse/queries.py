"""Runs a user's SQL, once it is proven to only read."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import duckdb
import sqlglot
from sqlglot import exp

from slowwave.model.errors import BadInputError
from slowwave.warehouse.catalog import catalog, named_in
from slowwave.warehouse.engine import comments_on
from slowwave.warehouse.snapshot import Snapshot

if TYPE_CHECKING:
    import pyarrow as pa

# docs/sql.md states these.
SECONDS, MEGABYTES, ROWS, RESULT_CHARACTERS = 60, 2000, 1_000_000, 250_000_000
_READS = (exp.Query, exp.Describe, exp.Summarize, exp.Show, exp.Values, exp.Pivot)
_WRITES = (exp.DML, exp.DDL, exp.Into, exp.Command, exp.Drop, exp.Alter, exp.Set, exp.Pragma)


def run_query(snapshot: Snapshot, query: str) -> tuple[list[str], list[tuple[Any, ...]]]:
    """The column names and the rows."""
    with _guarded(snapshot, query) as db:
        result = db.execute(query)
        return [column[0] for column in result.description], _rows(result)


def query_table(snapshot: Snapshot, query: str) -> "pa.Table":
    """Any number of rows, since this is how a whole table is taken out."""
    import pyarrow as pa

    with _guarded(snapshot, query) as db:
        reader, batches, size = db.sql(query).to_arrow_reader(10_000), [], 0
        for batch in reader:
            batches.append(batch)
            if (size := size + batch.nbytes) > MEGABYTES * 1_000_000:
                raise _past(f"{MEGABYTES:,} MB in a result")
        return pa.Table.from_batches(batches, reader.schema)


@contextmanager
def _guarded(snapshot: Snapshot, query: str) -> Iterator[duckdb.DuckDBPyConnection]:
    """DuckDB is confined to the space's tables, in case the proof misses something."""
    statement = _only_reads(query)
    engine = snapshot.engine
    lists_views = isinstance(statement, exp.Show) or "information_schema" in query.lower() or "duckdb_" in query.lower()
    engine.define(catalog() if lists_views else [*named_in(query), *_tables_of(statement)])
    if lists_views:
        engine.db.execute("\n".join(line for relation in catalog().values() for line in comments_on(relation)))
    engine.db.execute(f"SET memory_limit = '{MEGABYTES}MB'; SET max_temp_directory_size = '{MEGABYTES}MB'")
    engine.confine()
    deadline, timer = time.monotonic() + SECONDS, threading.Timer(SECONDS, engine.db.interrupt)
    timer.start()
    try:
        yield engine.db
    except duckdb.OutOfMemoryException:
        raise _past(f"{MEGABYTES:,} MB of memory") from None
    except duckdb.PermissionException:
        raise BadInputError("A query may read this space's views only, not other files.") from None
    except duckdb.CatalogException as error:
        raise BadInputError(f"{str(error).splitlines()[0]} List the views with: slowwave sql 'show tables'") from None
    except (duckdb.Error, OSError) as error:
        if time.monotonic() >= deadline:
            raise _past(f"{SECONDS} seconds") from None
        raise BadInputError(str(error)) from None
    finally:
        timer.cancel()


def _rows(result: duckdb.DuckDBPyConnection) -> list[tuple[Any, ...]]:
    rows, characters = list[tuple[Any, ...]](), 0
    while batch := result.fetchmany(100):
        rows += batch
        characters += len(str(batch))
        if len(rows) > ROWS:
            raise _past(f"{ROWS:,} rows")
        if characters > RESULT_CHARACTERS:
            raise _past(f"{RESULT_CHARACTERS:,} characters in a result")
    return rows


def _past(limit: str) -> BadInputError:
    return BadInputError(f"The query was stopped at the limit of {limit}. Narrow it with WHERE, GROUP BY or LIMIT.")


def _tables_of(statement: exp.Expr) -> list[str]:
    return [name for table in statement.find_all(exp.Table) if (name := table.name.lower()) in catalog()]


def _only_reads(query: str) -> exp.Expr:
    try:
        parsed = sqlglot.parse(query, dialect="duckdb")
    except sqlglot.errors.ParseError as error:
        found = error.errors[0] if error.errors else {}
        where = f' near "{found["highlight"]}" (line {found["line"]}, column {found["col"]})' if found else ""
        raise BadInputError(f"The query has a syntax error{where}.") from None
    except sqlglot.errors.SqlglotError:
        raise BadInputError("The query has a syntax error, perhaps an unclosed quote.") from None
    statements = [statement for statement in parsed if statement and not isinstance(statement, exp.Semicolon)]
    if len(statements) != 1:
        raise BadInputError(f"Give one query, not {len(statements)}.")
    if not isinstance(statements[0], _READS) or statements[0].find(*_WRITES):
        raise BadInputError("Only queries that read are allowed: SELECT, DESCRIBE, SUMMARIZE or SHOW.")
    return statements[0]
