"""Records a page and its controls, and what has changed in them since they were last seen."""

from collections.abc import Collection
from typing import Any

from slowwave.explorer.changes import note_change, slot
from slowwave.explorer.ledger import CONTROL, PAGE, SAMPLE, VALUES, Body, Ledger
from slowwave.explorer.screen import Screen
from slowwave.explorer.words import cue, holds, spaced

_MOST_VALUES = 40


def record_page(
    ledger: Ledger, screen: Screen, name: str, *, route: str, parent: Body | None = None, **known: Any
) -> Body:
    """`name` stands in for a missing title. `known` sets what the screen cannot tell: type, tab, record, opened_by."""
    record = known.pop("record", bool(parent and parent["record"]))
    # The title of one record's page is that record's name, which is business data.
    title = parent["title"] if parent and (record or known.get("tab")) else screen.title or name
    dialog = (name if record else title) if screen.dialog else None
    identity: Body = {
        "route": route,
        "type": known.pop("type", screen.type),
        "tab": known.pop("tab", None),
        "dialog": dialog,
    }
    outline: Body = {
        "columns": _distinct(column for table in screen.tables for column in table.columns),
        "fields": _distinct(control.label for control in screen.of("field")),
        "tabs": _distinct(control.label for control in screen.of("tab")),
    }
    ref = ledger.ref("page", identity)
    offer: Body = {} if parent else {"new_button": next((button.label for button in screen.makers(title)), "")}
    if (last := ledger.get(PAGE, ref)) and (record or last["parent"] is None):
        # Another record shows other fields, and an emptied list shows no columns: neither is a change.
        outline = {k: _distinct([*last[k], *v]) if record or not v else v for k, v in outline.items()}
        title, parent, known = title if not parent else last["title"], None, {}
    origin = {} if last and not parent else {"parent": parent and parent["ref"], "opened_by": None, "record": record}
    return ledger.put(PAGE, ref, **identity, **outline, **offer, title=title, **(origin | known))


def controls_of(screen: Screen, *, hidden: bool = False) -> dict[tuple[str, str], Body]:
    """By kind and name. A name outlasts a label, so a relabelled field keeps its id.

    With `hidden`, only the fields that are out of sight.
    """
    found: dict[tuple[str, str], Body] = {}
    for control in screen.of("hidden") if hidden else screen.of("field", "filter", "tab", "button"):
        kind = "field" if hidden else control.kind
        key = (kind, control.name or spaced(control.label))
        if key in found:
            found[key]["values"] += control.options
            continue
        found[key] = {
            "control": kind,
            "label": control.label,
            "name": control.name,
            "type": control.type,
            "required": control.required,
            "read_only": kind in ("field", "filter") and not control.enabled,
            "hidden": hidden,
            "help": control.help,
            "values": list(control.options),
        }
    blank = {"name": None, "type": None, "required": False, "read_only": False, "hidden": False, "help": ""}
    for table in [] if hidden else screen.tables:
        for column in filter(None, table.columns):
            is_state = holds(column, cue("labels.state"))
            values = [table.record(row).get(column, "") for row in table.rows] if is_state else []
            found["column", spaced(column)] = {"control": "column", "label": column, **blank, "values": values}
    return found


def record_controls(ledger: Ledger, page: Body, controls: dict[tuple[str, str], Body]) -> None:
    """All that the page was seen to hold. A known control that is not among them has gone."""
    before = {c["ref"]: c for c in ledger.all(CONTROL) if c["page"] == page["ref"] and c["present"]}
    inspected = bool(before)
    for place, (key, seen) in enumerate(controls.items()):
        fields, ref = dict(seen), ledger.ref("control", page["ref"], key)
        values, last = fields.pop("values"), before.pop(ref, None)
        if last and page["record"]:
            fields |= {name: last[name] for name in ("required", "read_only")}  # these follow a record's state
        fields["place"] = last["place"] if last else place
        control = ledger.put(CONTROL, ref, page=page["ref"], present=True, **fields)
        if last and (differences := _differences(last, control)):
            _changed(ledger, page, last, "changed", differences)
        elif inspected and not last and control["required"] and not page["record"]:
            _changed(ledger, page, control, "added", "is new, and required")
        _record_values(ledger, control, values)
    for control in before.values():
        if not page["record"] and control["control"] in {kind for kind, _ in controls} - {"button"} | _fixed(page):
            ledger.put(CONTROL, control["ref"], present=False)
            _changed(ledger, page, control, "removed", "is gone")


def _fixed(page: Body) -> set[str]:
    """A list's buttons and columns come and go with its rows; a form's controls do not."""
    return set() if page["type"] == "list" else {"field", "button", "tab"}


def _differences(old: Body, new: Body) -> str:
    said = {
        "label": f'is now labelled "{new["label"]}"',
        "type": f"is now of type {new['type']}",
        "required": "is now required" if new["required"] else "is no longer required",
        "read_only": "is now read-only" if new["read_only"] else "is no longer read-only",
    }
    return " and ".join(text for name, text in said.items() if old[name] != new[name])


def _changed(ledger: Ledger, page: Body, control: Body, change: str, what: str) -> None:
    # A new required field concerns whatever fills in that form; any other change, only what uses the control.
    used_as = slot(ledger, page["route"], "" if "is now required" in what or change == "added" else control["label"])
    affects = [control["ref"], used_as, slot(ledger, page["route"], control["label"])]
    detail = f'The {control["control"]} "{control["label"]}" of "{page["title"]}" {what}.'
    note_change(ledger, change, affects, detail)


def _record_values(ledger: Ledger, control: Body, values: Collection[str]) -> None:
    if any(values) and not holds(control["label"], cue("labels.secret")):
        earlier = (ledger.get(VALUES, control["ref"]) or {}).get("observed_values", [])
        ledger.put(VALUES, control["ref"], observed_values=_distinct([*earlier, *values])[:_MOST_VALUES])


def record_sample(ledger: Ledger, page: Body, screen: Screen, most: int) -> None:
    if most and (table := screen.table) and table.rows:
        secret = {column for column in table.columns if holds(column, cue("labels.secret"))}
        rows = [{k: v for k, v in table.record(row).items() if k not in secret} for row in table.rows[:most]]
        ledger.put(SAMPLE, page["ref"], rows=rows, rows_shown=table.count)


def _distinct(labels: Any) -> list[str]:
    return list(dict.fromkeys(filter(None, labels)))
