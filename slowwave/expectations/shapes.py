"""The shape of a body, such as `lesson roots:integer weight:absent`, and the shapes that each kind allows."""

from collections.abc import Iterable
from functools import cache
from types import NoneType, UnionType
from typing import Any, Literal, Union, get_args, get_origin, get_type_hints

from slowwave.expectations.check import Expectation
from slowwave.model.kinds import bodies
from slowwave.warehouse.changes import Row
from slowwave.warehouse.snapshot import Snapshot

_ABSENT = "absent"
_JSON_TYPES: dict[Any, str] = {
    str: "text",
    int: "integer",
    float: "number",
    bool: "boolean",
    list: "list",
    dict: "object",
    NoneType: "null",
}


def fits_its_kind() -> Expectation:
    return Expectation("ExpectColumnValuesToMatchRegex", _shapes, _allowed, _misfit)


def _allowed(shapes: Iterable[str | None]) -> dict[str, str]:
    """For the kinds at hand only, since the time to read the pattern counts in every commit."""
    kinds = sorted({shape.partition(" ")[0] for shape in set(shapes) if isinstance(shape, str)})
    allowed = (
        " ".join([kind, *(f"{name}:(?:{'|'.join(types)})" for name, types in _fields(kind).items())]) for kind in kinds
    )
    return {"regex": f"^(?:{'|'.join(allowed)})$"}


def _shapes(snapshot: Snapshot, rows: list[Row]) -> list[str | None]:
    return [_shape(row["kind"], row["body"] or {}) if row["kind"] in bodies() else None for row in rows]


def _shape(kind: str, body: dict[str, Any]) -> str:
    found = (f"{name}:{_JSON_TYPES[type(body[name])] if name in body else _ABSENT}" for name in _fields(kind))
    return " ".join([kind, *found])


def _misfit(shape: str) -> str:
    kind, *found = shape.split()
    return "; ".join(
        f'the field "{name}" is missing' if type == _ABSENT else f'the field "{name}" cannot be of type {type}'
        for name, _, type in (field.partition(":") for field in found)
        if type not in _fields(kind)[name]
    )


@cache
def _fields(kind: str) -> dict[str, list[str]]:
    """The JSON types that each field may have."""
    body = bodies()[kind]
    return {
        name: [*_types(annotation), _ABSENT] if hasattr(body, name) else _types(annotation)
        for name, annotation in get_type_hints(body).items()
        if name != "KIND"
    }


def _types(annotation: Any) -> list[str]:
    origin = get_origin(annotation) or annotation
    if origin in (Union, UnionType):
        return [name for each in get_args(annotation) for name in _types(each)]
    if origin is Literal:
        return [_JSON_TYPES[type(value)] for value in get_args(annotation)]
    if origin is Any:
        return list(_JSON_TYPES.values())
    return ["number", "integer"] if origin is float else [_JSON_TYPES.get(origin, "object")]
