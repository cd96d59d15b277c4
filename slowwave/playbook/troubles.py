"""The errors of one session, each with what was tried next and whether that got past it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice, takewhile
from typing import Literal

from slowwave.model.item import Item, to_json
from slowwave.model.report import one_line
from slowwave.playbook.errors import cue, signature
from slowwave.playbook.turns import Turn
from slowwave.text.passages import passages
from slowwave.text.shell import Command, tool_is

_REACH = 12  # calls after a failure, within which its retry must come
_JUDGES = ("test", "lint", "types", "check")  # they change nothing, so they mend nothing
_ROUTINE = ("git add", "git commit", "git push")
_LONGEST_COMMAND = 200
UNSTATED = "?"  # begins the signature of a failure whose output states no error, as when it was cut short
_NAME = re.compile(r"`([^`\s]{3,})`|\b(\w+_\w+|[A-Z]{4,}|[a-z]+[A-Z]\w+)\b|(--\w[\w-]+)")


@dataclass(frozen=True)
class Attempt:
    key: str  # the same for one remedy, whatever its particulars
    way: Literal["step", "change"]
    words: str  # what to do
    call: str
    worked: bool
    plain: bool  # nothing else happened between the failure and the retry that could explain it
    dropped: list[str] = field(default_factory=list)  # options
    added: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Trouble:
    signature: str
    error: str
    call: str
    name: str  # of the command or the tool
    command: str
    attempts: list[Attempt]
    edited: bool  # the agent answered it by changing files
    explanation: str = ""
    explained_in: str = ""


def troubles_in(turns: Sequence[Turn]) -> Iterator[Trouble]:
    for place, turn in enumerate(turns):
        if not turn.ran or not turn.failed or _is_the_hosts(turn):
            continue
        after = list(islice((later for later in islice(turns, place + 1, None) if later.tool and later.ran), _REACH))
        unprompted = list(takewhile(lambda later: later.item.origin != "person", turns[place + 1 : place + 7]))
        said = [later.item for later in turns[place + 1 : place + 3] if not later.tool and later.item.origin == "agent"]
        for key, line in turn.errors or [("", "")]:
            subject = _subject(turn, line)
            if turn.commands and subject is None:
                continue
            attempts: list[Attempt] = []
            if line:
                attempts += _in_the_shell(turn, subject, line, after) if subject else _with_a_tool(turn, line, after)
            elif not (subject and subject.purpose):
                continue
            name = subject.name if subject else turn.tool
            yield Trouble(
                key or f"{UNSTATED}{name}",
                line,
                turn.item.id,
                name,
                _shown(subject) if subject else turn.tool,
                attempts,
                any(later.edits for later in unprompted),
                *_explanation(line, said),
            )


def _is_the_hosts(turn: Turn) -> bool:
    """A host's own tools say how to mend their errors, in every project alike. A project's hook may refuse them too."""
    own = any(tool_is(group, turn.tool) for group in ("editing", "reading", "bookkeeping"))
    return own and not re.search(r"\bhook\b", turn.item.text[:200], re.IGNORECASE)


def _subject(turn: Turn, line: str) -> Command | None:
    """Which command of a script failed is not recorded. The one that the error names is likeliest, then the first."""
    doing = [command for command in turn.commands if command.role != "aside"]
    said = set(re.findall(r"[\w-]+", line))
    named = [command for command in doing if said & {command.name.split()[-1], *command.flags}]
    acting = [command for command in doing if command.role == "acts" and command.name not in _ROUTINE]
    return next(iter(named or acting or doing[-1:]), None)


def _in_the_shell(call: Turn, failed: Command, line: str, after: Sequence[Turn]) -> Iterator[Attempt]:
    steps: list[tuple[Command, str]] = []
    edited, already = False, {command.name for command in call.commands}
    for distance, turn in enumerate(after):
        edited |= turn.edits
        retry = _retry(failed, turn, distance)
        before = turn.commands[: turn.commands.index(retry)] if retry else turn.commands if turn.worked else ()
        steps += [(each, turn.item.id) for each in before if each.name not in already and _could_mend(each)]
        if retry is None or _is_narrower(retry, failed):
            continue
        gone, same = _is_gone(line, turn), _gist(retry) == _gist(failed)
        # Beside an edit, a step is mere habit, unless the error asks for it.
        steps = [step for step in steps if not edited or _is_asked_for(step[0], line)]
        if steps:
            # Another error may lie behind this one: dependencies are installed, and then a test fails.
            alone = len({step.name for step, _ in steps}) == 1 or steps[-1][0].words[0] == failed.words[0]
            plain = alone and not edited and retry.name == failed.name and _operands(retry) == _operands(failed)
            yield _step(*steps[-1], worked=gone, plain=plain and (turn.worked or steps[-1][0].purpose == "install"))
        elif not same and not edited:
            key, words = _change(call, failed, line, retry)
            plain = distance < 3 and (_operands(retry) == _operands(failed) or key.startswith("without"))
            dropped, added = sorted(failed.flags - retry.flags), sorted(retry.flags - failed.flags)
            dropped, added = (_blamed(failed, retry, line), []) if key.startswith("without") else (dropped, added)
            yield Attempt(key, "change", words, turn.item.id, gone and turn.worked, plain, dropped, added)
            gone &= turn.worked
        if gone:
            return
        steps, edited = [], False


def _is_gone(line: str, turn: Turn) -> bool:
    return signature(line) not in dict(turn.errors) and (turn.worked or bool(turn.errors))


def _retry(failed: Command, turn: Turn, distance: int) -> Command | None:
    """The same command, or another way to do the same."""
    for command in (command for command in turn.commands if command.role == failed.role):
        same_job = failed.purpose is not None and command.purpose == failed.purpose
        wider = failed.purpose in _JUDGES and command.purpose == "check"
        other_program = command.words[0] != failed.words[0] and command.words[1:][-1:] == failed.words[1:][-1:] != ()
        if command.name == failed.name or same_job or wider or (other_program and distance < 2):
            return command
    return None


def _is_narrower(retry: Command, failed: Command) -> bool:
    """One test passing says nothing of why another failed."""
    return failed.purpose in _JUDGES and not set(_operands(retry)) <= set(_operands(failed))


def _could_mend(command: Command) -> bool:
    judges = command.purpose in _JUDGES and "--fix" not in command.flags
    return command.role == "acts" and not judges and command.name not in _ROUTINE


def _is_asked_for(step: Command, line: str) -> bool:
    return any(word and word in line.lower() for word in (step.purpose, step.name.split()[-1]))


def _step(command: Command, call: str, *, worked: bool, plain: bool) -> Attempt:
    return Attempt(f"first {command.name}", "step", f"Run `{_shown(command)}` first.", call, worked, plain)


def _change(call: Turn, failed: Command, line: str, retry: Command) -> tuple[str, str]:
    """The key of the remedy, and its words."""
    if _opening(retry) != _opening(failed):
        return f"use {_opening(retry)}", f"Use `{_shown(retry)}` instead."
    if blamed := _blamed(failed, retry, line):
        return f"without {blamed}", f"Leave out {_listed(blamed)}, as in `{_shown(retry)}`."
    if retry.words == failed.words and call.began and not call.began.startswith("/"):
        return (
            "from the root",
            "An earlier `cd` had left the shell in a subfolder. Go back to the repository root first.",
        )
    if retry.words == failed.words:
        where = f"`{retry.folder}`" if retry.folder else "the repository root"
        return f"from {retry.folder}", f"Run it from {where}."
    options = sorted(retry.flags ^ failed.flags)
    return f"options {options}" if options else f"arguments {_gist(retry)}", f"This worked: `{_shown(retry)}`."


def _blamed(failed: Command, retry: Command, line: str) -> list[str]:
    """The options that the error names, and that the retry did without."""
    return sorted((failed.flags - retry.flags) & set(re.findall(r"[\w-]+", line)))


def _with_a_tool(failed: Turn, line: str, after: Sequence[Turn]) -> Iterator[Attempt]:
    between: list[Turn] = []
    for turn in after[:6]:
        if turn.tool != failed.tool:
            if turn.worked and not tool_is("bookkeeping", turn.tool):
                between.append(turn)
            continue
        names = sorted({*failed.arguments, *turn.arguments})
        changed = [name for name in names if failed.arguments.get(name) != turn.arguments.get(name)]
        values = to_json([turn.arguments.get(name) for name in changed])
        feeding = [step for step in between if not changed or _feeds(step, values)]
        if feeding and not tool_is("reading", feeding[-1].tool):
            step = feeding[-1]
            taken = f", and take {_listed(changed)} from its result" if changed else ""
            words = (
                f"Run `{_shown(step.commands[-1])}` first." if step.commands else f"Call `{step.tool}` first{taken}."
            )
            yield Attempt(f"first {step.tool}", "step", words, step.item.id, turn.worked, False)
        elif 0 < len(changed) <= 2:
            gone = [name for name in changed if name not in turn.arguments]
            how = f"without {_listed(gone)}" if gone == changed else f"with another {_listed(changed)}"
            yield Attempt(how, "change", f"It worked {how}.", turn.item.id, turn.worked, False)
        if _is_gone(line, turn):
            return
        between = []


def _feeds(step: Turn, values: str) -> bool:
    return any(value in step.item.text for value in re.findall(r'"([^"]{6,80})"', values))


def _explanation(line: str, said: Sequence[Item]) -> tuple[str, str]:
    """The agent's next sentence that gives a cause, and names something. The error must name it too, if it is known."""
    for message in said:
        for text in (passage.text for passage in passages(message.text[:1500])):
            clear = not any(cue("findings", name).search(text) for name in ("leaning", "unsure"))
            named = any(name in line or not line for name in names_in(text))
            if clear and named and len(text) <= 220 and cue("explanations", "cause").search(text):
                return text, message.id
    return "", ""


def names_in(text: str) -> set[str]:
    return {name for found in _NAME.findall(text) for name in found if name}


def _gist(command: Command) -> str:
    return re.sub(r"\d+", "0", f"{command.folder} {command.text}")


def _opening(command: Command) -> str:
    """Its name, with whatever launches it or sets its environment."""
    program = command.name.split()[0]
    lead = next((place for place, word in enumerate(command.words) if word.endswith(program)), 0)
    return " ".join([*(word.partition("=")[0] for word in command.words[:lead]), command.name])


def _operands(command: Command) -> list[str]:
    return [word for word in command.words[1:] if not word.startswith("-") and word not in command.name.split()]


def _shown(command: Command) -> str:
    """Long arguments, such as a commit's message, belong to one occasion."""
    words = (word if len(word) <= 80 and "\n" not in word else "…" for word in command.words)
    return one_line(" ".join(words).replace("`", "'"), _LONGEST_COMMAND)


def _listed(names: Sequence[str]) -> str:
    return " and ".join(f"`{name}`" for name in names)
