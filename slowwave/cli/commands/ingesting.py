from typing import Annotated

import typer

from slowwave.cli.command import At, Contexts, command
from slowwave.memory import Memory
from slowwave.model.report import Report


@command("Take in", example="ingest ~/notes chat.jsonl")
def ingest(
    memory: Memory, paths: Annotated[list[str], typer.Argument(help="Files, folders, or - for stdin.")]
) -> Report:
    """Take in files and folders, without running a cycle."""
    return memory.ingest(paths)


@command("Take in", example='remember "We deploy on Tuesdays."')
def remember(
    memory: Memory,
    text: str,
    actor: Annotated[str | None, typer.Option(help="Who said it. Default: the caller.")] = None,
    context: Contexts = None,
    at: At = None,
) -> Report:
    """Store one message."""
    return memory.remember(text, actor=actor, context=context or (), at=at)
