"""When a label stops matching, finds the control that took its place. It only proposes; a passing case decides."""

from copy import deepcopy
from difflib import SequenceMatcher
from typing import Any

from slowwave.explorer.ledger import Body
from slowwave.explorer.reports import Repair
from slowwave.explorer.routes import route_of
from slowwave.explorer.screen import Control
from slowwave.model.item import fingerprint
from slowwave.text.names import name_key

_LOCATORS = ("tab", "click", "fill", "choose", "read", "field", "button")
_ALIKE = 0.7


def mark(text: str) -> str:
    """Labels of links may be business data, so only their hashes are kept."""
    return fingerprint(name_key(text))[:12]


def traits(control: Control, controls: list[Control]) -> Body:
    """What may outlast a control's label: its name, where it leads, and the controls on either side."""
    labels = ["", *(other.label for other in controls if other.kind == control.kind), ""]
    place = labels.index(control.label)
    return {
        "kind": control.kind,
        "name": control.name,
        "leads": control.href and mark(route_of(control.href, record=True)),
        "between": [mark(labels[place - 1]), mark(labels[place + 1])],
        "others": sorted({mark(other.label) for other in controls}),
    }


def propose(label: str, before: Body | None, controls: list[Control]) -> Repair | None:
    """`before` has the traits from the last run that passed. A control that was there already replaces nothing."""
    if not before:
        return None
    new = [c for c in controls if c.kind == before["kind"] and mark(c.label) not in before["others"]]
    now = [(control, traits(control, controls)) for control in new]
    signs = {
        f'the form still calls it "{before["name"]}"': [c for c in new if c.name and c.name == before["name"]],
        "it leads to the same address": [c for c, seen in now if seen["leads"] and seen["leads"] == before["leads"]],
        "it is new, and stands in the same place": [c for c, seen in now if seen["between"] == before["between"]],
        "its label is much the same": [
            c for c in new if SequenceMatcher(None, name_key(label), name_key(c.label)).ratio() >= _ALIKE
        ],
    }
    best = next((found for found in signs.values() if found), [])
    if len({control.label for control in best}) != 1:
        return None
    return Repair(old=label, new=best[0].label, evidence=[sign for sign, found in signs.items() if best[0] in found])


def repaired(stored: dict[str, Any], repair: Repair) -> dict[str, Any]:
    contract = deepcopy(stored)
    parts = [part for name in ("preconditions", "steps", "check", "lookup") for part in contract.get(name, [])]
    if any(part.get("read") == repair.old for part in parts):  # the output is named after the field
        schema = contract.get("output_schema", {})
        if repair.old in schema.get("properties", {}):
            schema["properties"][repair.new] = schema["properties"].pop(repair.old)
        if "required" in schema:
            schema["required"] = [repair.new if name == repair.old else name for name in schema["required"]]
    for part in [*parts, *(part["expect"] for part in parts if "expect" in part)]:
        part.update({key: repair.new for key in _LOCATORS if part.get(key) == repair.old})
    return contract
