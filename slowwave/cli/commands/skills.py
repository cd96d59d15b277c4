from pathlib import Path
from typing import Annotated

import typer

from slowwave.cli.command import command
from slowwave.memory import Memory
from slowwave.model.report import Report
from slowwave.skills.verification import TIMEOUT

Name = Annotated[str, typer.Argument(help="A skill's name, or a revision.")]
Command = Annotated[list[str] | None, typer.Argument(metavar="[-- COMMAND...]", help="It runs without a shell.")]
Timeout = Annotated[float, typer.Option(help="Seconds after which the command is ended, and the outcome is aborted.")]


@command("Skills", example="skills safe-deploy")
def skills(memory: Memory, name: Annotated[str | None, typer.Argument(help="Show this one in full.")] = None) -> Report:
    """Show each skill's standing, its effect, and what it still waits for."""
    return memory.skills(name)


@command("Skills", example="attempt deploy --randomise --stratum staging")
def attempt(
    memory: Memory,
    family: Annotated[str, typer.Argument(help="The kind of task.")],
    skill: Annotated[str | None, typer.Option(help="The skill that it uses: a name, or a revision.")] = None,
    control: Annotated[bool, typer.Option("--control", help="It uses no skill.")] = False,
    randomise: Annotated[bool, typer.Option("--randomise", "--randomize", help="Let chance choose.")] = False,
    stratum: Annotated[str | None, typer.Option(help="Its group of like difficulty.")] = None,
    environment: Annotated[str | None, typer.Option(help="Attempts compare within one environment only.")] = None,
    conversation: Annotated[str | None, typer.Option(help="Where it is made. A control is not shown skills.")] = None,
    decision: Annotated[str | None, typer.Option(help="The decision event that led to it.")] = None,
    id: Annotated[str | None, typer.Option(help="Its id, which makes a repeated call harmless.")] = None,
) -> Report:
    """Register an attempt at a task, before it is made."""
    where = {"stratum": stratum, "environment": environment, "conversation": conversation}
    return memory.attempt(family, skill=skill, control=control, randomise=randomise, decision=decision, id=id, **where)


@command("Skills", example="observe attempt-7f3a -- pytest -q")
def observe(
    memory: Memory,
    attempt: Annotated[str, typer.Argument(help="The attempt's id.")],
    arguments: Command = None,
    junit: Annotated[Path | None, typer.Option(help="A JUnit XML report, or a folder of them.")] = None,
    status: Annotated[str | None, typer.Option(help="success, partial, failure, aborted or unknown.")] = None,
    timeout: Timeout = TIMEOUT,
) -> Report:
    """Record how an attempt went. With no command, report or status, the family's verifier runs."""
    return memory.observe(attempt, arguments or (), junit=junit, status=status, timeout=timeout)


@command("Skills", example="verifier fix-tests --when test -- pytest -q")
def verifier(
    memory: Memory,
    family: Annotated[str | None, typer.Argument(help="Without one, all verifiers are listed.")] = None,
    arguments: Command = None,
    folder: Annotated[Path | None, typer.Option(help="Where it runs and applies. Default: here.")] = None,
    when: Annotated[list[str] | None, typer.Option(help="Words of a prompt that start an attempt. Repeatable.")] = None,
    always: Annotated[bool, typer.Option("--always", help="Every conversation in the folder is an attempt.")] = False,
    junit: Annotated[str | None, typer.Option(help="The JUnit XML report that the command writes.")] = None,
    timeout: Timeout = TIMEOUT,
    remove: Annotated[bool, typer.Option("--remove", help="Leave the family without a verifier.")] = False,
) -> Report:
    """Name the command that grades a family's attempts. The hooks then run its trials."""
    return memory.verifier(
        family,
        arguments or (),
        folder=folder,
        when=when or (),
        always=always,
        junit=junit,
        timeout=timeout,
        remove=remove,
    )


@command("Skills", example="retrial safe-deploy")
def retrial(memory: Memory, name: Name) -> Report:
    """Ask for a new trial of a skill."""
    return memory.retrial(name)


@command("Skills", example="retire safe-deploy")
def retire(memory: Memory, name: Name) -> Report:
    """Revoke a skill, whatever its results."""
    return memory.retire(name)


@command("Skills", example="replay")
def replay(memory: Memory) -> Report:
    """Work out every verdict again from its retained inputs."""
    return memory.replay()
