from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer

from slowwave.cli.command import command, session_of
from slowwave.memory import Memory
from slowwave.model.report import Report


@command("Inspect", example="ui --open")
def ui(
    memory: Memory,
    port: Annotated[int, typer.Option(min=0, max=65535, help="On 127.0.0.1; 0 takes any free one.")] = 4280,
    open_browser: Annotated[bool, typer.Option("--open", help="Open it in the browser.")] = False,
) -> None:
    """Serve the read-only dashboard on this machine, until stopped."""
    from slowwave.dashboard.server import Dashboard

    with Dashboard(session_of(memory), port) as server, suppress(KeyboardInterrupt):
        print(f"The dashboard is at {server.url}\nStop it with Ctrl-C.", flush=True)
        if open_browser:
            typer.launch(server.url)
        server.serve_forever()


@command("Inspect", example="report memory.html")
def report(
    memory: Memory,
    file: Annotated[Path, typer.Argument(help="The HTML file to write.")],
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace a file that is not a report.")] = False,
) -> Report:
    """Write the dashboard as one self-contained HTML file."""
    return memory.report(file, overwrite=overwrite)
