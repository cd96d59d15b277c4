from typing import Annotated

import typer

from slowwave.cli.command import command
from slowwave.memory import Memory
from slowwave.model.report import Report

Ids = Annotated[list[str] | None, typer.Argument()]
Conversation = Annotated[str | None, typer.Option(help="Everything in this conversation.")]


@command("Upkeep", example="archive --conversation standup-2025")
def archive(memory: Memory, ids: Ids = None, conversation: Conversation = None) -> Report:
    """Take items out of ordinary recall, deleting nothing."""
    return memory.archive(*ids or (), conversation=conversation)


@command("Upkeep", example="unarchive m-12")
def unarchive(memory: Memory, ids: Ids = None, conversation: Conversation = None) -> Report:
    """Bring archived or tombstoned items back."""
    return memory.unarchive(*ids or (), conversation=conversation)


@command("Upkeep", example='hold m-12 --reason "audit"')
def hold(memory: Memory, ids: Ids = None, conversation: Conversation = None, reason: str | None = None) -> Report:
    """Keep items from fading, from retention and from forget."""
    return memory.hold(*ids or (), conversation=conversation, reason=reason)


@command("Upkeep", example="release m-12")
def release(memory: Memory, ids: Ids = None, conversation: Conversation = None) -> Report:
    """End the hold on items."""
    return memory.release(*ids or (), conversation=conversation)


@command("Upkeep", example="forget --conversation chat-7 --yes")
def forget(
    memory: Memory,
    ids: Ids = None,
    conversation: Conversation = None,
    subject: Annotated[str | None, typer.Option(help="All that this name said, and all that mentions it.")] = None,
    source: Annotated[str | None, typer.Option(help="Everything read from this file or folder.")] = None,
    tombstoned: Annotated[bool, typer.Option("--tombstoned", help="Everything that retention tombstoned.")] = False,
    yes: Annotated[bool, typer.Option("--yes", help="Erase. Without it, only the plan is shown.")] = False,
) -> Report:
    """Erase items and all that was made from them, from every copy. With only --yes, finish an interrupted erasure."""
    return memory.forget(
        *ids or (), conversation=conversation, subject=subject, source=source, tombstoned=tombstoned, yes=yes
    )
