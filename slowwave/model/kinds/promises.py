"""Promises, watches, what the webhook is told of them, and the working state."""

from typing import Any, Literal

from slowwave.model.kinds.kind import Body, Kind


class Commitment(Body):
    KIND = Kind("commitment", "promise", derived=True, search_weight=1.0, news=30)

    priority: int = 0
    due_at: str | None = None
    # The rest is on one that was found in text.
    quote: str | None = None
    recipient: str | None = None
    act: str = ""
    about: list[str] = []
    received_at: str | None = None  # when that text arrived


class Resolve(Body):
    """Closes or blocks a promise; disarms a watch, or acknowledges its firing."""

    KIND = Kind("resolve", derived=True)

    status: Literal["fulfilled", "cancelled", "blocked"]
    quote: str | None = None


class Arms(Body):
    """What begins a generation of a watch."""

    generation: int = 1
    due_at: str | None = None


class Watch(Arms):
    KIND = Kind("watch")

    kind: Literal["delta", "silence"]
    match: dict[str, str]


class Rearm(Arms):
    KIND = Kind("rearm")


class Topic(Body):
    """What a watch may match in the body of any event."""

    subject: str | None = None
    predicate: str | None = None


class WatchResult(Body):
    """Its key is its status."""

    KIND = Kind("watch_result", derived=True)

    generation: int
    status: Literal["fired", "expired", "disarmed"]
    event: str | None = None  # the match


class Notice(Body):
    """Its key is its type. It tells of a firing, or of overdue promises."""

    KIND = Kind("notice", derived=True)

    generation: int = 1
    event: str | None = None
    commitments: list[str] = []


class Delivery(Body):
    """One attempt to post a notice. Its key is delivered, failed or dropped."""

    KIND = Kind("delivery", derived=True)

    error: str | None = None


class WorkingState(Body):
    KIND = Kind("working_state", derived=True, dispensable=True)

    basis: dict[str, Any]
    parts: dict[str, list[dict[str, Any]]]  # each title with its lines, as {id, text, context}
