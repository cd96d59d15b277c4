"""`sql`, `arrow` and `polars`."""

import csv
import io
import json
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from decimal import Decimal
from typing import TYPE_CHECKING, Any, TypeVar

from pydantic import ConfigDict

from slowwave.model.errors import BadInputError, NotFoundError, SlowwaveError
from slowwave.model.report import Report, counted, table
from slowwave.session import Session
from slowwave.warehouse.snapshot import Snapshot
from slowwave.warehouse.space import Space

if TYPE_CHECKING:
    import polars as pl
    import pyarrow as pa

T = TypeVar("T")
Patterns = str | Sequence[str] | None

# Also after a semicolon or a tab, where the spreadsheets of some countries begin a new cell.
_FORMULA = re.compile(r"^(?=[\t\r]|\s*[=+@＝＋＠－-])|(?<=[;\t])(?=[=+@＝＋＠－-])")


class Rows(Report):
    model_config = ConfigDict(ser_json_bytes="hex", ser_json_inf_nan="strings")

    columns: list[str]
    rows: list[dict[str, Any]]

    def _cells(self) -> list[list[Any]]:
        rows = self.model_dump(mode="json")["rows"]
        return [
            [json.dumps(c, ensure_ascii=False) if isinstance(c, list | dict) else c for c in r.values()] for r in rows
        ]

    def __str__(self) -> str:
        cells = self._cells()
        if len(cells) == len(self.columns) == 1:
            return str(cells[0][0])
        return f"{table(self.columns, cells)}\n({counted(len(cells), 'row')})"

    def to_csv(self) -> str:
        """Text that a spreadsheet would run as a formula gets a leading apostrophe."""
        out = io.StringIO()
        writer = csv.writer(out, lineterminator="\n")
        writer.writerow(map(_inert, self.columns))
        for row, cells in zip(self.rows, self._cells(), strict=True):
            writer.writerow(
                _inert(c) if isinstance(raw, str) else c for raw, c in zip(row.values(), cells, strict=True)
            )
        return out.getvalue()


def _inert(text: str) -> str:
    return _FORMULA.sub("'", text)


def _plain(value: Any) -> Any:
    return float(value) if isinstance(value, Decimal) else value  # JSON would quote it


def sql(session: Session, query: str, *, all_spaces: bool = False, match: Patterns = None) -> Rows:
    """Runs one read-only DuckDB query over the views, the inbox included.

    With `all_spaces`, or patterns to `match`, it runs in each space, and each row begins with its `space`.
    """
    from slowwave.warehouse.queries import run_query

    names, rows = list[str](), list[tuple[Any, ...]]()
    for space, (found, more) in _in_each(session, all_spaces, match, lambda snapshot: run_query(snapshot, query)):
        if names and names[1:] != found:
            raise BadInputError(f'The query gives other columns in "{space}" than in the spaces before it.')
        names = ["space", *found] if space else found
        rows += [(space, *row) for row in more] if space else more
    columns = _distinct(names)
    return Rows(columns=columns, rows=[dict(zip(columns, map(_plain, row), strict=True)) for row in rows])


def arrow(session: Session, query: str, *, all_spaces: bool = False, match: Patterns = None) -> "pa.Table":
    """As `sql`, but gives an Arrow table with the query's own types."""
    import pyarrow as pa

    from slowwave.warehouse.queries import query_table

    tables = []
    for space, rows in _in_each(session, all_spaces, match, lambda snapshot: query_table(snapshot, query)):
        named = rows.add_column(0, "space", pa.repeat(space, len(rows))) if space else rows
        tables.append(named.rename_columns(_distinct(named.column_names)))
    return pa.concat_tables(tables, promote_options="permissive")


def polars(session: Session, query: str, *, all_spaces: bool = False, match: Patterns = None) -> "pl.DataFrame":
    """As `sql`, but gives a Polars frame."""
    import polars as pl

    return pl.DataFrame(arrow(session, query, all_spaces=all_spaces, match=match))


def _in_each(
    session: Session, all_spaces: bool, match: Patterns, ask: Callable[[Snapshot], T]
) -> Iterator[tuple[str | None, T]]:
    if not (all_spaces or match):
        with session.read() as snapshot:
            yield None, ask(snapshot)
        return
    from slowwave.operations.fleet import matching

    replace(session, as_of=None).require_owner("Querying every space")
    if not (names := matching(session.space.home, match)):
        raise NotFoundError(f"{session.space.home} has no spaces to query.")
    for name in names:
        try:
            with replace(session, space=Space.at(session.space.home, name)).read() as snapshot:
                yield name, ask(snapshot)
        except SlowwaveError as error:
            raise type(error)(f'In space "{name}": {error}') from None


def _distinct(names: list[str]) -> list[str]:
    return [name if name not in names[:place] else f"{name}_{place + 1}" for place, name in enumerate(names)]
