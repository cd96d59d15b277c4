from typing import Annotated

import typer

from slowwave.api.queries import Rows
from slowwave.cli.command import At, command
from slowwave.memory import Memory
from slowwave.model.report import Report


class _Csv(Rows):
    def __str__(self) -> str:
        return self.to_csv().removesuffix("\n")


@command("Inspect")
def show(memory: Memory, id: str, at: At = None) -> Report:
    """Show one item, and how far it has come."""
    return memory.show(id, at=at)


@command("Inspect")
def status(memory: Memory) -> Report:
    """Show the last cycle and the health of the space."""
    return memory.status()


@command("Inspect", example='sql "select period, validity from digests"')
def sql(memory: Memory, query: str, csv: Annotated[bool, typer.Option("--csv", help="Print CSV.")] = False) -> Report:
    """Run a read-only DuckDB query."""
    rows = memory.sql(query)
    return _Csv(columns=rows.columns, rows=rows.rows) if csv else rows
