"""Writes the reference parts of the docs from the code: `python docs/generate.py`. A test checks for drift."""

import json
import re
import tempfile
from collections import Counter
from collections.abc import Iterator
from functools import cache
from itertools import chain
from pathlib import Path
from typing import NamedTuple, get_args

from pydantic import BaseModel

from slowwave.model.policy import Policy
from slowwave.model.settings import Settings
from slowwave.warehouse.catalog import catalog
from slowwave.warehouse.snapshot import Snapshot
from slowwave.warehouse.space import Space

_BLOCK = re.compile(r"(<!-- generated: (\w+) -->\n).*?(<!-- end -->)", re.DOTALL)
_SHARED_FROM = 4  # relations that have a column, for it to be described once
_ALIKE_FROM = 5  # columns that two relations have in common, for the second to refer to the first


def _table(header: list[str], rows: list[list[str]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "".join("| " + " | ".join(cell.replace("|", "\\|") for cell in line) + " |\n" for line in lines)


class Column(NamedTuple):
    name: str
    type: str
    meaning: str


@cache
def _columns() -> dict[str, list[Column]]:
    """Those of each view and then of each table, which is the order of the page."""
    names = [name for kind in ("view", "table") for name in sorted(catalog()) if catalog()[name].kind == kind]
    with tempfile.TemporaryDirectory() as home, Snapshot(Space.at(home, "docs")) as snapshot:
        return {
            name: [
                Column(row["column_name"], row["column_type"], catalog()[name].describe(row["column_name"]) or "")
                for row in snapshot.sql(f"DESCRIBE {name}")
            ]
            for name in names
        }


def _shared() -> list[Column]:
    """The columns of `events`, and those that several relations have. A name has only one meaning here."""
    shared = {column.name: column for column in _columns()["events"]}
    for column, count in Counter(chain(*_columns().values())).most_common():
        if count >= _SHARED_FROM:
            shared.setdefault(column.name, column)
    return list(shared.values())


def _relations(kind: str) -> str:
    shared, events = _shared(), _columns()["events"]
    parts, earlier = [], dict[str, list[Column]]()
    for name, columns in _columns().items():
        own, notes = [column for column in columns if column not in shared], []
        for other, theirs in earlier.items():
            if len(alike := [column for column in own if column in theirs]) >= _ALIKE_FROM:
                own = [column for column in own if column not in alike]
                notes.append(f"As in [`{other}`](#{other}): {_names(alike)}.")
        if name != "events" and set(events) <= set(columns):
            notes.append("It has every column of [`events`](#events).")
        elif common := [column for column in columns if column in shared]:
            notes.append(f"Shared: {_names(common)}.")
        earlier[name] = own
        if catalog()[name].kind == kind:
            blocks = [f"### `{name}`", catalog()[name].description, _described(own), " ".join(notes)]
            parts += [f"{block.strip()}\n\n" for block in blocks if block]
    return "".join(parts)


def _names(columns: list[Column]) -> str:
    return ", ".join(f"`{column.name}`" for column in columns)


def _described(columns: list[Column]) -> str:
    rows = []
    for name, type, meaning in columns:
        type = type.replace("TIMESTAMP WITH TIME ZONE", "TIMESTAMPTZ")
        rows.append([f"`{name}`" if type == "VARCHAR" else f"`{name}` {type}", meaning])
    if len(rows) == 1:
        return ": ".join(rows[0])
    return _table(["Column", "Meaning"], rows) if rows else ""


def _fields(model: type[BaseModel], prefix: str = "") -> Iterator[list[str]]:
    for name, field in model.model_fields.items():
        types = (field.annotation, *get_args(field.annotation))
        if inner := next((t for t in types if isinstance(t, type) and issubclass(t, BaseModel)), None):
            yield from _fields(inner, f"{prefix}{name}." + "NAME." * (str in types))
        else:
            default = None if field.is_required() else field.get_default(call_default_factory=True)
            shown = "" if default is None else f"`{json.dumps(default, default=str)}`"
            yield [f"`{prefix}{name}`", "required" if field.is_required() else shown, field.description or ""]


BLOCKS = {
    "shared": lambda: _described(_shared()),
    "views": lambda: _relations("view"),
    "tables": lambda: _relations("table"),
    "settings": lambda: _table(["Setting", "Default", "Meaning"], list(_fields(Settings))),
    "policy": lambda: _table(["Name", "Default", "Meaning"], list(_fields(Policy))),
}


def regenerated(page: str) -> str:
    return _BLOCK.sub(lambda found: found[1] + BLOCKS[found[2]]() + found[3], page)


if __name__ == "__main__":
    for path in Path(__file__).parent.glob("*.md"):
        path.write_text(regenerated(path.read_text(encoding="utf-8")), encoding="utf-8")
