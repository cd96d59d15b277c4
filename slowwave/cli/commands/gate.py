from pathlib import Path
from typing import Annotated

import typer

from slowwave.cli.command import command
from slowwave.memory import Memory
from slowwave.model.report import Report


@command("Inspect", example="checks --try no_phone_numbers")
def checks(
    memory: Memory,
    name: Annotated[str | None, typer.Option("--try", metavar="CHECK", help="Try it on the stored rows.")] = None,
    folder: Annotated[Path | None, typer.Option("--export", help="Write suites and Data Docs to this folder.")] = None,
) -> Report:
    """List the checks at the gate, yours included."""
    if name and folder:
        raise typer.BadParameter("it cannot go with --export", param_hint="--try")
    if name:
        return memory.try_check(name)
    return memory.export_checks(folder) if folder else memory.checks()
