from typing import Annotated

import typer

from slowwave.cli.command import command
from slowwave.memory import Memory
from slowwave.model.report import Report


@command("Agents", example="projects merge billing-old billing")
def projects(
    memory: Memory,
    words: Annotated[
        list[str] | None, typer.Argument(metavar="[list | merge SOURCE TARGET | split NAME_OR_FOLDER]")
    ] = None,
) -> Report:
    """List the projects, make two of them one, or part a name or a folder from its project."""
    match words or ["list"]:
        case ["list"]:
            return memory.projects()
        case ["merge", source, target]:
            return memory.merge_projects(source, target)
        case ["split", name]:
            return memory.split_project(name)
    raise typer.BadParameter("Give nothing, merge SOURCE TARGET, or split NAME.")
