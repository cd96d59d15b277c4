"""What was said and done, as the readers record it."""

from typing import Any

from slowwave.model.kinds.kind import Body, Kind


class Placed(Body):
    """Where the agent was working, if its transcript says."""

    folder: str | None = None
    branch: str | None = None
    remote: str | None = None


class Message(Placed):
    KIND = Kind("message", "message", search_weight=1.0, ages=True)

    trimmed: bool = False  # a host's wrapping was taken off its text


class Note(Placed):
    KIND = Kind("note", "note", search_weight=1.0, ages=True)

    trimmed: bool = False
    record: str | None = None  # its id in the tool that it was exported from


class Experience(Placed):
    """A goal, and the tool use that followed. Its calls have it as their target."""

    KIND = Kind("experience", "experience", search_weight=0.7)

    family: str | None = None
    outcome: str | None = None


class ToolCall(Placed):
    """Its text is the result."""

    KIND = Kind("tool_call", "tool call", search_weight=0.5, ages=True)

    tool: str
    arguments: dict[str, Any]
    failed: bool
    step: int = 0
    answered: bool = True
    left_out: int = 0  # characters of the result


SPOKEN = ("message", "note")
SPEAKERS = ("person", "agent")  # the origins of what someone said in their own words
