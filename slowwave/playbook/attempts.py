"""What an agent tried after an error, and whether that got past it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Literal

from slowwave.model.item import to_json
from slowwave.model.report import one_line
from slowwave.playbook.errors import endpoint, signature, without_homes
from slowwave.playbook.turns import Turn
from slowwave.text.shell import Command, script_in, tool_is

_JUDGES = ("test", "lint", "types", "check")  # they change nothing, so they mend nothing
ROUTINE = ("git add", "git commit", "git push")
_LONGEST_COMMAND = 200
_DOTTED = re.compile(
    r"\b[A-Za-z_]\w*\.[A-Za-z_]\w+(?=\()|\b(?:nolint|noqa|eslint-disable[\w-]*|biome-ignore)\b:?[\w/]*"
)


@dataclass(frozen=True)
class Attempt:
    key: str  # the same for one remedy, whatever its particulars
    way: Literal["step", "change", "edit"]
    words: str  # what to do
    call: str
    worked: bool
    plain: bool  # nothing else happened between the failure and the retry that could explain it
    dropped: list[str] = field(default_factory=list)  # options
    added: list[str] = field(default_factory=list)


def in_the_shell(call: Turn, failed: Command, line: str, after: Sequence[Turn]) -> Iterator[Attempt]:
    steps: list[tuple[Command, str]] = []
    edits: list[Turn] = []
    already = {command.name for command in call.commands}
    for distance, turn in enumerate(after):
        if turn.edits:
            edits.append(turn)
        edited = bool(edits)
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
            plain &= steps[-1][0].name not in call.item.text  # the error itself said so
            yield _step(*steps[-1], worked=gone, plain=plain and (turn.worked or steps[-1][0].purpose == "install"))
        elif not same and not edited:
            yield _changed(call, failed, line, retry, turn, soon=distance < 3)
            gone &= turn.worked
        elif gone and failed.purpose in ("lint", "check"):
            yield from _edited(line, edits)
        if gone:
            return
        steps, edits = [], []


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
    return command.role == "acts" and not judges and command.name not in ROUTINE


def _is_asked_for(step: Command, line: str) -> bool:
    return any(word and word in line.lower() for word in (step.purpose, step.name.split()[-1]))


def _step(command: Command, call: str, *, worked: bool, plain: bool) -> Attempt:
    return Attempt(f"first {command.name}", "step", f"Run `{shown(command)}` first.", call, worked, plain)


def _edited(line: str, edits: Sequence[Turn]) -> Iterator[Attempt]:
    """A linter's rule is met by the same edit each time, which is known by the names that it brings in."""
    for turn in edits[:3]:
        old, new = (set(_DOTTED.findall(str(turn.arguments.get(side, "")))) for side in ("old_string", "new_string"))
        for name in sorted(new - old) if len(new - old) <= 4 else ():
            asked = name in line
            yield Attempt(f"write {name}", "edit", f"An edit that used `{name}` mended it.", turn.item.id, True, asked)


def _changed(call: Turn, failed: Command, line: str, retry: Command, turn: Turn, *, soon: bool) -> Attempt:
    key, words = _change(call, failed, line, retry)
    blamed = _blamed(failed, retry, line)
    dropped, added = (
        (blamed, []) if blamed else (sorted(failed.flags - retry.flags), sorted(retry.flags - failed.flags))
    )
    # A command that asks for the same things, or for fewer of them, is the same request put another way.
    asked, had = ({word.strip("\"'") for word in _operands(each)} for each in (retry, failed))
    listing = endpoint(failed.words) == f"{endpoint(retry.words)}/0"  # the whole list, in place of one of its items
    fewer = bool(asked) and asked < had and failed.purpose is None and retry.folder == failed.folder
    plain = soon and (bool(blamed) or listing or asked == had or fewer) and retry.name == failed.name
    plain |= soon and key.startswith("use") and retry.words[-1] == failed.words[-1] and bool(turn.item.text.strip())
    script = script_in(turn.tool, turn.arguments) or ""
    if retry.piped and key.startswith("arguments") and len(script) <= _LONGEST_COMMAND and "`" not in script:
        words = f"This worked: `{one_line(script, _LONGEST_COMMAND)}`."  # what it was piped into did part of the job
    return Attempt(key, "change", words, turn.item.id, turn.worked and _is_gone(line, turn), plain, dropped, added)


def _change(call: Turn, failed: Command, line: str, retry: Command) -> tuple[str, str]:
    """The key of the remedy, and its words."""
    if _opening(retry) != _opening(failed):
        return f"use {_opening(retry)}", f"Use `{shown(retry)}` instead."
    if blamed := _blamed(failed, retry, line):
        return f"without {blamed}", f"Leave out {_listed(blamed)}, as in `{shown(retry)}`."
    if retry.words == failed.words and call.began and not call.began.startswith("/"):
        return (
            "from the root",
            "The shell was still in a subfolder, after an earlier `cd`. Use absolute paths, or `cd` to the root.",
        )
    if retry.words == failed.words:
        where = f"`{retry.folder}`" if retry.folder else "the repository root"
        return f"from {retry.folder}", f"Run it from {where}."
    if (address := endpoint(retry.words)) != endpoint(failed.words):
        return f"arguments {address}", f"This worked: `{shown(retry)}`."
    options = sorted(retry.flags ^ failed.flags)
    return f"options {options}" if options else f"arguments {_gist(retry)}", f"This worked: `{shown(retry)}`."


def _blamed(failed: Command, retry: Command, line: str) -> list[str]:
    """The options that the error names, and that the retry did without."""
    return sorted((failed.flags - retry.flags) & set(re.findall(r"[\w-]+", line)))


def with_a_tool(failed: Turn, line: str, after: Sequence[Turn]) -> Iterator[Attempt]:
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
            fed = [name for name in changed if _feeds(step, to_json(turn.arguments.get(name)))]
            taken = f", and take {_listed(fed)} from its result" if fed else ""
            words = f"Run `{shown(step.commands[-1])}` first." if step.commands else f"Call `{step.tool}` first{taken}."
            yield Attempt(f"first {step.tool}", "step", words, step.item.id, turn.worked, False)
        elif 0 < len(changed) <= 2:
            gone = [name for name in changed if name not in turn.arguments]
            how = f"without {_listed(gone)}" if gone == changed else f"with another {_listed(changed)}"
            yield Attempt(how, "change", f"It worked {how}.", turn.item.id, turn.worked, False)
        if _is_gone(line, turn):
            return
        between = []


def with_another_tool(failed: Turn, after: Sequence[Turn]) -> Iterator[Attempt]:
    """One of the host's tools is itself out of order, and the agent gives the same arguments to the shell."""
    given = [value for value in failed.arguments.values() if isinstance(value, str) and len(value) > 3]
    if not tool_is("reading", failed.tool) or any(value in failed.item.text for value in given):
        return  # it complains of what it was given
    for turn in after[:5]:
        if turn.tool == failed.tool and turn.worked:
            return
        for command in turn.commands if turn.worked else ():
            if _searches(command, failed):
                words = f"Use the shell instead, as in `{shown(command)}`."
                yield Attempt("use the shell", "change", words, turn.item.id, True, True)
                return


def _searches(command: Command, failed: Turn) -> bool:
    pattern = str(failed.arguments.get("pattern", "")).split("|")[0]
    return command.role == "looks" and len(pattern) > 3 and pattern in command.text


def _feeds(step: Turn, values: str) -> bool:
    return any(value in step.item.text for value in re.findall(r'"([^"]{6,80})"', values))


def _gist(command: Command) -> str:
    return re.sub(r"\d+", "0", f"{command.folder} {command.text}")


def _opening(command: Command) -> str:
    """Its name, with whatever launches it or sets its environment."""
    program = command.name.split()[0]
    lead = next((place for place, word in enumerate(command.words) if word.endswith(program)), 0)
    return " ".join([*(word.partition("=")[0] for word in command.words[:lead]), command.name])


def _operands(command: Command) -> list[str]:
    return [word for word in command.words[1:] if not word.startswith("-") and word not in command.name.split()]


def shown(command: Command) -> str:
    """Long arguments, such as a commit's message, belong to one occasion."""
    words = (word if len(word) <= 80 and "\n" not in word else "…" for word in command.words)
    return one_line(without_homes(" ".join(words).replace("`", "'")), _LONGEST_COMMAND)


def _listed(names: Sequence[str]) -> str:
    return " and ".join(f"`{name}`" for name in names)
