"""The tables, views and macros defined in sql/*.sql, with their descriptions.

Each statement follows a comment that describes it. A table describes a column at the end of its line, and a view with
a line `--   name: text` in that comment. Columns that every item or every table has are described once.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from pathlib import Path

_STATEMENT = re.compile(r"((?:^--.*\n)+)(^CREATE (TABLE|VIEW|MACRO) (\w+)(?s:.*?);)$", re.MULTILINE)
_TABLE_COLUMN = re.compile(r"^ +(\w+) ([A-Z]+(?:\[\])?),? +-- (.+)$", re.MULTILINE)
_VIEW_COLUMN = re.compile(r"^--   (\w+): (.+)$", re.MULTILINE)
_LIKE = re.compile(r"\(LIKE (\w+)\)")
_NOISE = re.compile(r"--.*|'[^']*'")

# Every row of every table carries these.
STAMPS = {
    "principal": ("VARCHAR", "Who wrote the row."),
    "policy_version": ("INTEGER", "The version of the policy then in force; 0 is the built-in one."),
    "commit_no": ("BIGINT", "The commit that stored the row; null while it is only in the inbox."),
    "cycle": ("VARCHAR", "The cycle that stored the row, if one did."),
}


@dataclass(frozen=True)
class Relation:
    name: str
    kind: str  # table, view or macro
    description: str
    sql: str
    types: dict[str, str]  # of a table's columns
    described: dict[str, str]

    def describe(self, column: str) -> str | None:
        return self.described.get(column) or catalog()["events"].described.get(column)


@cache
def catalog() -> dict[str, Relation]:
    relations: dict[str, Relation] = {}
    for path in sorted(Path(__file__).with_name("sql").glob("*.sql")):
        for comment, sql, kind, name in _STATEMENT.findall(path.read_text(encoding="utf-8")):
            types, described = {}, dict(_VIEW_COLUMN.findall(comment))
            if like := _LIKE.search(sql):
                types, described = relations[like[1]].types, relations[like[1]].described
            elif kind == "TABLE":
                columns = {column: (type, text) for column, type, text in _TABLE_COLUMN.findall(sql)} | STAMPS
                types = {column: type for column, (type, _) in columns.items()}
                described = {column: text for column, (_, text) in columns.items()}
            description = " ".join(_VIEW_COLUMN.sub("", comment).replace("--", "").split())
            relations[name] = Relation(name, kind.lower(), description, sql, types, described)
    return relations


def tables() -> list[Relation]:
    return [relation for relation in catalog().values() if relation.kind == "table"]


def named_in(sql: str) -> list[str]:
    """The relations that the SQL may refer to. A column with a relation's name only costs a needless view."""
    words = re.findall(r"(?<![\w.])\w+", _NOISE.sub(" ", sql).lower())
    return [word for word in dict.fromkeys(words) if word in catalog()]


@cache
def _inputs(name: str) -> list[str]:
    relation = catalog()[name]
    if relation.kind == "table":
        return []
    sql = _NOISE.sub(" ", relation.sql)
    used = re.findall(r"\b(?:FROM|JOIN)\s+(\w+)|\b(\w+)\(", sql)
    return [word for word in dict.fromkeys(a or b for a, b in used) if word in catalog() and word != name]


def in_order(names: Iterable[str]) -> list[Relation]:
    """The relations and all that they read (after FROM or JOIN, or as a macro), each after its inputs."""
    ordered: dict[str, Relation] = {}

    def visit(name: str) -> None:
        if name not in ordered:
            for needed in _inputs(name):
                visit(needed)
            ordered[name] = catalog()[name]

    for name in names:
        visit(name)
    return list(ordered.values())
