from typing import Annotated

import typer

from slowwave.cli.command import command, group
from slowwave.memory import Memory
from slowwave.model.report import Report

tasks = group("tasks", "Upkeep", "List, claim and finish tasks.")

Actions = Annotated[list[str] | None, typer.Option("--action", help="Only tasks of this action. Repeatable.")]
Token = Annotated[int, typer.Option(help="The fencing token that claim gave.")]
Seconds = Annotated[float | None, typer.Option(help="How long the lease lasts. Default: the policy's.")]


@command("Upkeep", "list", example="tasks list --status parked", under=tasks)
def list_tasks(
    memory: Memory,
    status: Annotated[str | None, typer.Option(help="waiting, leased, parked or done.")] = None,
    actions: Actions = None,
    limit: int = 100,
) -> Report:
    """List tasks in the order in which they are claimed."""
    return memory.tasks(status=status, actions=actions or (), limit=limit)


@command("Upkeep", example="tasks add translate --target m-12 --priority 5", under=tasks)
def add(memory: Memory, action: str, target: str | None = None, priority: int = 0) -> Report:
    """Leave a task for the cycle, a worker or a person."""
    return memory.add_task(action, target=target, priority=priority)


@command("Upkeep", example="tasks claim --action translate --worker night-shift", under=tasks)
def claim(
    memory: Memory,
    id: Annotated[str | None, typer.Argument(help="Default: the next in the queue.")] = None,
    actions: Actions = None,
    worker: Annotated[str | None, typer.Option(help="A name to show as the holder.")] = None,
    seconds: Seconds = None,
) -> Report:
    """Lease a waiting task."""
    return memory.claim_task(id=id, actions=actions or (), worker=worker, seconds=seconds)


@command("Upkeep", example="tasks renew t-1 --token 1", under=tasks)
def renew(memory: Memory, id: str, token: Token, seconds: Seconds = None) -> Report:
    """Extend a lease that has not expired."""
    return memory.renew_task(id, token, seconds=seconds)


@command("Upkeep", example='tasks complete t-1 --token 1 --result "12 pages"', under=tasks)
def complete(memory: Memory, id: str, token: Token, result: str = "") -> Report:
    """Finish a task that you hold."""
    return memory.complete_task(id, token, result=result)


@command("Upkeep", example='tasks fail t-1 --token 1 --error "no such file"', under=tasks)
def fail(memory: Memory, id: str, token: Token, error: Annotated[str, typer.Option(help="What went wrong.")]) -> Report:
    """Give back a task that you could not do."""
    return memory.fail_task(id, token, error=error)


@command("Upkeep", example="tasks retry t-1", under=tasks)
def retry(memory: Memory, id: str) -> Report:
    """Put a parked task back in the queue."""
    return memory.retry_task(id)
