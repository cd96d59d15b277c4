from typing import Annotated

import typer

from slowwave.cli.command import At, Contexts, command, group
from slowwave.memory import Memory
from slowwave.model.report import Report

watch = group("watch", "Upkeep", "Watch for an event, or for its absence.")

Due = Annotated[str | None, typer.Option(metavar="TIME", help='ISO 8601, or words such as "Friday" or "in 3 days".')]


@command("Upkeep", example='promise "Send Bo the quote" --due Friday')
def promise(
    memory: Memory, text: str, due: Due = None, actor: str | None = None, priority: int = 0, context: Contexts = None
) -> Report:
    """State a promise, which stays open until it is resolved."""
    return memory.promise(text, due=due, actor=actor, priority=priority, context=context or ())


@command("Upkeep", example="commitments --overdue")
def commitments(
    memory: Memory,
    overdue: Annotated[bool, typer.Option("--overdue", help="Only those past their deadline.")] = False,
    closed: Annotated[bool, typer.Option("--all", help="Also those that have ended.")] = False,
    at: At = None,
) -> Report:
    """List open promises, stated or found in text."""
    return memory.commitments(overdue=overdue, closed=closed, at=at)


@command("Upkeep", example="resolve --imported --status cancelled")
def resolve(
    memory: Memory,
    ids: Annotated[list[str] | None, typer.Argument(help="Promises, or watches to clear.")] = None,
    status: Annotated[str, typer.Option(help="fulfilled, cancelled or blocked.")] = "fulfilled",
    imported: Annotated[bool, typer.Option("--imported", help="All that were overdue already on arrival.")] = False,
    overdue: Annotated[bool, typer.Option("--overdue", help="All that are overdue.")] = False,
) -> Report:
    """Settle promises, disarm a watch, or acknowledge its firing."""
    return memory.resolve(*ids or (), status=status, imported=imported, overdue=overdue)


@command("Upkeep", example='watch add silence --actor bo --due "in 3 days"', under=watch)
def add(
    memory: Memory,
    kind: Annotated[str, typer.Argument(help="delta fires on a match; silence fires if none comes in time.")],
    type: Annotated[str | None, typer.Option(help="The event's type, such as message or claim.")] = None,
    actor: Annotated[str | None, typer.Option(help="Who said or did it.")] = None,
    subject: Annotated[str | None, typer.Option(help="A claim's subject.")] = None,
    predicate: Annotated[str | None, typer.Option(help="A claim's predicate.")] = None,
    contains: Annotated[str | None, typer.Option(help="Words in its text, in any case.")] = None,
    due: Due = None,
    id: Annotated[str | None, typer.Option(help="A name for the watch.")] = None,
    context: Contexts = None,
) -> Report:
    """Arm a watch. An event must fit every condition."""
    given = {"type": type, "actor": actor, "subject": subject, "predicate": predicate, "contains": contains}
    match = {field: value for field, value in given.items() if value is not None}
    return memory.watch(kind, match, due=due, id=id, context=context or ())


@command("Upkeep", "list", example="watch list --all", under=watch)
def list_watches(
    memory: Memory,
    ended: Annotated[bool, typer.Option("--all", help="Also those that have ended.")] = False,
    at: At = None,
) -> Report:
    """List the watches that are armed, or fired and not yet resolved."""
    return memory.watches(ended=ended, at=at)


@command("Upkeep", example="watch rearm reply-from-bo --due Friday", under=watch)
def rearm(memory: Memory, id: str, due: Due = None) -> Report:
    """Arm a watch again, as a new generation."""
    return memory.rearm(id, due=due)
