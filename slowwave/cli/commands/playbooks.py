from typing import Annotated

import typer

from slowwave.cli.command import At, Contexts, command
from slowwave.cli.commands.retrieval import AllContexts
from slowwave.memory import Memory
from slowwave.model.report import Report


@command("Ask", example='advise --command "pytest" --error "connection refused on port 5432"')
def advise(
    memory: Memory,
    command: Annotated[str | None, typer.Option(help="A shell command that is about to run, or that failed.")] = None,
    error: Annotated[str | None, typer.Option(help="What a command or a tool printed as it failed.")] = None,
    context: Contexts = None,
    all_contexts: AllContexts = False,
    at: At = None,
) -> Report:
    """Warn about a command that has kept failing, or say what fixed an error before."""
    return memory.advise(command=command, error=error, context=context or (), all_contexts=all_contexts, at=at)


@command("Ask", example="playbook --context shop")
def playbook(memory: Memory, context: Contexts = None, all_contexts: AllContexts = False, at: At = None) -> Report:
    """Show a project's commands, fixes, handoffs, decisions and causes."""
    return memory.playbook(context=context or (), all_contexts=all_contexts, at=at)
