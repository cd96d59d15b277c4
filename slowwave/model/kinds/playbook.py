"""What is learned from an agent's work with tools, for each project.

An entry has versions. One with no text, and so with an empty body, says that the entry no longer holds.
"""

from typing import Any, Literal

from slowwave.model.kinds.kind import Body, Kind


class SessionRecord(Body):
    """What one conversation ran in one project, and what went wrong. The playbook is worked out from these."""

    KIND = Kind("session_record", derived=True, dispensable=True)

    runs: list[dict[str, Any]]
    troubles: list[dict[str, Any]]


class KnownCommand(Body):
    KIND = Kind("command", "command", derived=True, search_weight=1.3, news=22, fades=False, dispensable=True)

    purpose: str = ""
    command: str = ""
    folder: str = ""
    sessions: int = 0


class Fix(Body):
    KIND = Kind("fix", "fix", "fixes", derived=True, search_weight=1.2, news=24, fades=False, dispensable=True)

    error: str = ""
    signatures: list[str] = []
    names: list[str] = []  # of the commands or tools that met it
    endpoint: str = ""  # the address that they asked for, with its ids masked
    remedy: str = ""
    way: Literal["step", "change", "edit", "explanation", ""] = ""
    sessions: int = 0
    worked: int = 0
    failed: int = 0
    warns: list[dict[str, Any]] = []  # the forms of a command that have kept failing


class Remedy(Fix):
    """What got past an error in a single session. It is offered only when the very same error comes back."""

    KIND = Kind("remedy", "remedy", "remedies", derived=True, dispensable=True)


class Handoff(Body):
    KIND = Kind("handoff", "handoff", derived=True, search_weight=0.9, news=26, dispensable=True)

    branch: str | None = None
    asked: str = ""
    lately: str = ""  # a later request, to which `ended` answers
    ended: str = ""
    open: list[str] = []
    files: list[str] = []
    commits: list[str] = []


class Finding(Body):
    """A decision or a cause, in the words of whoever stated it. A reversed decision is replaced by the later one."""

    KIND = Kind("finding", "decision or cause", "decisions and causes", derived=True, search_weight=1.2, news=28)

    sort: Literal["decision", "cause", ""] = ""
    words: str = ""


class FileCheck(Body):
    """Says whether what an entry names is still in the repository. The latest one about an entry holds."""

    KIND = Kind("file_check", derived=True, dispensable=True)

    missing: list[str]
