"""Writes the reference parts of the docs from the code: `python docs/generate.py`. A test checks for drift."""

import json
import re
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import get_args

from pydantic import BaseModel

from slowwave.expectations.check import all_checks
from slowwave.model.policy import Policy
from slowwave.model.settings import Settings
from slowwave.warehouse.catalog import catalog
from slowwave.warehouse.snapshot import Snapshot
from slowwave.warehouse.space import Space

_BLOCK = re.compile(r"(<!-- generated: (\w+) -->\n).*?(<!-- end -->)", re.DOTALL)


def _table(header: list[str], rows: list[list[str]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "".join("| " + " | ".join(cell.replace("|", "\\|") for cell in line) + " |\n" for line in lines)


def _relations(kind: str) -> str:
    parts, events = [], catalog()["events"]
    with tempfile.TemporaryDirectory() as home, Snapshot(Space.at(home, "docs")) as snapshot:
        for name, relation in sorted(catalog().items()):
            if relation.kind == kind:
                columns = [(row["column_name"], row["column_type"]) for row in snapshot.sql(f"DESCRIBE {name}")]
                shared = [c for c, _ in columns if name != "events" and relation.describe(c) == events.describe(c)]
                rows = [[f"`{c}`", _short(type), relation.describe(c) or ""] for c, type in columns if c not in shared]
                also = f"As in `events`: {', '.join(f'`{c}`' for c in shared)}.\n\n" if shared else ""
                table = _table(["Column", "Type", "Meaning"], rows) + "\n" if rows else ""
                parts.append(f"### `{name}`\n\n{relation.description}\n\n{table}{also}")
    return "".join(parts)


def _short(type: str) -> str:
    return type.replace("TIMESTAMP WITH TIME ZONE", "TIMESTAMPTZ")


def _fields(model: type[BaseModel], prefix: str = "") -> Iterator[list[str]]:
    for name, field in model.model_fields.items():
        types = (field.annotation, *get_args(field.annotation))
        if inner := next((t for t in types if isinstance(t, type) and issubclass(t, BaseModel)), None):
            yield from _fields(inner, f"{prefix}{name}." + "NAME." * (str in types))
        else:
            default = None if field.is_required() else field.get_default(call_default_factory=True)
            shown = "" if default is None else f"`{json.dumps(default, default=str)}`"
            yield [f"`{prefix}{name}`", "required" if field.is_required() else shown, field.description or ""]


def _checks() -> str:
    rows = [[f"`{check.name}`", f"`{check.table}`", check.severity, check.reason] for check in all_checks()]
    return _table(["Check", "Table", "Severity", "A row fails because"], rows)


BLOCKS = {
    "views": lambda: _relations("view"),
    "tables": lambda: _relations("table"),
    "settings": lambda: _table(["Setting", "Default", "Meaning"], list(_fields(Settings))),
    "policy": lambda: _table(["Name", "Default", "Meaning"], list(_fields(Policy))),
    "checks": _checks,
}


def regenerated(page: str) -> str:
    return _BLOCK.sub(lambda found: found[1] + BLOCKS[found[2]]() + found[3], page)


if __name__ == "__main__":
    for path in Path(__file__).parent.glob("*.md"):
        path.write_text(regenerated(path.read_text(encoding="utf-8")), encoding="utf-8")
