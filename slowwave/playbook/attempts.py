"""What an agent tried after an error in the shell, and whether that got past it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Literal

from slowwave.model.report import one_line
from slowwave.playbook.errors import cue, endpoint, signature, without_homes
from slowwave.playbook.slips import REMEDIES, SUBFOLDER, slip_in
from slowwave.playbook.turns import Turn
from slowwave.text.shell import Command, is_one_of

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
    if completed := _completed_address(failed, after):
        yield completed
        return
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
        gone, same = is_gone(line, turn), _gist(retry) == _gist(failed)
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
            gone &= _got_further(failed, retry, turn)
        elif gone and failed.purpose in ("lint", "check"):
            yield from _edited(line, edits)
        if gone:
            return
        steps, edits = [], []


def slip_of(call: Turn, line: str) -> str | None:
    return SUBFOLDER if _repeats_its_folder(call, line) else slip_in(call.script, call.item.text)


def without_the_slip(slip: str, failed: Command, after: Sequence[Turn]) -> Iterator[Attempt]:
    for turn in after:
        if turn.worked and any(command.words[0] == failed.words[0] for command in turn.commands):
            yield Attempt(slip, "change", REMEDIES[slip], turn.item.id, True, True)
            return


def _repeats_its_folder(call: Turn, line: str) -> bool:
    """It named a path from the root while standing in that very path."""
    paths = [word.removeprefix("./") for command in call.commands for word in command.words[1:]]
    repeated = call.began and any(f"{path}/".startswith(f"{call.began}/") for path in paths)
    return bool(repeated and not call.began.startswith("/") and cue("errors", "missing").search(line))


def _got_further(failed: Command, retry: Command, turn: Turn) -> bool:
    """Tests that could not start, and with one more option run and fail, have got past their error."""
    return turn.worked or (failed.purpose == "test" and bool(_added_options(failed, retry)))


def is_gone(line: str, turn: Turn) -> bool:
    told = turn.worked or turn.errors or cue("errors", "red").search(turn.item.text)
    return signature(line) not in dict(turn.errors) and bool(told)


def _retry(failed: Command, turn: Turn, distance: int) -> Command | None:
    """The same command, or another way to do the same."""
    paths = {word for word in _operands(failed) if "/" in word}
    for command in (command for command in turn.commands if command.role == failed.role):
        same_target = command.words[0] == failed.words[0] and failed.purpose and not paths.isdisjoint(command.words)
        same_job = failed.purpose is not None and command.purpose == failed.purpose
        wider = failed.purpose in _JUDGES and command.purpose == "check"
        other_program = command.words[0] != failed.words[0] and command.words[1:][-1:] == failed.words[1:][-1:] != ()
        if command.name == failed.name or same_job or wider or ((other_program or same_target) and distance < 2):
            return command
    return None


def _is_narrower(retry: Command, failed: Command) -> bool:
    """One test passing says nothing of why another failed."""
    return failed.purpose in _JUDGES and not (
        set(_operands(retry)) <= set(_operands(failed)) or _added_options(failed, retry)
    )


def _added_options(failed: Command, retry: Command) -> str:
    """The options, with their values, if they are all that the retry adds and none of them only picks some tests."""
    if retry.name != failed.name or not set(_operands(failed)) <= set(retry.words):
        return ""
    new = [(before, word) for before, word in pairwise(retry.words) if word not in failed.words]
    options = {word for _, word in new if word.startswith("-")}
    if any(is_one_of("selecting", option.partition("=")[0]) for option in options) or failed.flags - retry.flags:
        return ""
    return " ".join(word for _, word in new) if all({before, word} & options for before, word in new) else ""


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
    plain |= soon and key.startswith("add")
    scripted = retry.purpose and retry.purpose == failed.purpose and is_one_of("runners", retry.words[0])
    plain |= soon and key.startswith("use") and bool(scripted)
    script = turn.script
    if retry.piped and key.startswith("arguments") and len(script) <= _LONGEST_COMMAND and "`" not in script:
        words = f"This worked: `{one_line(script, _LONGEST_COMMAND)}`."  # what it was piped into did part of the job
    worked = _got_further(failed, retry, turn) and is_gone(line, turn)
    return Attempt(key, "change", words, turn.item.id, worked, plain, dropped, added)


def _completed_address(failed: Command, after: Sequence[Turn]) -> Attempt | None:
    """A service was asked for the same things again, at an address with a part that the first one lacked."""
    for turn in (turn for turn in after if turn.worked and endpoint(failed.words)):
        for retry in turn.commands:
            asked, again = _parts(failed), _parts(retry)
            if retry.name == failed.name and set(asked) < set(again) and asked[-1] == again[-1]:
                key = f"arguments {endpoint(retry.words)}"
                return Attempt(key, "change", f"This worked: `{shown(retry)}`.", turn.item.id, True, True)
    return None


def _parts(command: Command) -> list[str]:
    address = next((word for word in command.words[1:] if endpoint(["", word])), "")
    return address.strip("\"'").split("/")


def _change(call: Turn, failed: Command, line: str, retry: Command) -> tuple[str, str]:
    """The key of the remedy, and its words."""
    if _opening(retry) != _opening(failed):
        return f"use {_opening(retry)}", f"Use `{shown(retry)}` instead."
    if blamed := _blamed(failed, retry, line):
        return f"without {blamed}", f"Leave out {in_ticks(blamed)}, as in `{shown(retry)}`."
    if retry.words == failed.words and call.began and not call.began.startswith("/"):
        return SUBFOLDER, REMEDIES[SUBFOLDER]
    if retry.words == failed.words:
        where = f"`{retry.folder}`" if retry.folder else "the repository root"
        return f"from {retry.folder}", f"Run it from {where}."
    if (address := endpoint(retry.words)) != endpoint(failed.words):
        return f"arguments {address}", f"This worked: `{shown(retry)}`."
    options = sorted(retry.flags ^ failed.flags)
    if options and (added := _added_options(failed, retry)) and len(added) <= 60:
        return f"add {options}", f"Add `{added}`, as in `{shown(retry)}`."
    return f"options {options}" if options else f"arguments {_gist(retry)}", f"This worked: `{shown(retry)}`."


def _blamed(failed: Command, retry: Command, line: str) -> list[str]:
    """The options that the error names, and that the retry did without."""
    return sorted((failed.flags - retry.flags) & set(re.findall(r"[\w-]+", line)))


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


def in_ticks(names: Sequence[str]) -> str:
    return " and ".join(f"`{name}`" for name in names)
