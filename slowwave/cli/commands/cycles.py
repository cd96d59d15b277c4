from typing import Annotated, Any

import typer

from slowwave.cli.command import At, Dask, Direct, Patterns, command
from slowwave.cli.commands.intake import with_read_options
from slowwave.memory import Memory
from slowwave.model.report import Report


@command("Sleep", example="sleep ~/.claude/projects ~/notes")
@with_read_options
def sleep(
    memory: Memory,
    paths: Annotated[list[str] | None, typer.Argument(help="Files and folders; later cycles read them too.")] = None,
    at: At = None,
    direct: Direct = False,
    quick: Annotated[bool, typer.Option("--quick", help="Serve only tasks, watches and commitments.")] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Show what would happen, and store nothing.")] = False,
    every_space: Annotated[bool, typer.Option("--all", help="Every space of the home.")] = False,
    if_needed: Annotated[bool, typer.Option("--if-needed", help="Skip spaces with nothing new or due.")] = False,
    match: Patterns = None,
    workers: Annotated[int | None, typer.Option(min=1, help="Sleep on this many spaces at once, in processes.")] = None,
    dask: Dask = None,
    **options: Any,
) -> Report:
    """Take in what is new, and run the nine stages."""
    if not (every_space or match or dask or options.get("space_by")):
        if if_needed or workers:
            raise typer.BadParameter("they go with --all or --match", param_hint="--if-needed and --workers")
        return memory.sleep(*paths or (), at=at, direct=direct, quick=quick, dry_run=dry_run, **options)
    if dry_run:
        raise typer.BadParameter(
            "it runs on one space, so not with --all, --match, --dask or --space-by", param_hint="--dry-run"
        )
    return memory.sleep_all(
        *paths or (),
        at=at,
        direct=direct,
        quick=quick,
        dask=dask,
        if_needed=if_needed,
        match=match,
        workers=workers,
        **options,
    )
