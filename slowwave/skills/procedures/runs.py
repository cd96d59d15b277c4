"""An experience as a sequence of actions. A shell call is as many actions as it has commands."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any, Literal

from slowwave.model.item import Item
from slowwave.model.kinds.evidence import Experience, ToolCall
from slowwave.model.report import one_line
from slowwave.playbook.errors import cue
from slowwave.playbook.turns import typed
from slowwave.skills.procedures.words import cue_words, parts, words
from slowwave.text.cues import cues
from slowwave.text.shell import commands, is_a_hosts, script_in
from slowwave.text.terms import simplified

Role = Literal["looks", "acts"]

# What differs between two occurrences of one error: paths, ids, dates and amounts.
_PARTICULAR = re.compile(r"[\w.~-]*[/\\@][\w./\\@~-]+|(?:[A-Za-z_#$-]*\d)+(?:[\w-]|[.:,]\d)*", re.ASCII)
_WRAPPING = re.compile(r"</?\w+>|\x1b\[[\d;]*m|^\W*error\W+", re.IGNORECASE)
_LONGEST_GOAL = 300  # characters; a longer prompt is a plan, and mentions everything
_LONGEST = 200  # actions of one experience; the last ones, since they reach its goal


@dataclass(frozen=True, slots=True)
class Action:
    name: str
    role: Role
    call: Item
    command: str | None = None
    failed: bool = False

    @property
    def arguments(self) -> dict[str, Any]:
        return {} if self.command else ToolCall.of(self.call).arguments


@dataclass(frozen=True)
class Run:
    experience: Item
    actions: list[Action]

    @property
    def outcome(self) -> str | None:
        return Experience.of(self.experience).outcome

    @cached_property
    def worked(self) -> list[str]:
        """The actions that raised no error, in order."""
        return [action.name for action in self.actions if not action.failed]

    @cached_property
    def goal_words(self) -> list[str]:
        return list(dict.fromkeys(words(typed(self.experience.text)[:_LONGEST_GOAL])))

    def follows(self, steps: Sequence[str]) -> bool:
        remaining = iter(self.worked)
        return all(step in remaining for step in steps)

    def origins(self, name: str) -> dict[str, str]:
        """For each argument with which the action first worked, the earlier action whose result held it."""
        worked, place = [action for action in self.actions if not action.failed], self.worked.index(name)
        found = {argument: _source(value, worked[:place]) for argument, value in worked[place].arguments.items()}
        return {argument: source for argument, source in found.items() if source}


def run_of(experience: Item, calls: Iterable[Item]) -> Run:
    answered = sorted((c for c in calls if ToolCall.of(c).answered), key=lambda c: (ToolCall.of(c).step, c.seq))
    return Run(experience, [action for call in answered[-_LONGEST:] for action in _actions(call)])


def error_pattern(text: str) -> str:
    """The line that states the error, with its particulars masked."""
    lines = [line.strip() for line in text[:4000].splitlines() if line.strip()] or ["no message"]
    telling = [line for line in lines if re.search(cues("procedures")["error_line"], line)]
    line = lines[-1] if "Traceback (most" in text[:4000] else (telling or lines)[0]
    return one_line(_PARTICULAR.sub("…", _WRAPPING.sub("", line[:400])), 160) or "no message"


def _source(value: object, earlier: Sequence[Action]) -> str | None:
    """The call whose result first holds the value's most telling text, unless that was already known."""
    text = max(_strings(value), key=len, default="")
    for action in earlier if len(text) >= 4 else ():
        if text in json.dumps(action.arguments, ensure_ascii=False):
            return None
        if text in action.call.text:
            return action.name
    return None


def _strings(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from _strings(inner)


def _actions(call: Item) -> list[Action]:
    """Looking around, editing and the host's bookkeeping are part of every task, and so are no step of any one."""
    body, tool = ToolCall.of(call), call.key or ""
    if body.failed and cue("errors", "stopped").search(call.text[:300]):  # the person refused it, so it never ran
        return []
    if (script := script_in(tool, body.arguments)) is None:
        return [Action(tool, _role(tool), call, None, body.failed)] if parts(tool) and not is_a_hosts(tool) else []
    acting = [command for command in commands(script) if command.role == "acts" and "slowwave" not in command.name]
    # Which of several commands failed is not recorded; the last is the likeliest.
    return [Action(each.name, "acts", call, each.text, body.failed and each is acting[-1]) for each in acting]


@lru_cache(maxsize=1024)
def _role(tool: str) -> Role:
    own = simplified(tool.rpartition("__")[2])
    if next(iter(parts(own)), "") in cue_words("acting_verbs"):
        return "acts"
    return "looks" if {*parts(own), own[:2]} & cue_words("looking_verbs") else "acts"
