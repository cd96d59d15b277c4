"""Stated cases and the contracts of capabilities. Both are data: steps that a person could follow, and checks."""

import re
from collections.abc import Mapping
from typing import Any, Literal, Self

from jsonschema import Draft202012Validator, SchemaError
from pydantic import Field, field_validator, model_validator

from slowwave.explorer.words import cue, holds
from slowwave.model.errors import BadInputError
from slowwave.model.item import to_json
from slowwave.model.report import Strict

ACTIONS = ("open", "tab", "click", "row", "fill", "choose", "press", "read", "collect", "expect")
KEYWORDS = {"type", "properties", "required", "additionalProperties", "items", "enum", "const", "pattern", "title"}
KEYWORDS |= {"minLength", "maxLength", "minimum", "maximum", "minItems", "maxItems"}
KEYWORDS |= {"description", "default", "examples", "$schema"}
PLACEHOLDER = re.compile(r"\{([^\W\d]\w*)\}")


class Expectation(Strict):
    """Everything that it names must hold."""

    text: str | None = Field(None, description="Text that the page shows.")
    no_text: str | None = Field(None, description="Text that it does not show.")
    page_type: Literal["list", "form", "detail", "dialog", "report", "dashboard", "page"] | None = None
    column: str | None = Field(None, description="A column of its table.")
    field: str | None = Field(None, description="A field that it has; `value`, `required` and `enabled` say more.")
    button: str | None = Field(None, description="A button that it has; `enabled` says more.")
    value: str | None = None
    required: bool | None = None
    enabled: bool | None = None
    min_rows: int | None = Field(None, ge=0, description="Of the rows collected last, else of those on show.")
    max_rows: int | None = Field(None, ge=0)
    every: dict[str, str] = Field({}, description="Cells, by column, that every row has.")
    some: dict[str, str] = Field({}, description="Cells, by column, that one row has.")

    @model_validator(mode="after")
    def _says_something(self) -> Self:
        if not self.model_dump(exclude_defaults=True):
            raise ValueError("a check must expect something")
        if (self.value, self.required) != (None, None) and not self.field:
            raise ValueError('"value" and "required" need a "field"')
        if self.enabled is not None and not (self.field or self.button):
            raise ValueError('"enabled" needs a "field" or a "button"')
        return self


class Step(Strict):
    open: list[str] | None = Field(None, min_length=1, description="A menu path.")
    tab: str | None = None
    click: str | None = Field(None, description="A button, a link, or an entry of a menu that is on show.")
    row: str | None = Field(None, description="Opens the first row that has a cell with this text.")
    fill: str | None = Field(None, description="Types `value` into a field or a filter.")
    choose: str | None = Field(None, description="Picks `value` from a field's options or suggestions.")
    press: str | None = Field(None, description="A key, such as Enter.")
    read: str | None = Field(None, description="Puts a field's value in the output.")
    collect: str | None = Field(None, description="Puts the table's rows, from all its pages, in the output.")
    expect: Expectation | None = None
    value: str | None = None
    nth: int | None = Field(None, description="Which control, if several have the label: 1 is the first, -1 the last.")
    next: str | None = Field(None, description="The label of the button for the next page. Default: Next.")
    max_pages: int = Field(50, ge=1)
    write: str | None = Field(None, description="The one request that this step may send, once it is approved.")

    @model_validator(mode="after")
    def _one_action(self) -> Self:
        if sum(getattr(self, action) is not None for action in ACTIONS) != 1:
            raise ValueError(f"a step has exactly one of: {', '.join(ACTIONS)}")
        if (self.value is None) == (self.action in ("fill", "choose")):
            raise ValueError('"fill" and "choose" take a "value", and other steps do not')
        if self.write is not None and (self.action not in ("click", "press") or len(self.write.strip("*?[] /")) < 6):
            raise ValueError('"write" belongs on a click or a key press, and names one request, such as "POST /orders"')
        if self.fill and holds(self.fill, cue("labels.password")):
            raise ValueError("steps are stored, so they may not type a password")
        return self

    @property
    def action(self) -> str:
        return next(action for action in ACTIONS if getattr(self, action) is not None)

    def __str__(self) -> str:
        given = getattr(self, self.action)
        if self.open:
            given = " > ".join(self.open)
        elif self.expect:
            given = to_json(self.expect.model_dump(exclude_defaults=True))
        return f"{self.action} {given}" + (f' = "{self.value}"' if self.value is not None else "")


class Procedure(Strict):
    name: str = Field(min_length=1)
    preconditions: list[Step] = Field([], description="Steps that set the scene; if one fails, nothing is concluded.")
    steps: list[Step] = []
    check: list[Expectation] = Field(min_length=1, description="The expected result.")
    lookup: list[Step] = Field([], description="Steps that pass only if the write has happened.")

    @model_validator(mode="after")
    def _sound(self) -> Self:
        if (
            any(step.write for step in [*self.preconditions, *self.lookup])
            or sum(bool(s.write) for s in self.steps) > 1
        ):
            raise ValueError('only one of "steps" may write, and no precondition or look-up')
        if not (start := [*self.preconditions, *self.steps]) or not start[0].open:
            raise ValueError('the first step must "open" a menu entry')
        if self.lookup and not (self.lookup[0].open and self.lookup[-1].expect):
            raise ValueError('a look-up starts with "open" and ends with "expect"')
        return self

    @property
    def write(self) -> Step | None:
        return next((step for step in self.steps if step.write), None)


class Case(Procedure):
    """Its name is the proposition that it verifies, and nothing more is verified."""

    verifies: list[str] = Field([], description="Ids of links or concepts that the proposition bears out.")


class Cases(Strict):
    cases: list[Case] = Field(min_length=1)

    @field_validator("cases")
    @classmethod
    def _distinct(cls, cases: list[Case]) -> list[Case]:
        if len({case.name for case in cases}) < len(cases):
            raise ValueError("two cases have the same name")
        return cases


class Reach(Strict):
    roles: list[str] = Field([], description="The roles that may run it; empty for all.")
    company: str | None = None


class Contract(Procedure):
    name: str = Field(pattern=r"^\w[\w-]{0,63}$")
    purpose: str = Field(min_length=1)
    input_schema: dict[str, Any] = {"type": "object", "properties": {}}
    output_schema: dict[str, Any] = {"type": "object"}
    scope: Reach = Field(default_factory=Reach)
    dependencies: list[list[str]] = Field([], description="Menu paths that it relies on, besides those that it opens.")
    side_effects: list[str] = Field([], description="What it changes, in words. Required if a step writes.")

    @field_validator("input_schema", "output_schema")
    @classmethod
    def _supported(cls, schema: dict[str, Any]) -> dict[str, Any]:
        try:
            Draft202012Validator.check_schema(schema)
        except SchemaError as error:
            raise ValueError(f"it is not a JSON Schema: {error.message}") from None
        if unknown := _unsupported(schema):
            raise ValueError(f'the keyword "{unknown[0]}" is not supported. These are: {", ".join(sorted(KEYWORDS))}')
        return schema

    @model_validator(mode="after")
    def _complete(self) -> Self:
        if bool(self.write) != bool(self.side_effects):
            raise ValueError('"side_effects" must be stated if a step writes, and only then')
        names = self.input_schema.get("properties", {})
        used = to_json(self.model_dump(include={"preconditions", "steps", "check", "lookup"}))
        if unknown := set(PLACEHOLDER.findall(used)) - {*names, "id"}:
            raise ValueError(f"{{{min(unknown)}}} is not in the input schema")
        if secret := next((name for name in names if holds(name, cue("labels.password"))), None):
            raise ValueError(f'inputs are stored with approvals, so "{secret}" may not be one')
        return self

    def inputs(self, given: Mapping[str, Any]) -> dict[str, Any]:
        """Checked, with defaults added and a command line's text turned into the declared types."""
        declared = self.input_schema.get("properties", {})
        values = {name: rule["default"] for name, rule in declared.items() if "default" in rule}
        for name, value in given.items():
            if name not in declared:
                raise BadInputError(f'"{self.name}" has no input "{name}". It takes: {", ".join(declared) or "none"}.')
            values[name] = _typed(value, declared[name].get("type"))
        if fault := fault_in(values, self.input_schema):
            raise BadInputError(f'The input of "{self.name}" does not fit: {fault}')
        return values

    def filled(self, inputs: Mapping[str, Any]) -> Procedure:
        """Inputs go in once, as text, and never into the name of a request."""
        declared = self.input_schema.get("properties", {})

        def value_of(found: re.Match[str]) -> str:
            value = inputs.get(found[1], "") if found[1] in declared else found[0]
            return str(value).lower() if isinstance(value, bool) else str(value)

        def fill(value: Any) -> Any:
            if isinstance(value, dict):
                return {name: inner if name == "write" else fill(inner) for name, inner in value.items()}
            if isinstance(value, list):
                return list(map(fill, value))
            return PLACEHOLDER.sub(value_of, value) if isinstance(value, str) else value

        return Procedure.model_validate(fill(self.model_dump(include=set(Procedure.model_fields))))


def fault_in(value: object, schema: dict[str, Any]) -> str | None:
    error = next(Draft202012Validator(schema).iter_errors(value), None)
    return error and f"{'.'.join(map(str, error.path))} {error.message}".strip()[:300]


def subschemas(schema: Any) -> list[dict[str, Any]]:
    if not isinstance(schema, dict):
        return []
    inner = [*schema.get("properties", {}).values(), schema.get("items"), schema.get("additionalProperties")]
    return [schema, *(found for part in inner for found in subschemas(part))]


def _unsupported(schema: dict[str, Any]) -> list[str]:
    return [keyword for part in subschemas(schema) for keyword in part if keyword not in KEYWORDS]


def _typed(value: Any, type: object) -> Any:
    if not isinstance(value, str):
        return value
    if type == "boolean":
        return {"true": True, "false": False}.get(value.lower(), value)
    if type in ("integer", "number") and re.fullmatch(r"-?\d+(\.\d+)?", value):
        return float(value) if "." in value else int(value)
    return value
