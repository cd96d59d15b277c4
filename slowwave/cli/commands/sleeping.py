from typing import Annotated

import typer

from slowwave.cli.command import At, command
from slowwave.memory import Memory
from slowwave.model.report import Report


@command("Sleep", example="sleep ~/notes --direct")
def sleep(
    memory: Memory,
    paths: Annotated[list[str] | None, typer.Argument(help="Files and folders to take in first.")] = None,
    at: At = None,
    direct: Annotated[bool, typer.Option("--direct", help="Run the same stages without Prefect's server.")] = False,
    quick: Annotated[bool, typer.Option("--quick", help="Serve only tasks, watches and commitments.")] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Show what would happen, and store nothing.")] = False,
) -> Report:
    """Take in what is new, and run the nine stages."""
    return memory.sleep(*paths or (), at=at, direct=direct, quick=quick, dry_run=dry_run)
