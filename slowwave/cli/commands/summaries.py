import sys
from pathlib import Path
from typing import Annotated

import typer

from slowwave.cli.command import At, command
from slowwave.distill.lessons import Status
from slowwave.memory import Memory
from slowwave.model.errors import BadInputError
from slowwave.model.report import Report


@command("Sleep", example="distill --week 2026-W14 --submit digest.md")
def distill(
    memory: Memory,
    check: Annotated[bool, typer.Option("--check", help="List the periods that await a judge. The default.")] = False,
    week: Annotated[str | None, typer.Option(help="Print the candidates for this week, such as 2026-W14.")] = None,
    month: Annotated[str | None, typer.Option(help="Print the candidates for this month, such as 2026-04.")] = None,
    submit: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Check and store this summary of the period; - is stdin.")
    ] = None,
    drop_faulty: Annotated[bool, typer.Option("--drop-faulty", help="Store it without its faulty lines.")] = False,
    at: At = None,
) -> Report:
    """Judge a week or a month: see what is due, read its candidates, submit a summary."""
    if sum(map(bool, (check, week, month))) > 1:
        raise typer.BadParameter("give only one of --check, --week and --month")
    if submit and not (week or month):
        raise typer.BadParameter("it needs --week or --month", param_hint="--submit")
    text = _text_of(submit) if submit else None
    return memory.distill(week=week, month=month, submit=text, drop_faulty=drop_faulty, at=at)


def _text_of(path: Path) -> str:
    from slowwave.text.decoding import decoded

    try:
        raw = sys.stdin.buffer.read() if str(path) == "-" else path.read_bytes()
        return decoded(raw)
    except OSError as error:
        raise BadInputError(f"{path} cannot be read: {error.strerror}.") from None
    except BadInputError:
        raise BadInputError(f"{path} cannot be read as text. Save it as UTF-8 and try again.") from None


@command("Ask", example="expand 2026-W14 --line 3")
def expand(
    memory: Memory,
    id: Annotated[str, typer.Argument(help="A period, such as 2026-W14 or 2026-04, or the id of anything cited.")],
    line: Annotated[int | None, typer.Option(help="Open only this line.")] = None,
    at: At = None,
) -> Report:
    """Open a summary or a lesson down to the raw text."""
    return memory.expand(id, line=line, at=at)


@command("Ask", example="lessons --status nominated --limit 10")
def lessons(
    memory: Memory,
    status: Annotated[Status | None, typer.Option(help="Default: permanent and nominated.")] = None,
    limit: Annotated[int, typer.Option(min=1, help="The most to show.")] = 30,
    accept: Annotated[list[str] | None, typer.Option(metavar="ID", help="Make it permanent. Repeatable.")] = None,
    reject: Annotated[list[str] | None, typer.Option(metavar="ID", help="Drop it for good. Repeatable.")] = None,
    at: At = None,
) -> Report:
    """List the lessons, with why each was nominated; or accept and reject some."""
    return memory.lessons(status=status, limit=limit, accept=accept or (), reject=reject or (), at=at)


@command("Agents", example="export ~/notes/memory")
def export(
    memory: Memory,
    folder: Annotated[Path | None, typer.Argument(help="Default: wherever each cycle exports to.")] = None,
    at: At = None,
) -> Report:
    """Write MEMORY.md, digests, essentials and skills as Markdown, taking in edits made there."""
    return memory.export(folder, at=at)
