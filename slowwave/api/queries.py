"""`sql`."""

import csv
import io
import json
import re
from decimal import Decimal
from typing import Any

from pydantic import ConfigDict

from slowwave.model.report import Report, counted, table
from slowwave.session import Session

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


def sql(session: Session, query: str) -> Rows:
    """Runs one read-only DuckDB query over the views, the inbox included."""
    from slowwave.warehouse.queries import run_query

    with session.read() as snapshot:
        names, rows = run_query(snapshot, query)
    columns = [name if name not in names[:place] else f"{name}_{place + 1}" for place, name in enumerate(names)]
    return Rows(columns=columns, rows=[dict(zip(columns, map(_plain, row), strict=True)) for row in rows])
