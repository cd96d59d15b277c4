from typing import Annotated

import typer

from slowwave.cli.command import At, Contexts, command
from slowwave.memory import Memory
from slowwave.model.report import Report

Budget = Annotated[int | None, typer.Option(min=1, metavar="CHARS", help="The most characters of text.")]
AllContexts = Annotated[bool, typer.Option("--all-contexts", help="Not only this repository's and global memory.")]
Conversation = Annotated[str | None, typer.Option(help="The caller's, so that a control is not shown its skill.")]


@command("Ask", example='recall "why did the deploy fail?"')
def recall(
    memory: Memory,
    query: Annotated[str, typer.Argument(help="A question or a few words, in English or Chinese.")],
    limit: Annotated[int, typer.Option(min=1, help="The most items.")] = 10,
    budget: Budget = None,
    kind: Annotated[list[str] | None, typer.Option(help="Only this kind, such as message. Repeatable.")] = None,
    since: Annotated[str | None, typer.Option(metavar="TIME", help="Only from this time on.")] = None,
    until: Annotated[str | None, typer.Option(metavar="TIME", help="Only before this time.")] = None,
    actor: Annotated[str | None, typer.Option(help="Only what this actor said or did.")] = None,
    context: Contexts = None,
    all_contexts: AllContexts = False,
    archived: Annotated[bool, typer.Option("--archived", help="Search archived memory too.")] = False,
    strict: Annotated[bool, typer.Option("--strict", help="Close matches only.")] = False,
    conversation: Conversation = None,
    at: At = None,
) -> Report:
    """Search the memory. Standing rules, overdue promises and warnings come first."""
    return memory.recall(
        query,
        limit=limit,
        budget=budget,
        kinds=kind or (),
        since=since,
        until=until,
        actor=actor,
        context=context or (),
        all_contexts=all_contexts,
        archived=archived,
        strict=strict,
        conversation=conversation,
        at=at,
    )


@command("Ask", example="wake --budget 2000")
def wake(
    memory: Memory,
    budget: Budget = None,
    context: Contexts = None,
    all_contexts: AllContexts = False,
    conversation: Conversation = None,
    at: At = None,
) -> Report:
    """Brief the agent before it starts: what is due, what changed, and what was learned."""
    return memory.wake(
        budget=budget, context=context or (), all_contexts=all_contexts, conversation=conversation, at=at
    )
