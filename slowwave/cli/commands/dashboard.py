import signal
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
    read_only: Annotated[bool, typer.Option("--read-only", help="Let nobody decide in the pages.")] = False,
) -> None:
    """See what was learned, and decide on it, in a browser on this machine."""
    from slowwave.api.choices import store_choice
    from slowwave.dashboard.server import Dashboard

    session = session_of(memory)
    with Dashboard(session, port, None if read_only else store_choice) as server, suppress(KeyboardInterrupt):
        # Ending it in any of these ways stores the decisions that are still held for undoing.
        for ending in {"SIGTERM", "SIGHUP"} & set(signal.Signals.__members__):
            if signal.getsignal(signal.Signals[ending]) is signal.SIG_DFL:
                signal.signal(signal.Signals[ending], signal.default_int_handler)
        print(f"The dashboard is at {server.address}")
        if server.desk:
            print("Whoever has this address can decide for you. Without its key, the pages are read-only.")
        print("Stop it with Ctrl-C.", flush=True)
        if open_browser:
            typer.launch(server.address)
        server.serve_forever()


@command("Inspect", example="report memory.html")
def report(
    memory: Memory,
    file: Annotated[Path, typer.Argument(help="The HTML file to write.")],
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace a file that is not a report.")] = False,
) -> Report:
    """Write the dashboard as one self-contained HTML file."""
    return memory.report(file, overwrite=overwrite)
