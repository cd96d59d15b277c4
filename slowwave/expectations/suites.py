"""Tries checks on stored rows, and exports them as Great Expectations suites and Data Docs."""

import json
import tempfile
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from shutil import copytree

from slowwave.expectations.check import Check, GateError, all_checks
from slowwave.expectations.frames import columns_of, frame_of
from slowwave.expectations.validator import another_context, library, made, validate
from slowwave.model.errors import BadInputError
from slowwave.warehouse import parquet
from slowwave.warehouse.inbox import ERASED
from slowwave.warehouse.snapshot import Snapshot


def try_on_stored(snapshot: Snapshot, check: Check) -> tuple[int, dict[str, str]]:
    """How many stored rows the check is about, and why each that fails it does, by id."""
    if any(callable(expectation.column) for expectation in check.expectations) and check in all_checks():
        raise BadInputError(
            f"{check.name} judges a row against the memory as it then was, so it cannot be tried later."
        )
    checked, failed = 0, dict[str, str]()
    for part in snapshot.manifest.tables.get(check.table, []):
        rows = parquet.read_part(snapshot.space, check.table, part)
        if "kind" in rows.column_names:
            kinds = rows["kind"].to_pylist()
            rows = rows.filter([kind in check.kinds if check.kinds else kind != ERASED for kind in kinds])
        if len(rows):
            reasons = validate(check.table, [check], frame_of(snapshot, check.table, rows, [check]))[check.name]
            if reasons is None:
                raise GateError(f"The check {check.name} could not run. Do its values have the type that it expects?")
            checked += len(rows)
            failed |= {rows["id"][place].as_py(): reason for place, reason in reasons.items()}
    return checked, failed


def export(checks: Sequence[Check], folder: Path) -> list[Path]:
    """One suite for each table. They hold no rows, and so no memory."""
    gx, by_table = library(), defaultdict(list)
    for check in checks:
        for name, each in columns_of(check).items():
            column = each.column if isinstance(each.column, str) else f"{each.column.__module__}, in Python"
            notes = f"Check `{check.name}` ({check.severity}): a row fails because {check.reason}."
            meta = {"check": check.name, "severity": check.severity, "kinds": list(check.kinds), "column": column}
            by_table[check.table].append(
                made(each.type, name, {**each.arguments_for(()), "notes": notes, "meta": meta})
            )
    (folder / "suites").mkdir(parents=True, exist_ok=True)
    written = []
    for table, expectations in by_table.items():
        written.append(folder / "suites" / f"{table}.json")
        suite = gx.ExpectationSuite(name=table, expectations=expectations)
        written[-1].write_text(json.dumps(suite.to_json_dict(), indent=2) + "\n", encoding="utf-8")
    with tempfile.TemporaryDirectory() as project, another_context(project) as context:
        for table, expectations in by_table.items():
            context.suites.add(gx.ExpectationSuite(name=table, expectations=[each.copy() for each in expectations]))
        context.build_data_docs()
        copytree(Path(project, "gx/uncommitted/data_docs/local_site"), folder / "data_docs", dirs_exist_ok=True)
    return [*written, folder / "data_docs" / "index.html"]
