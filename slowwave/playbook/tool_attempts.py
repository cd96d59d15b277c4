"""What an agent tried after a tool other than the shell failed."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher

from slowwave.model.item import to_json
from slowwave.playbook.attempts import Attempt, in_ticks, is_gone, shown
from slowwave.playbook.errors import cue
from slowwave.playbook.turns import Turn
from slowwave.text.shell import Command, tool_is

_ALIKE = 0.85  # of two files' names, for one to be a misspelling of the other
_PLAIN_VALUE = re.compile(r"[^\d`\n]{1,40}")


def with_a_tool(failed: Turn, line: str, after: Sequence[Turn], unprompted: Sequence[Turn]) -> Iterator[Attempt]:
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
            yield _first(feeding[-1], turn, changed)
        elif 0 < len(changed) <= 2 and not turn.arguments.keys() & changed:
            how = f"without {in_ticks(changed)}"
            yield Attempt(how, "change", f"It worked {how}.", turn.item.id, turn.worked, False)
        if turn in unprompted:  # what a customer chose instead is no fix for the next one
            yield from _values(turn, changed)
        if is_gone(line, turn):
            return
        between = []


def _first(step: Turn, retry: Turn, changed: Sequence[str]) -> Attempt:
    fed = [name for name in changed if _feeds(step, to_json(retry.arguments.get(name)))]
    taken = f", and take {in_ticks(fed)} from its result" if fed else ""
    words = f"Run `{shown(step.commands[-1])}` first." if step.commands else f"Call `{step.tool}` first{taken}."
    return Attempt(f"first {step.tool}", "step", words, step.item.id, retry.worked, False)


def _values(retry: Turn, changed: Sequence[str]) -> Iterator[Attempt]:
    """A value is told only once it has mended the error in several sessions, so one customer's stays theirs."""
    for name in changed:
        value = retry.arguments.get(name)
        if isinstance(value, str | bool) and _PLAIN_VALUE.fullmatch(str(value)):
            words = f"Give `{name}` as `{value}`."
            yield Attempt(f"give {name} {value}", "change", words, retry.item.id, retry.worked, False)


def _feeds(step: Turn, values: str) -> bool:
    return any(value in step.item.text for value in re.findall(r'"([^"]{6,80})"', values))


def with_the_shell(failed: Turn, after: Sequence[Turn]) -> Iterator[Attempt]:
    """One of the host's tools is out of order or not installed, and the agent does the same job in the shell."""
    for turn in after[:8]:
        if turn.tool == failed.tool and turn.worked:
            return
        for command in turn.commands if turn.worked else ():
            if _searches(command, failed) or _stands_in(command, failed):
                words = f"Use the shell instead, as in `{shown(command)}`."
                yield Attempt("use the shell", "change", words, turn.item.id, True, True)
                return


def _searches(command: Command, failed: Turn) -> bool:
    given = [value for value in failed.arguments.values() if isinstance(value, str) and len(value) > 3]
    if not tool_is("reading", failed.tool) or any(value in failed.item.text for value in given):
        return False  # it complains of what it was given
    pattern = str(failed.arguments.get("pattern", "")).split("|")[0]
    return command.role == "looks" and len(pattern) > 3 and pattern in command.text


def _stands_in(command: Command, failed: Turn) -> bool:
    """The host knows no skill, say, of the name that the agent gave, and the command has that name."""
    name = command.name.split()[-1]
    return name in failed.arguments.values() and name in failed.item.text[:200]


def with_another_path(failed: Turn, line: str, after: Sequence[Turn]) -> tuple[str, Attempt] | None:
    """The agent guessed a file's name or place, and then read the real one. Gives the guess, and the remedy."""
    if not failed.path or not cue("errors", "missing").search(line):
        return None
    guess = failed.path.replace("\\", "/").split("/")
    for turn in after[:4]:
        if not (turn.worked and turn.path and tool_is("reading", turn.tool)):
            continue
        real = turn.path.replace("\\", "/").split("/")
        shared = len(posixpath.commonprefix([guess, real]))
        wrong, right = "/".join(guess[shared:]), "/".join(real[shared:])
        moved = guess[-1] == real[-1] and shared > 0
        misspelt = guess[:-1] == real[:-1] and SequenceMatcher(None, wrong, right).ratio() >= _ALIKE
        if wrong and right and (moved or misspelt):
            words = f"There is no `{wrong}`. Read `{right}` instead."
            return wrong, Attempt(f"read {right}", "change", words, turn.item.id, True, misspelt)
    return None
