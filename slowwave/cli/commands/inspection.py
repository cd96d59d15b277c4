from pathlib import Path
from typing import Annotated

import typer

from slowwave.api.queries import Rows
from slowwave.cli.command import At, Patterns, command
from slowwave.memory import Memory
from slowwave.model.report import Report, counted
from slowwave.warehouse.files import replacing

AllSpaces = Annotated[bool, typer.Option("--all", help="Every space of the home.")]


class _Written(Report):
    file: str
    rows: int

    def __str__(self) -> str:
        return f"Wrote {counted(self.rows, 'row')} to {self.file}"


class _Csv(Rows):
    def __str__(self) -> str:
        return self.to_csv().removesuffix("\n")


@command("Inspect")
def show(memory: Memory, id: str, at: At = None) -> Report:
    """Show one item, and how far it has come."""
    return memory.show(id, at=at)


@command("Inspect")
def status(memory: Memory, all_spaces: AllSpaces = False, match: Patterns = None) -> Report:
    """Show the last cycle and the health of the space."""
    return memory.status_all(match=match) if all_spaces or match else memory.status()


@command("Inspect", example='sql "select period, validity from digests"')
def sql(
    memory: Memory,
    query: str,
    csv: Annotated[bool, typer.Option("--csv", help="Print CSV.")] = False,
    parquet: Annotated[Path | None, typer.Option(metavar="FILE", help="Write the rows to a Parquet file.")] = None,
    all_spaces: AllSpaces = False,
    match: Patterns = None,
) -> Report:
    """Run a read-only DuckDB query."""
    if parquet:
        import pyarrow.parquet as pq

        table = memory.arrow(query, all_spaces=all_spaces, match=match)
        with replacing(parquet.expanduser().absolute()) as draft:
            pq.write_table(table, draft)
        return _Written(file=str(parquet), rows=len(table))
    rows = memory.sql(query, all_spaces=all_spaces, match=match)
    return _Csv(columns=rows.columns, rows=rows.rows) if csv else rows
