"""A conversation's messages and tool calls, read once for everything that the playbook asks of them."""

import posixpath
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from slowwave.knowledge.validity import item_states
from slowwave.model.item import Item
from slowwave.model.kinds.evidence import SPEAKERS, ToolCall
from slowwave.playbook.errors import cue, error_lines
from slowwave.text.shell import Command, commands, script_in, tool_is
from slowwave.warehouse.snapshot import Snapshot

_LONGEST = 5000  # events; of a longer conversation, the last
_WRAPPED = re.compile(r"<([a-z][\w-]*)>.*?</\1>", re.DOTALL)
_PATH_ARGUMENTS = ("file_path", "path", "filePath", "notebook_path", "target_file")


@dataclass(frozen=True, slots=True)
class Turn:
    item: Item
    tool: str = ""  # empty for a message
    commands: tuple[Command, ...] = ()  # of a shell call, with folders relative to the project's root
    errors: tuple[tuple[str, str], ...] = ()  # signatures, each with its line
    failed: bool = False
    ran: bool = True
    began: str = ""  # the folder in which the shell stood

    @property
    def arguments(self) -> dict[str, Any]:
        return ToolCall.of(self.item).arguments

    @property
    def script(self) -> str:
        return script_in(self.tool, self.arguments) or ""

    @property
    def worked(self) -> bool:
        return self.ran and not self.failed

    @property
    def edits(self) -> bool:
        patched = any(command.name == "apply_patch" for command in self.commands)
        return self.worked and (patched or tool_is("editing", self.tool))

    @property
    def path(self) -> str | None:
        return next((str(self.arguments[name]) for name in _PATH_ARGUMENTS if self.arguments.get(name)), None)


def turns_of(items: Sequence[Item], *, commits_only: bool = False) -> list[Turn]:
    """In the order of their transcript, which puts each call where it was made rather than where it was answered.

    With `commits_only`, a call that cannot have made a commit is left unread, and gives just its tool.
    """
    items = sorted(items, key=lambda item: (item.source or "", item.position or 0, item.seq))
    root = root_of(items)
    return [_call(item, root, commits_only) if item.kind == "tool_call" else Turn(item) for item in items]


def events_of(snapshot: Snapshot, conversation: str) -> list[Item]:
    """Its calls, and what the person and the agent said, as far as they still stand."""
    events = snapshot.find(
        conversation=conversation, kind=("tool_call", "message"), derived=False, order="-seq", limit=_LONGEST
    )
    states = item_states(snapshot, events)
    return [
        item for item in events if states[item.id] == "active" and (item.kind == "tool_call" or item.origin in SPEAKERS)
    ]


def root_of(items: Sequence[Item]) -> str:
    """The folder in which the session began. Empty if the transcript does not say."""
    folders = (ToolCall.of(item).folder for item in items)
    return next((folder.replace("\\", "/") for folder in folders if folder), "")


def typed(prompt: str) -> str:
    """Without what a wrapper put around it, which spaces of an earlier release still hold as the person's words."""
    return _WRAPPED.sub("", prompt[:20_000]).strip()


def relative(path: str, root: str) -> str:
    """Within the root, from there; the root itself is empty. A path outside it stays as it is."""
    path = posixpath.normpath(path.replace("\\", "/"))
    if path in (root, "."):
        return ""
    return path.removeprefix(f"{root}/") if root else path


def _call(item: Item, root: str, commits_only: bool) -> Turn:
    body, tool = ToolCall.of(item), item.key or ""
    script = script_in(tool, body.arguments)
    if commits_only and "commit" not in (script or ""):
        return Turn(item, tool)
    ran = body.answered and not (body.failed and cue("errors", "stopped").search(item.text[:300]))
    if script is None:
        errors = error_lines(item.text) if body.failed else {}
        return Turn(item, tool, (), tuple(errors.items()), body.failed, ran)
    began = (body.folder or "").replace("\\", "/")
    found = tuple(
        command._replace(folder=relative(posixpath.join(began, command.folder), root)) for command in commands(script)
    )
    errors = error_lines(item.text) if body.failed else _hidden_errors(item.text, found, script)
    hidden = not body.failed and _hides_status(found, script) and _complains(item.text)
    if hidden and not errors:
        errors = error_lines(item.text)
    return Turn(
        item, tool, found, tuple(errors.items()), body.failed or hidden or bool(errors), ran, relative(began, root)
    )


def _hidden_errors(output: str, found: Sequence[Command], script: str) -> dict[str, str]:
    if _hides_status(found, script):
        return error_lines(output, flagged=False)
    # A command that only shows things has failed if it says so in its own name, or only complains of its use.
    programs = tuple(f"{command.name.split()[0]}: " for command in found if command.piped and " " in command.name)
    lines = output.strip().splitlines() if programs else []
    if 0 < len(lines) <= 2 and cue("errors", "misuse").search(output[:300]):
        return error_lines(output)
    own = [line for line in lines[-20:] if line.startswith(programs) and cue("errors", "line").search(line)]
    return error_lines("\n".join(own))


def _hides_status(found: Sequence[Command], script: str) -> bool:
    """Behind a pipe or before another command. What a command only shows, such as a log, is no error of its own."""
    doing = [command for command in found if command.role != "aside"]
    shows = any(command.role == "looks" for command in doing)
    return not shows and any(command.piped or "||" in script or ";" in script for command in doing)


def _complains(output: str) -> bool:
    lines = [line[:200] for line in output.splitlines()[-30:]]
    return any(cue("errors", name).search(line) for line in lines for name in ("unflagged", "red"))
