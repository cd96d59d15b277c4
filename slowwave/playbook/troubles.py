"""The errors of one session, each with what was tried next and whether that got past it."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice, takewhile

from slowwave.model.item import Item
from slowwave.playbook.attempts import ROUTINE, Attempt, in_the_shell, shown, slip_of, without_the_slip
from slowwave.playbook.errors import cue, endpoint
from slowwave.playbook.tool_attempts import with_a_tool, with_another_path, with_the_shell
from slowwave.playbook.turns import Turn
from slowwave.text.passages import passages
from slowwave.text.shell import Command, is_a_hosts

_REACH = 12  # calls after a failure, within which its retry must come
UNSTATED = "?"  # begins the signature of a failure whose output states no error, as when it was cut short
_NAME = re.compile(r"`([^`\s]{3,})`|\b(\w+_\w+|[A-Z]{4,}|[a-z]+[A-Z]\w+)\b|(--\w[\w-]+)")


@dataclass(frozen=True)
class Trouble:
    signature: str
    error: str
    call: str
    name: str  # of the command or the tool
    command: str
    attempts: list[Attempt]
    edited: bool  # the agent answered it by changing files
    endpoint: str  # what it asked a service for, since one service gives the same error for many things
    explanation: str = ""
    explained_in: str = ""
    guessed: str = ""  # a path that does not exist, or a slip, of which tools complain in several ways
    linted: bool = False  # the error is a finding under one of a linter's rules

    def is_among(self, signatures: Collection[str]) -> bool:
        return self.signature in signatures or self.guessed in signatures


def troubles_in(turns: Sequence[Turn]) -> Iterator[Trouble]:
    for place, turn in enumerate(turns):
        if not turn.ran or not turn.failed:
            continue
        after = list(islice((later for later in islice(turns, place + 1, None) if later.tool and later.ran), _REACH))
        unprompted = list(takewhile(lambda later: later.item.origin != "person", turns[place + 1 : place + 7]))
        said = [later.item for later in turns[place + 1 : place + 3] if not later.tool and later.item.origin == "agent"]
        for key, line in turn.errors or [("", "")]:
            subject = blamed_in(turn, line)
            if turn.commands and subject is None:
                continue
            attempts: list[Attempt] = []
            guessed = ""
            if not subject and (found := with_another_path(turn, line, after)):
                guessed, attempts = found[0], [found[1]]
                if not any(name.rpartition("/")[2] in line for name in names_in(found[1].words)):
                    key = ""  # "File does not exist" alone would match every missing file
            elif subject and line and (slip := slip_of(turn, line)):
                guessed, attempts = slip, list(without_the_slip(slip, subject, after))
            elif _is_the_hosts(turn):
                if not (attempts := list(with_the_shell(turn, after)) if line else []):
                    continue
            elif line and subject:
                attempts += in_the_shell(turn, subject, line, after)
            elif line:
                attempts += with_a_tool(turn, line, after, unprompted)
            elif not (subject and subject.purpose):
                continue
            name = subject.name if subject else turn.tool
            yield Trouble(
                key or f"{UNSTATED}{name}",
                line,
                turn.item.id,
                name,
                _told(turn, subject, line) if subject else turn.tool,
                attempts,
                any(later.edits for later in unprompted),
                endpoint(subject.words) if subject else "",
                *_explanation(line, said),
                guessed,
                bool(subject and subject.purpose in ("lint", "check") and cue("errors", "rule").search(line)),
            )


def _is_the_hosts(turn: Turn) -> bool:
    """A host's own tools say how to mend their errors, in every project alike. A project's hook may refuse them too."""
    return is_a_hosts(turn.tool) and not re.search(r"\bhook\b", turn.item.text[:200], re.IGNORECASE)


def blamed_in(turn: Turn, line: str) -> Command | None:
    """Which command of a script failed is not recorded. The one that the error names is likeliest, then the first."""
    doing = [command for command in turn.commands if command.role != "aside"]
    said = set(re.findall(r"[\w-]+", line))
    named = [command for command in doing if said & {command.name.split()[-1], *command.flags}]
    named = named or [command for command in doing if any(len(word) > 5 and word in line for word in command.words[1:])]
    acting = [command for command in doing if command.role == "acts" and command.name not in ROUTINE]
    # A task runner announces each task as it starts it, and stops at the one that fails.
    begun = [command for command in acting if f"[{command.name.split()[-1]}" in turn.item.text]
    return next(iter(named or begun[-1:] or acting or doing[-1:]), None)


def _told(turn: Turn, subject: Command, line: str) -> str:
    """With the `cd` before it, if that is what failed."""
    moves = [command for command in turn.commands if command.name == "cd" and re.search(r"\bcd\b", line)]
    return " && ".join(map(shown, [*moves[:1], subject]))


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
