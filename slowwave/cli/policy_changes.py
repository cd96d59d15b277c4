"""The --set option."""

import json
from typing import Annotated

import typer

PolicyChanges = Annotated[
    list[str] | None, typer.Option("--set", metavar="NAME=VALUE", help="A policy value. Repeatable.")
]


def parse_changes(given: list[str] | None) -> dict[str, object]:
    """A value is JSON if it can be, and text otherwise."""
    changes = {}
    for text in given or ():
        name, equals, value = text.partition("=")
        if not equals:
            raise typer.BadParameter(f"write {name}=VALUE", param_hint="--set")
        try:
            changes[name.strip()] = json.loads(value)
        except ValueError:
            changes[name.strip()] = value.strip()
    return changes
