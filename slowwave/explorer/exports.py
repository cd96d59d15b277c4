"""A checked capability as a plain Playwright script, and as an Agent Skill that holds the script."""

import json
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from slowwave.explorer.capabilities import standing_of, stored
from slowwave.explorer.changes import shown
from slowwave.explorer.contracts import Contract, Expectation, Step
from slowwave.explorer.ledger import APP, Ledger
from slowwave.explorer.lookalikes import ICONS
from slowwave.explorer.menus import node_by_path
from slowwave.model.errors import BadInputError, NotAllowedError
from slowwave.skills.export import folder_name

_STEPS = {
    "open": 'Open "{}" in the menu.',
    "tab": 'Go to the tab "{}".',
    "click": 'Click "{}".',
    "row": 'Open the first row that has "{}" in a cell.',
    "fill": 'Set "{}" to "{}".',
    "choose": 'In "{}", choose "{}".',
    "press": "Press the key {}.",
    "read": 'Report the value of "{}".',
    "collect": 'Report the rows of the table, from all of its pages, as "{}".',
}
_CHECKS = {
    "text": "The page shows the text {}.",
    "no_text": "The page does not show the text {}.",
    "page_type": "The page is of the type {}.",
    "column": "The table has a column {}.",
    "field": "There is a field {}.",
    "button": "There is a button {}.",
    "value": "Its value is {}.",
    "required": "It is required: {}.",
    "enabled": "It is enabled: {}.",
    "min_rows": "The number of rows is at least {}.",
    "max_rows": "The number of rows is at most {}.",
    "every": "Every row has the cells {}.",
    "some": "Some row has the cells {}.",
}


def script_of(ledger: Ledger, name: str) -> str:
    return _rendered("script.py.jinja", _facts(ledger, name))


def skill_of(ledger: Ledger, name: str) -> dict[str, str]:
    """The text of each file, by its path."""
    facts, folder = _facts(ledger, name), folder_name(name)
    return {
        f"{folder}/SKILL.md": _rendered("SKILL.md.jinja", facts | {"folder": folder}),
        f"{folder}/scripts/run.py": _rendered("script.py.jinja", facts),
    }


def _facts(ledger: Ledger, name: str) -> dict[str, Any]:
    known = stored(ledger, name)
    standing, contract = standing_of(ledger, known["ref"]), Contract.model_validate(known["contract"])
    if standing["status"] not in ("candidate", "reusable") or not standing["cases"]:
        state = "has not passed a case" if standing["status"] == "candidate" else f"is marked {standing['status']}"
        raise NotAllowedError(f'"{name}" {state}. Check it first: slowwave capability run {name}')
    [site] = ledger.all(APP)
    steps = [*contract.preconditions, *contract.steps]
    return {
        "contract": contract,
        "standing": standing,
        "app": ledger.scope.app,
        "url": site["url"],
        "steps": list(map(_in_words, steps)),
        "calls": [*(_call(ledger, step) for step in steps), *map(_expectation, contract.check)],
        "checks": list(map(_expected_in_words, contract.check)),
        "inputs": contract.input_schema.get("properties", {}),
        "required": contract.input_schema.get("required", []),
    }


def _in_words(step: Step) -> str:
    if step.expect:
        return f"Go on only if this holds. {_expected_in_words(step.expect)}"
    given = shown(step.open) if step.open else getattr(step, step.action)
    said = _STEPS[step.action].format(given, step.value)
    if step.nth:
        said += f" Of several, take number {abs(step.nth)}{' from the end' if step.nth < 0 else ''}."
    return f"{said} **This changes data.**" if step.write else said


def _expected_in_words(expected: Expectation) -> str:
    stated = expected.model_dump(exclude_defaults=True)
    return " ".join(_CHECKS[name].format(json.dumps(value, ensure_ascii=False)) for name, value in stated.items())


def _call(ledger: Ledger, step: Step) -> str:
    """Every text goes in as a literal, so none can become code."""
    if step.expect:
        return _expectation(step.expect)
    if step.open:
        node = node_by_path(ledger, step.open)
        path = node["path"] if node else step.open
        if any((above := node_by_path(ledger, path[:n])) and above.get("sample") for n in range(1, len(path) + 1)):
            raise BadInputError(f'"{shown(path)}" opens any one record. Have a "row" or a "click" step say which.')
        if node and node["href"] and not set(path).isdisjoint(ICONS):  # the script has no text to find it by
            return f"app.visit({node['href']!r})"
        return f"app.open({path!r})"
    options = step.model_dump(include={"value", "nth", "next", "max_pages"}, exclude_defaults=True)
    arguments = [repr(getattr(step, step.action)), *(f"{name}={value!r}" for name, value in options.items())]
    return f"app.{step.action}({', '.join(arguments)})"


def _expectation(expected: Expectation) -> str:
    if expected.page_type:
        raise BadInputError('A script cannot tell a "page_type". Check a column, a field or a text instead.')
    options = expected.model_dump(exclude_defaults=True)
    return f"app.expect({', '.join(f'{name}={value!r}' for name, value in options.items())})"


def _rendered(template: str, facts: dict[str, Any]) -> str:
    environment = Environment(
        loader=FileSystemLoader(Path(__file__).with_name("templates")),
        undefined=StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters |= {
        "literal": repr,
        "line": lambda text: " ".join(str(text).split()),
        "quoted": lambda text: json.dumps(text, ensure_ascii=False),
    }
    return environment.get_template(template).render(facts)
