"""Makes a capability's contract fit to give to others."""

from copy import deepcopy
from typing import Any

from slowwave.explorer.contracts import PLACEHOLDER, subschemas

_PARTS = ("preconditions", "steps", "check", "lookup")


def shareable(stored: dict[str, Any]) -> tuple[dict[str, Any], list[str]]:
    """The contract without its scope, examples, defaults and typed values; and the fixed texts that remain."""
    contract = deepcopy({name: part for name, part in stored.items() if name != "scope"})
    schema = contract.setdefault("input_schema", {"type": "object"})
    inputs = schema.setdefault("properties", {})
    required = [*schema.get("required", []), *(name for name, rule in inputs.items() if "default" in rule)]
    for part in [*subschemas(schema), *subschemas(contract.get("output_schema"))]:
        part.pop("default", None)
        part.pop("examples", None)

    steps = [step for part in _PARTS for step in contract.get(part, [])]
    checks = [*contract["check"], *(step["expect"] for step in steps if "expect" in step)]
    places = [
        (holder, key) for holder in steps + checks for key in ("value", "row", "text", "no_text") if key in holder
    ]
    places += [(check[key], column) for check in checks for key in ("every", "some") for column in check.get(key, ())]
    typed = {step[key]: step for step in steps if step not in checks for key in ("value", "row") if step.get(key)}
    for text in sorted((text for text in typed if not PLACEHOLDER.search(text)), key=len, reverse=True):
        name = next(name for n in range(1, len(inputs) + 2) if (name := f"value_{n}") not in inputs)
        label = typed[text].get("fill") or typed[text].get("choose") or "The row to open"
        inputs[name] = {"type": "string", "description": label}
        required.append(name)
        for holder, key in places:
            if holder[key] == text or len(text) > 3:  # a shorter one may be part of any word
                holder[key] = holder[key].replace(text, f"{{{name}}}")
    schema["required"] = list(dict.fromkeys(required))
    fixed = [holder[key] for holder, key in places if holder[key] and not PLACEHOLDER.fullmatch(holder[key])]
    return contract, list(dict.fromkeys(fixed))
