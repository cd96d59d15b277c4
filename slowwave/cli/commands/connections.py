import sys
from typing import Annotated

import typer

from slowwave.cli.command import command, session_of
from slowwave.memory import Memory
from slowwave.model.report import Report

Host = Annotated[str, typer.Argument(help="claude-code or codex.")]


@command("Agents", example="setup")
def setup(
    memory: Memory,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Do not ask first.")] = False,
    schedule: Annotated[bool, typer.Option(help="Install a timer for the cycle.")] = True,
) -> Report:
    """Connect the coding agents on this machine, learn from their histories, and schedule the cycle."""
    from slowwave.hooks.setup import carry_out, plan
    from slowwave.hooks.teaching import offer

    planned = plan(session_of(memory), schedule)
    typer.echo(planned, err=True)
    if not yes:
        typer.confirm("Go ahead?", abort=True, err=True)
    teacher = None
    if planned.could_teach and not yes and sys.stdin.isatty():
        typer.echo(offer(session_of(memory), planned.could_teach), err=True)
        if typer.confirm(f"Let {planned.could_teach} do that reading?", default=False, err=True):
            teacher = planned.could_teach
    return carry_out(session_of(memory), planned, teacher)


@command("Agents", example="enforce constraint-1a2b3c")
def enforce(
    memory: Memory, id: str, off: Annotated[bool, typer.Option("--off", help="Only advise again.")] = False
) -> Report:
    """Block the shell commands that would break a rule, instead of only advising against them."""
    return memory.enforce(id, off=off)


@command("Agents", example="connect claude-code --write")
def connect(
    memory: Memory,
    host: Host,
    write: Annotated[bool, typer.Option("--write", help="Edit the host's files.")] = False,
    teacher: Annotated[
        bool, typer.Option("--teacher", help="Have its model read conversations in each cycle.")
    ] = False,
) -> Report:
    """Print the configuration that connects a coding agent; write it when asked."""
    from slowwave.hooks import connections, teaching

    session = session_of(memory)
    if not teacher:
        return connections.connect(session, host, write)
    taught = teaching.connect_teacher(session, host)
    if write:
        taught.note = f"{connections.connect(session, host, write).note}\n{taught.note}"
    return taught


@command("Agents", example="disconnect codex")
def disconnect(memory: Memory, host: Host) -> Report:
    """Undo `connect`. The memory stays."""
    from slowwave.hooks import connections

    return connections.disconnect(session_of(memory), host)


@command("Agents", example="mcp --http --port 8765")
def mcp(
    memory: Memory,
    http: Annotated[bool, typer.Option("--http", help="Serve streamable HTTP; each client sends its token.")] = False,
    host: Annotated[str, typer.Option(help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=1, max=65535)] = 8765,
    allow_host: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="A name under which a proxy serves it. Repeatable.")
    ] = None,
) -> None:
    """Serve the memory over MCP, as the agent's principal."""
    from slowwave.mcp import server

    if http:
        server.serve_http(session_of(memory).space, host, port, allow_host or ())
    else:
        server.serve_stdio(session_of(memory))


@command("Agents", example="hook < hook-input.json")
def hook(memory: Memory) -> None:
    """Serve a hook of Claude Code or Codex, whose JSON comes on stdin."""
    from slowwave.hooks.entry import run_hook

    space = session_of(memory).space
    run_hook(["--home", str(space.home), "--space", space.name])
