"""Computes, for each proposed row, the facts that its checks expect on."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import pandas as pd
import pyarrow as pa

from slowwave.expectations.check import Check
from slowwave.warehouse.catalog import catalog
from slowwave.warehouse.changes import Row
from slowwave.warehouse.snapshot import Snapshot


@dataclass
class Facts:
    frame: pd.DataFrame
    details: dict[tuple[str, int], str] = field(default_factory=dict)  # what is wrong, by check and row


def compute_facts(snapshot: Snapshot, table: str, rows: pa.Table, checks: Sequence[Check]) -> Facts:
    facts = Facts(_sql_facts(snapshot, rows, [check for check in checks if isinstance(check.fact, str)]))
    parsed: list[Row] = []
    for check in checks:
        if callable(check.fact):
            parsed = parsed or as_dicts(table, rows)
            places = [place for place, row in enumerate(parsed) if not check.kinds or row["kind"] in check.kinds]
            sound = [True] * len(rows)
            for place, fault in zip(places, check.fact(snapshot, [parsed[place] for place in places]), strict=True):
                if fault is not None:
                    sound[place], facts.details[check.name, place] = False, fault
            facts.frame[check.name] = sound
    return facts


def as_dicts(table: str, rows: pa.Table) -> list[Row]:
    found: list[dict[str, Any]] = rows.to_pylist()
    for name in (name for name, type in catalog()[table].types.items() if type == "JSON"):
        for row in found:
            row[name] = row[name] and json.loads(row[name])
    return found


def _sql_facts(snapshot: Snapshot, rows: pa.Table, checks: Sequence[Check]) -> pd.DataFrame:
    if not checks:
        return pd.DataFrame(index=range(len(rows)))
    snapshot.engine.db.register("proposed", rows.append_column("place", pa.array(range(len(rows)), pa.int64())))
    columns = ", ".join(f'{_expression(check)} AS "{check.name}"' for check in checks)
    frame: pd.DataFrame = snapshot.arrow(f"SELECT {columns} FROM proposed ORDER BY proposed.place").to_pandas()
    return frame


def _expression(check: Check) -> str:
    # Expectations skip nulls. So a condition that is unknown becomes false, and a row of another kind becomes null.
    fact = f"coalesce({check.fact}, false)" if check.arguments == {"value_set": [True]} else f"({check.fact})"
    kinds = ", ".join(f"'{kind}'" for kind in check.kinds)
    return f"CASE WHEN proposed.kind IN ({kinds}) THEN {fact} END" if kinds else fact
