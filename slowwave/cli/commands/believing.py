from typing import Annotated

import typer

from slowwave.cli.command import At, Contexts, command
from slowwave.memory import Memory
from slowwave.model.report import Report


@command("Ask", example="belief ana lives_in")
def belief(
    memory: Memory,
    subject: str,
    predicate: str,
    valid_at: Annotated[str | None, typer.Option(metavar="TIME", help="The time in the world to ask about.")] = None,
    context: Contexts = None,
    at: At = None,
) -> Report:
    """Say what is believed, and why."""
    return memory.belief(subject, predicate, valid_at=valid_at, context=context or (), at=at)
