"""Turns a function of a `Memory` into a command, with the options and error handling that all share."""

import inspect
import os
import sqlite3
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar

import typer

from slowwave.cli.output import ProgressLine, print_error, print_report
from slowwave.memory import Memory
from slowwave.model.errors import NotFoundError, SlowwaveError
from slowwave.model.report import Report
from slowwave.session import Session

Job = Literal["Take in", "Sleep", "Ask", "Correct", "Skills", "Upkeep", "Agents", "Inspect", "Operate"]
F = TypeVar("F", bound=Callable[..., Report | None])

Home = Annotated[Path | None, typer.Option("--home", help="The folder of all spaces. Default: SLOWWAVE_HOME.")]
SpaceName = Annotated[str | None, typer.Option("--space", help="Which memory. Default: SLOWWAVE_SPACE, or default.")]
Json = Annotated[bool, typer.Option("--json", help="Print one JSON document.")]
At = Annotated[str | None, typer.Option("--at", metavar="TIME", help="The clock, in ISO 8601. Default: now.")]
Contexts = Annotated[list[str] | None, typer.Option("--context", help="A project or setting. Repeatable.")]

Direct = Annotated[bool, typer.Option("--direct", help="Run the same stages without Prefect's server.")]
Dask = Annotated[str | None, typer.Option(metavar="ADDRESS", help="Run spaces on the Dask cluster at this scheduler.")]
Patterns = Annotated[
    list[str] | None, typer.Option("--match", metavar="PATTERN", help="The spaces named like 'acme-*'. Repeatable.")
]
AsOf = Annotated[
    str | None, typer.Option("--as-of", metavar="CYCLE", help="Read as a past cycle left it: its id, or a time.")
]
_READS_THE_PAST = ("sql", "recall", "belief", "wake", "why", "history", "about", "show")
_ON_A_KNOWN_SPACE = ("Ask", "Correct", "Skills", "Upkeep", "Inspect")
_MAKE_NO_MEMORY = ("policy", "sleep")  # unless given paths, so a space that is not there is likely mistyped
# With one of these options, the command works on many spaces, or makes its own.
_NEED_NO_SPACE_WITH = {
    "status": ("match",),
    "sql": ("match",),
    "sleep": ("paths", "every_space", "match", "dask", "space_by"),
}
_SPAN_SPACES = ("diff",)
# The others only warn unless the name is a slip, because a program may read a space before it first writes to it.
_NEED_AN_EXISTING_SPACE = ("ui", "report", "review")
_AS_OF = inspect.Parameter("shared_as_of", inspect.Parameter.KEYWORD_ONLY, default=None, annotation=AsOf)
_SHARED = [
    inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=annotation)
    for name, default, annotation in [
        ("shared_home", None, Home),
        ("shared_space", None, SpaceName),
        ("shared_json", False, Json),
        ("shared_context", inspect.Parameter.empty, typer.Context),
    ]
]

app = typer.Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False)


def session_of(memory: Memory) -> Session:
    """For the commands that run a server or set up a host, which are no methods of `Memory`."""
    return memory._session


def group(name: str, job: Job, help: str) -> typer.Typer:
    """A command that has subcommands; pass it to `command` as `under`."""
    commands = typer.Typer(no_args_is_help=True)
    app.add_typer(commands, name=name, help=help, rich_help_panel=job)
    return commands


def command(job: Job, name: str | None = None, *, example: str = "", under: typer.Typer = app) -> Callable[[F], F]:
    """The function takes a `Memory`, then its own options. What it returns is printed, and sets the exit code."""

    def register(function: F) -> F:
        def run(shared_context: typer.Context, **options: Any) -> None:
            before = shared_context.find_root().params  # the same options may come before the command
            home, space, as_json = (
                options.pop(f"shared_{key}") or before.get(key) for key in ("home", "space", "json")
            )
            as_of = options.pop("shared_as_of", None)

            def work(progress: ProgressLine) -> Report | None:
                memory = Memory(home, space, progress=progress)
                spans = options.get("all_spaces") or any(map(options.get, _NEED_NO_SPACE_WITH.get(title, ())))
                if needs_its_space and not spans and (note := session_of(memory).other_spaces()):
                    named = session_of(memory).space.name != "default"
                    if named and (title in _NEED_AN_EXISTING_SPACE or session_of(memory).is_mistyped()):
                        raise NotFoundError(note)
                    print_error(note, as_json=False)
                return function(memory.as_of(as_of) if as_of else memory, **options)

            raise typer.Exit(_execute(work, bool(as_json)))

        title = name or function.__name__.replace("_", "-")
        needs_its_space = (job in _ON_A_KNOWN_SPACE or title in _MAKE_NO_MEMORY) and title not in _SPAN_SPACES
        own = list(inspect.signature(function).parameters.values())[1:]
        if title in _READS_THE_PAST and under is app:
            own.append(_AS_OF)
        run.__dict__["__signature__"] = inspect.Signature([*own, *_SHARED])
        run.__annotations__ = {parameter.name: parameter.annotation for parameter in (*own, *_SHARED)}
        under.command(
            title,
            help=inspect.getdoc(function),
            epilog=example and f"Example: slowwave {example}",
            rich_help_panel=job if under is app else None,
        )(run)
        return function

    return register


def _execute(work: Callable[[ProgressLine], Report | None], as_json: bool) -> int:
    progress = ProgressLine()
    try:
        report = work(progress)
    except (Exception, KeyboardInterrupt) as error:
        progress.clear()
        if isinstance(error, typer.Exit | typer.Abort | typer.BadParameter) or os.environ.get("SLOWWAVE_DEBUG"):
            raise
        print_error(_describe(error), as_json)
        return 130 if isinstance(error, KeyboardInterrupt) else 1
    progress.clear()
    if report is None:
        return 0
    print_report(report, as_json)
    return report.exit_code


def _describe(error: BaseException) -> str:
    if isinstance(error, SlowwaveError):
        return str(error)
    if isinstance(error, KeyboardInterrupt):
        return "Interrupted. What was stored is intact; run the command again to go on."
    if isinstance(error, OSError | sqlite3.Error):
        return f"A file could not be read or written: {error}. What was stored before is intact."
    return f"slowwave has a bug: {error!r}. Set SLOWWAVE_DEBUG=1 to see where."
