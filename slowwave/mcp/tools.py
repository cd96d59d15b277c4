"""The tools that an agent gets. Each is a function of a `Memory`; its docstring is what the agent reads."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar

from pydantic import Field

from slowwave.memory import Memory
from slowwave.model.errors import BadInputError
from slowwave.model.report import Report
from slowwave.readers.checkouts import context_for_writing
from slowwave.study.notes import Note

F = TypeVar("F", bound=Callable[..., Report])
T = TypeVar("T")

Context = Annotated[
    list[str] | None, Field(description="Project names. Default: the server's repository, plus global.")
]
Time = Annotated[str | None, Field(description="ISO 8601, such as 2026-04-14 or 2026-04-14T09:30:00Z.")]
Id = Annotated[str, Field(description="As cited in [#id].")]


@dataclass(frozen=True)
class Tool:
    name: str
    description: str
    function: Callable[..., Report]
    reads_only: bool
    reaches_out: bool
    destroys: bool  # it may change or withdraw what is there, and does not only add


TOOLS: list[Tool] = []


def tool(*, reads_only: bool = False, reaches_out: bool = False, destroys: bool = False) -> Callable[[F], F]:
    def register(function: F) -> F:
        description = " ".join((inspect.getdoc(function) or "").split())
        TOOLS.append(Tool(function.__name__, description, function, reads_only, reaches_out, destroys))
        return function

    return register


def _needed(value: T | None, name: str, action: str) -> T:
    if value is None:
        raise BadInputError(f'"{action}" needs "{name}".')
    return value


def _bare(id: str) -> str:
    """Agents often pass a citation as they saw it."""
    return id[2:-1] if id.startswith("[#") and id.endswith("]") else id.removeprefix("#")


@tool(reads_only=True)
def wake(memory: Memory, budget: int | None = None, context: Context = None) -> Report:
    """The briefing for the start of a session: standing rules, promises due, fired watches, open conflicts, lessons
    and what changed. `budget` is in characters."""
    return memory.wake(budget=budget, context=context or ())


@tool(reads_only=True)
def recall(
    memory: Memory,
    query: Annotated[str, Field(description="A question or key words, in English or Chinese.")],
    limit: int = 10,
    budget: Annotated[int, Field(description="The most characters of text.")] = 6000,
    kinds: Annotated[
        list[str] | None, Field(description="Such as message, note, belief, digest, lesson, skill.")
    ] = None,
    since: Time = None,
    until: Time = None,
    actor: str | None = None,
    context: Context = None,
    all_contexts: bool = False,
) -> Report:
    """Search past conversations, notes, beliefs, summaries, lessons, failures and skills. Standing rules come first,
    and outdated or disputed results are marked. No result means that nothing relevant is remembered."""
    filters: dict[str, Any] = {"kinds": kinds or (), "since": since, "until": until, "actor": actor}
    return memory.recall(query, limit=limit, budget=budget, context=context or (), all_contexts=all_contexts, **filters)


@tool(reads_only=True)
def advise(memory: Memory, command: str | None = None, error: str | None = None, context: Context = None) -> Report:
    """With a shell command: the traps known for it. With an error's text: what fixed it before. Usually nothing."""
    return memory.advise(command=command, error=error, context=context or ())


@tool(reads_only=True)
def about(memory: Memory, subject: str = "owner", limit: int = 20, context: Context = None) -> Report:
    """A cited profile of a person or a thing: what holds now, then what changed. The user is "owner"."""
    return memory.about(subject, limit=limit, context=context or ())


@tool()
def remember(
    memory: Memory,
    text: Annotated[str, Field(description="One self-contained statement. Never repeat what recall returned.")],
    kind: Literal["note", "promise"] = "note",
    due: Time = None,
    context: Annotated[list[str] | None, Field(description="The projects it applies to. Default: this one.")] = None,
    everywhere: Annotated[bool, Field(description="It holds in every project.")] = False,
) -> Report:
    """Keep something that should outlast this session, as your own word. A promise stays in every briefing until it
    is resolved with `revise`."""
    session = memory._session
    # Only a server that the client itself started shares the client's folder.
    if not context and not everywhere and session.acting_as:
        context = context_for_writing(session.space, session.require("observe"), Path.cwd())
    if kind == "promise" or due:
        return memory.promise(text, due=due, context=context or ())
    return memory.remember(text, context=context or ())


@tool(destroys=True)
def revise(
    memory: Memory,
    id: Id,
    action: Literal["correct", "retract", "fulfilled", "cancelled", "blocked"],
    text: Annotated[str | None, Field(description="The right wording or value; for retract, the reason.")] = None,
) -> Report:
    """Correct or retract something that you recorded, or resolve a promise. It takes effect at once, and the old
    version stays on record."""
    if action == "correct":
        return memory.correct(_bare(id), _needed(text, "text", action))
    return memory.retract(_bare(id), reason=text) if action == "retract" else memory.resolve(_bare(id), status=action)


@tool(reads_only=True)
def why(memory: Memory, id: Id) -> Report:
    """Open a belief, rule, summary or lesson down to the quoted evidence that it rests on."""
    return memory.why(_bare(id))


@tool(reads_only=True)
def sql(memory: Memory, query: str) -> Report:
    """One read-only DuckDB query, for counts and exact filters. Views include evidence, beliefs, digests, lessons,
    commitments, tool_calls and skills; `show tables` and `describe NAME` tell more."""
    return memory.sql(query)


@tool(destroys=True)
def distill(
    memory: Memory,
    period: Annotated[str | None, Field(description="A week such as 2026-W14, or a month such as 2026-04.")] = None,
    summary: Annotated[str | None, Field(description="Markdown in which every statement cites its [#id].")] = None,
    drop_faulty: Annotated[bool, Field(description="Store the summary without its faulty lines.")] = False,
) -> Report:
    """Summarise finished weeks and months. With no period: which are due. With a period: its candidates. With a
    summary too: store it, if every statement agrees with the sources that it cites."""
    is_week = period is not None and "W" in period.upper()
    week, month = (period, None) if is_week else (None, period)
    return memory.distill(week=week, month=month, submit=summary, drop_faulty=drop_faulty)


@tool(destroys=True)
def study(memory: Memory, part: str | None = None, notes: list[Note] | None = None) -> Report:
    """Take notes on finished conversations. With no arguments: the next unread part, and how to write notes. With that
    part and your notes: store each that agrees with the turns it cites."""
    return memory.study(part, notes)


@tool()
def attempt(
    memory: Memory,
    family: Annotated[str, Field(description="The kind of task, as in the skills view.")],
    skill: Annotated[str | None, Field(description="The skill that you will follow.")] = None,
    control: Annotated[bool, Field(description="You will follow no skill.")] = False,
    stratum: Annotated[str | None, Field(description="A group of like difficulty.")] = None,
    conversation: str | None = None,
) -> Report:
    """Register an attempt before you start it, so that a skill can be tested. With neither skill nor control, chance
    decides, and the reply says what to follow. An independent verifier grades it; you do not."""
    arm: dict[str, Any] = {"skill": skill, "control": control, "randomise": not (skill or control)}
    return memory.attempt(family, stratum=stratum, conversation=conversation, **arm)


@tool(destroys=True)
def tasks(
    memory: Memory,
    action: Literal["list", "add", "claim", "complete", "fail"] = "list",
    id: Annotated[str | None, Field(description="The task; for add, the item that it is about.")] = None,
    token: Annotated[int | None, Field(description="The number that claim returned.")] = None,
    text: Annotated[str | None, Field(description="For add, the task's action; else the result or the error.")] = None,
) -> Report:
    """The queue of work on the memory. Claim a task to lease it, then complete or fail it with the lease's token."""
    if action == "list":
        return memory.tasks()
    if action == "add":
        return memory.add_task(_needed(text, "text", action), target=id)
    if action == "claim":
        return memory.claim_task(id=id)
    lease = _needed(id, "id", action), _needed(token, "token", action)
    if action == "complete":
        return memory.complete_task(*lease, result=text or "")
    return memory.fail_task(*lease, error=_needed(text, "text", action))


@tool(reaches_out=True)
def ask(memory: Memory, question: str, recall_failed: bool = False) -> Report:
    """Answer from memory, or else from a configured teacher, with the source. Set `recall_failed` instead to report
    that the memory lacked this, which makes it an open question."""
    return memory.recall_failed(question) if recall_failed else memory.ask(question)


@tool(reads_only=True)
def application(
    memory: Memory,
    want: Literal["where", "about", "domains", "capabilities", "status"],
    query: Annotated[str | None, Field(description="For where, a task; for about, a page, object or domain.")] = None,
    app: str | None = None,
) -> Report:
    """What is known of an explored business application: where a task is done, what a page is about, its domains, the
    capabilities that can be run, or how far exploring has come."""
    if want in ("where", "about"):
        return (memory.app_where if want == "where" else memory.app_about)(_needed(query, "query", want), app=app)
    if want == "domains":
        return memory.app_domains(app=app)
    return memory.capabilities(app=app) if want == "capabilities" else memory.app_status(app=app)


@tool(reaches_out=True, destroys=True)
def run_capability(memory: Memory, name: str, inputs: dict[str, Any] | None = None, app: str | None = None) -> Report:
    """Run a stored capability of an explored application in a browser. One that writes stops until a person has
    approved that very action."""
    if Path(name).suffix:  # that would be read as a contract's file, and an agent may run only what is stored
        raise BadInputError("Name a stored capability; the application tool lists them.")
    return memory.run_capability(name, inputs, app=app)
