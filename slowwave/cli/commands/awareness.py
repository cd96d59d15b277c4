from pathlib import Path
from typing import Annotated

import typer

from slowwave.cli.command import Contexts, command
from slowwave.memory import Memory
from slowwave.model.report import Report


@command("Ask", example='ask "Where does Mei live?"')
def ask(
    memory: Memory,
    question: str,
    compare: Annotated[bool, typer.Option("--compare", help="Ask every teacher, and score them.")] = False,
    teacher: Annotated[list[str] | None, typer.Option(help="Ask this teacher. Repeatable.")] = None,
    fresh: Annotated[bool, typer.Option("--fresh", help="Do not reuse an earlier answer.")] = False,
    actor: Annotated[str | None, typer.Option(help='Whom "I" means.')] = None,
    image: Annotated[Path | None, typer.Option(help="An image for a vision teacher.")] = None,
    context: Contexts = None,
) -> Report:
    """Answer a question from memory, or else from a teacher."""
    return memory.ask(
        question, compare=compare, teachers=teacher or (), fresh=fresh, actor=actor, context=context or (), image=image
    )


@command("Ask", example="think --steps 20")
def think(memory: Memory, steps: Annotated[int, typer.Option(min=0, help="How many frames.")] = 10) -> Report:
    """Find what the memory lacks, and ask about it."""
    return memory.think(steps=steps)


@command("Inspect", "self", example="self")
def story(memory: Memory) -> Report:
    """Tell the agent's story, and its strengths and limits."""
    return memory.self()


@command("Ask", example="imagine get_user_details book_reservation")
def imagine(
    memory: Memory,
    plan: Annotated[list[str] | None, typer.Argument(help="Tools, in order. Default: the likeliest plan.")] = None,
    further: Annotated[int | None, typer.Option(min=0, help="Add this many of the likeliest next steps.")] = None,
) -> Report:
    """Roll a plan forward, and show its risky steps."""
    return memory.imagine(*plan or (), further=further)


@command("Inspect", example="teachers --check")
def teachers(
    memory: Memory,
    check: Annotated[bool, typer.Option("--check", help="Make one small call to each.")] = False,
    right: Annotated[list[str] | None, typer.Option(metavar="ID", help="Rate this answer as right.")] = None,
    wrong: Annotated[list[str] | None, typer.Option(metavar="ID", help="Rate it as wrong, and withdraw it.")] = None,
) -> Report:
    """Show each teacher's trust, calls and cost, or rate an answer."""
    ratings = [memory.rate(id, correct=correct) for correct, ids in ((True, right), (False, wrong)) for id in ids or ()]
    report = memory.teachers(check=check)
    report.notes = [rating.note for rating in ratings]
    return report
