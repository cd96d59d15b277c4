import json
from typing import Annotated

import typer

from slowwave.cli.command import command
from slowwave.memory import Memory
from slowwave.model.access import PERMISSIONS
from slowwave.model.report import Report


@command("Operate", example="grant ci --can record_outcome --independent")
def grant(
    memory: Memory,
    name: str,
    can: Annotated[list[str], typer.Option(help=f"Repeatable. One of: {', '.join(PERMISSIONS)}.")],
    independent: Annotated[
        bool, typer.Option("--independent", help="Attest that the agent does not control it.")
    ] = False,
) -> Report:
    """Set what a principal may do in this space, and issue a token."""
    return memory.grant(name, can, independent=independent)


@command("Operate")
def revoke(
    memory: Memory,
    name: str,
    tokens: Annotated[bool, typer.Option("--tokens", help="Also end its tokens, in every space.")] = False,
) -> Report:
    """Withdraw a principal's grant."""
    return memory.revoke(name, tokens=tokens)


@command("Operate", example="policy --set timezone=Asia/Taipei --set enabled.trials=false")
def policy(
    memory: Memory,
    changes: Annotated[list[str] | None, typer.Option("--set", metavar="NAME=VALUE", help="Repeatable.")] = None,
) -> Report:
    """Show the space's policy, or make a new version of it."""
    return memory.policy(dict(map(_change, changes or ())))


def _change(text: str) -> tuple[str, object]:
    name, equals, value = text.partition("=")
    if not equals:
        raise typer.BadParameter(f"write {name}=VALUE", param_hint="--set")
    try:
        return name.strip(), json.loads(value)
    except ValueError:
        return name.strip(), value.strip()
