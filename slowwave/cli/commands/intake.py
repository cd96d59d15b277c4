import inspect
from collections.abc import Callable
from functools import wraps
from typing import Annotated, Any

import typer

from slowwave.cli.command import At, Contexts, command, group
from slowwave.memory import Memory
from slowwave.model.report import Report


def _option(flags: str, help: str, metavar: str | None = None) -> Any:
    return typer.Option(flags, help=help, metavar=metavar, rich_help_panel="Reading", show_default=False)


# One for each of ReadOptions.
_READ_OPTIONS = {
    "format": Annotated[str | None, _option("--format", "The format, instead of detecting it.", "NAME")],
    "encoding": Annotated[str | None, _option("--encoding", "Such as big5, instead of detecting it.", "NAME")],
    "day_first": Annotated[bool | None, _option("--day-first/--month-first", "How to read 03/04/2026.")],
    "space_by": Annotated[str | None, _option("--space-by", "Give each value of this field a space.", "FIELD")],
    "speaker": Annotated[str | None, _option("--speaker", "Who speaks where nobody is named, such as owner.", "NAME")],
    "context": Annotated[list[str] | None, _option("--context", "The project of what names none. Repeatable.", "NAME")],
    "conversation": Annotated[str | None, _option("--conversation", "For messages that name none.", "NAME")],
    "reread": Annotated[bool, _option("--reread", "Read unchanged files too.")],
}


def with_read_options(function: Callable[..., Report | None]) -> Callable[..., Report | None]:
    """Goes under `@command`. The function takes `**options`, and gets the read options that were given."""

    @wraps(function)
    def run(*arguments: Any, **options: Any) -> Report | None:
        unset = {name for name in _READ_OPTIONS if options.get(name) is None}
        return function(*arguments, **{name: value for name, value in options.items() if name not in unset})

    own = [each for each in inspect.signature(function).parameters.values() if each.kind is not each.VAR_KEYWORD]
    shared = [
        inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=annotation)
        for name, annotation in _READ_OPTIONS.items()
    ]
    run.__dict__["__signature__"] = inspect.Signature([*own, *shared])
    return run


@command("Take in", example="ingest ~/notes chat.jsonl")
@with_read_options
def ingest(
    memory: Memory, paths: Annotated[list[str], typer.Argument(help="Files, folders, or - for stdin.")], **options: Any
) -> Report:
    """Take in files and folders once, without running a cycle."""
    return memory.ingest(*paths, **options)


@command("Take in", example='remember "We deploy on Tuesdays."')
def remember(
    memory: Memory,
    text: str,
    actor: Annotated[str | None, typer.Option(help="Who said it. Default: the caller.")] = None,
    context: Contexts = None,
    at: At = None,
) -> Report:
    """Store one message."""
    return memory.remember(text, actor=actor, context=context or (), at=at)


sources = group("sources", "Take in", "The files and folders that each cycle looks at.")


@command("Take in", "add", example="sources add ~/.claude/projects ~/notes", under=sources)
@with_read_options
def add_source(
    memory: Memory, paths: Annotated[list[str], typer.Argument(help="Files and folders.")], **options: Any
) -> Report:
    """Take them in now, and what is new in them at each cycle."""
    return memory.add_source(*paths, **options)


@command("Take in", "list", example="sources list", under=sources)
def list_sources(memory: Memory) -> Report:
    """Show each source, and when it was last read."""
    return memory.sources()


@command("Take in", "remove", example="sources remove ~/notes", under=sources)
def remove_source(memory: Memory, path: str) -> Report:
    """Stop looking at a source. What was taken from it stays."""
    return memory.remove_source(path)
