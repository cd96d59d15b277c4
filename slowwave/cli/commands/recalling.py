from typing import Annotated

import typer

from slowwave.cli.command import At, command
from slowwave.memory import Memory
from slowwave.model.report import Report


@command("Ask", example='recall "why did the deploy fail?"')
def recall(
    memory: Memory,
    query: str,
    limit: Annotated[int, typer.Option(min=1, help="The most items.")] = 10,
    kind: Annotated[list[str] | None, typer.Option(help="Only this kind. Repeatable.")] = None,
    at: At = None,
) -> Report:
    """Search the memory."""
    return memory.recall(query, limit=limit, kinds=kind or (), at=at)


@command("Ask")
def wake(memory: Memory, at: At = None) -> Report:
    """Brief the agent before it starts."""
    return memory.wake(at=at)
