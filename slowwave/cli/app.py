"""The `slowwave` command line."""

import atexit
import gc
import io
import pkgutil
import sys
from importlib import import_module
from typing import Annotated, get_args

import typer
from typer.models import CommandInfo

from slowwave import __version__
from slowwave.cli import commands
from slowwave.cli.command import Home, Job, Json, SpaceName, app
from slowwave.warehouse import lookup

_EVERYDAY = ("setup", "sleep", "review", "ui", "wake", "recall", "remember", "status")


def _print_version(asked: bool) -> None:
    if asked:
        print(f"slowwave {__version__}")
        raise typer.Exit


Version = Annotated[bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version.")]


@app.callback(epilog="Start with: slowwave sleep ~/notes, then: slowwave wake")
def main(home: Home = None, space: SpaceName = None, json: Json = False, version: Version = False) -> None:
    """The sleep cycle for an AI agent's memory."""


def _place_in_help(registered: CommandInfo) -> int:
    if registered.name in _EVERYDAY:
        return _EVERYDAY.index(registered.name)
    return len(_EVERYDAY) + get_args(Job).index(registered.rich_help_panel)


for module in pkgutil.iter_modules(commands.__path__):
    import_module(f"{commands.__name__}.{module.name}")
app.registered_commands.sort(key=_place_in_help)
for registered in app.registered_commands[: len(_EVERYDAY)]:
    registered.rich_help_panel = "Every day"


def _leave_quickly() -> None:
    """Skips Python's last collection, a fifth of a recall's time, and closes the stores as it would have."""
    lookup.disconnect()
    gc.freeze()


def run() -> None:
    atexit.register(_leave_quickly)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # a narrow console must not stop a report
    if named := [known for known in app.registered_commands if [known.name] == sys.argv[1:2]]:
        app.registered_commands, app.registered_groups = named, []  # building them all takes a tenth of a recall
    app(prog_name="slowwave")
