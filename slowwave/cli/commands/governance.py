from typing import Annotated

import typer

from slowwave.cli.command import command
from slowwave.cli.policy_changes import PolicyChanges, parse_changes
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


@command("Operate", example="revoke ci --tokens")
def revoke(
    memory: Memory,
    name: str,
    tokens: Annotated[bool, typer.Option("--tokens", help="Also end its tokens, in every space.")] = False,
) -> Report:
    """Withdraw a principal's grant."""
    return memory.revoke(name, tokens=tokens)


@command("Operate", example="renew-token ci")
def renew_token(memory: Memory, name: str) -> Report:
    """Replace a principal's tokens, and keep its grant."""
    return memory.renew_token(name)


@command("Operate", example="policy --set timezone=Asia/Taipei --set enabled.trials=false")
def policy(memory: Memory, changes: PolicyChanges = None) -> Report:
    """Show the space's policy, or make a new version of it."""
    return memory.policy(parse_changes(changes))
