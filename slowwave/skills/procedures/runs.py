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
from slowwave.skills.procedures.words import cue_words, parts, words
from slowwave.text.cues import cues
from slowwave.text.terms import simplified

Role = Literal["looks", "general", "acts"]

_QUOTED = re.compile(r""""(?:[^"\\]|\\.)*"|'[^']*'""")
_SEPARATOR = re.compile(r"&&|\|\||[;\n]")
_PROGRAM = re.compile(r"[A-Za-z][\w.+-]{0,39}")
_SHELL_WORDS = frozenset({"for", "while", "until", "if", "then", "else", "elif", "fi", "do", "done", "case", "esac"})
_SHELL_TOOL = re.compile(r"bash|shell|terminal|command|exec|^(?:run|sh|cmd)$", re.IGNORECASE)
# What differs between two occurrences of one error: paths, ids, dates and amounts.
_PARTICULAR = re.compile(r"[\w.~-]*[/\\@][\w./\\@~-]+|(?:[A-Za-z_#$-]*\d)+(?:[\w-]|[.:,]\d)*", re.ASCII)
_WRAPPING = re.compile(r"</?\w+>|\x1b\[[\d;]*m|^\W*error\W+", re.IGNORECASE)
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
        return list(dict.fromkeys(words(self.experience.text)))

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
    tool, arguments, failed = call.key or "", ToolCall.of(call).arguments, ToolCall.of(call).failed
    script = arguments.get("command", arguments.get("cmd")) if _SHELL_TOOL.search(tool) else None
    if isinstance(script, list) and script:
        script = str(script[-1]) if script[1:2] in (["-c"], ["-lc"]) else " ".join(map(str, script))
    if not isinstance(script, str):
        return [Action(tool, _role(tool), call, None, failed)] if parts(tool) and not _is_aside(tool) else []
    commands = _commands(script)
    # Which of several commands failed is not recorded; the last is the likeliest.
    return [Action(*found[:2], call, found[2], failed and n == len(commands)) for n, found in enumerate(commands, 1)]


def _is_aside(name: str) -> bool:
    return name.rpartition("__")[2].lower() in cue_words("asides")


@lru_cache(maxsize=1024)
def _role(tool: str) -> Role:
    own = simplified(tool.rpartition("__")[2])
    if own.lower() in cue_words("general"):
        return "general"
    if next(iter(parts(own)), "") in cue_words("acting_verbs"):
        return "acts"
    return "looks" if {*parts(own), own[:2]} & cue_words("looking_verbs") else "acts"


@lru_cache(maxsize=4096)
def _commands(script: str) -> list[tuple[str, Role, str]]:
    """The name, role and text of each command, less what it is piped into, quoted text and here-documents."""
    found: list[tuple[str, Role, str]] = []
    for piece in _SEPARATOR.split(_QUOTED.sub("…", script.partition("<<")[0]).replace("\\\n", " ")):
        command = " ".join(piece.partition("|")[0].split())
        bare = re.sub(r"^(?:\w+=\S* |timeout \S+ )+", "", command)
        for launcher in cues("procedures")["launchers"]:
            bare = bare.removeprefix(f"{launcher} ")
        first, *rest = bare.split() or [""]
        program = first.rpartition("/")[2]
        if not _PROGRAM.fullmatch(program) or _is_aside(program) or program in _SHELL_WORDS:
            continue
        name = [program]
        if program in cue_words("with_subcommands") and rest and _PROGRAM.fullmatch(rest[0]):
            name += rest[:2] if rest[0] == "run" or program == "gh" else rest[:1]
        elif program in cue_words("general") and rest and rest[0].endswith((".py", ".sh", ".js")):
            name += rest[:1] if program.startswith(("python", "node", "bash", "sh")) else []
        role: Role = "general" if name[-1] in cue_words("general") else "acts"
        if name[-1] in cue_words("looking_commands") or (name[1:] and name[-1] in ("get", "list", "view", "describe")):
            role = "looks"
        found.append((" ".join(name), role, command))
    return found
