from enum import StrEnum
from typing import Annotated

import typer

from slowwave.cli.command import At, Contexts, command, session_of
from slowwave.memory import Memory
from slowwave.model.report import Report
from slowwave.review.entries import GROUPS


class Action(StrEnum):
    list = "list"
    accept = "accept"
    reject = "reject"


@command("Ask", example="belief ana lives_in --valid-at 2026-02-01")
def belief(
    memory: Memory,
    subject: str,
    predicate: str,
    valid_at: Annotated[str | None, typer.Option(metavar="TIME", help="The time in the world to ask about.")] = None,
    context: Contexts = None,
    at: At = None,
) -> Report:
    """Say what is believed, and on whose word."""
    return memory.belief(subject, predicate, valid_at=valid_at, context=context or (), at=at)


@command("Ask", example="about ana")
def about(
    memory: Memory,
    subject: str,
    limit: Annotated[int, typer.Option(help="The most facts in each part.")] = 20,
    context: Contexts = None,
    at: At = None,
) -> Report:
    """Give a cited profile: what holds now, then what changed."""
    return memory.about(subject, limit=limit, context=context or (), at=at)


@command("Ask", example="history ana")
def history(
    memory: Memory,
    subject: str,
    predicate: Annotated[str | None, typer.Argument(help="Only this one.")] = None,
    at: At = None,
) -> Report:
    """Show how the beliefs about a subject changed."""
    return memory.history(subject, predicate, at=at)


@command("Ask", example="why claim-3f2a9c1d0b7e44")
def why(
    memory: Memory,
    id: str,
    limit: Annotated[int, typer.Option(min=1, help="The most inputs to show under one item.")] = 12,
    at: At = None,
) -> Report:
    """Print the tree from a belief or a summary down to quoted evidence."""
    return memory.why(id, limit=limit, at=at)


@command("Correct", example="review reject --group merge")
def review(
    memory: Memory,
    action: Annotated[Action | None, typer.Argument(help="Default: ask in a terminal, else list.")] = None,
    ids: Annotated[list[str] | None, typer.Argument(help="The entries to accept or reject.")] = None,
    group: Annotated[str | None, typer.Option(help=f"All of one group: {', '.join(GROUPS)}.")] = None,
    contains: Annotated[str | None, typer.Option(metavar="TEXT", help="All that hold this text.")] = None,
    keep: Annotated[str | None, typer.Option(metavar="VALUE", help="In a conflict: the right value or actor.")] = None,
    reword: Annotated[str | None, typer.Option(metavar="TEXT", help="Accept a rule or lesson in these words.")] = None,
    note: Annotated[str | None, typer.Option(help="Why; kept with the decision.")] = None,
    limit: Annotated[int | None, typer.Option(min=0, help="The most to list from each group. Default: 10.")] = None,
) -> Report | None:
    """Decide on what was learned: nominated rules and lessons, conflicts and more."""
    from slowwave.cli import interview

    if (keep or reword) and action != Action.accept:
        raise typer.BadParameter("it goes with accept", param_hint="--keep" if keep else "--reword")
    if action == Action.accept:
        return memory.review_accept(*ids or (), group=group, contains=contains, note=note, keep=keep, reword=reword)
    if action == Action.reject:
        return memory.review_reject(*ids or (), group=group, contains=contains, note=note)
    if ids:
        raise typer.BadParameter("ids go with accept or reject; to look at one, use: slowwave why ID")
    asks = action is None and limit is None and group in (None, *GROUPS) and interview.at_a_terminal()
    if asks and session_of(memory).caller.can("maintain"):
        interview.interview(session_of(memory), group, contains)
        return None
    return memory.review(group=group, contains=contains, limit=10 if limit is None else limit)


@command("Correct", example='correct claim-3f2a9c1d0b7e44 "Bergen"')
def correct(memory: Memory, id: str, text: str) -> Report:
    """Replace the words of a message, rule or insight, or the value of a claim, at once."""
    return memory.correct(id, text)


@command("Correct", example='retract m-17 --reason "wrong customer"')
def retract(
    memory: Memory,
    id: str,
    reason: Annotated[str | None, typer.Option(help="Kept with the retraction.")] = None,
    actor: Annotated[str | None, typer.Option(help="Who takes it back. Default: the caller.")] = None,
) -> Report:
    """Withdraw a statement, and what was extracted from it, at once. It stays on record."""
    return memory.retract(id, reason=reason, actor=actor)


@command("Correct", example='merge "A. Silva" "Ana Silva"')
def merge(memory: Memory, source: str, target: str) -> Report:
    """Treat two names as one entity. Nothing is rewritten."""
    return memory.merge(source, target)


@command("Correct", example="unmerge merge-8c41d07be2a913")
def unmerge(memory: Memory, id: str) -> Report:
    """Withdraw a merge, and flag for review what was written while it stood."""
    return memory.unmerge(id)
