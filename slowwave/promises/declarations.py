"""Native events that a command states on the caller's behalf."""

from datetime import datetime

from slowwave.model.errors import BadInputError
from slowwave.model.item import Item
from slowwave.model.times import When, now
from slowwave.readers.native import to_item
from slowwave.readers.reading import Reading
from slowwave.session import Session
from slowwave.text.deadlines import deadline_in


def stated(session: Session, type: str, fields: list[dict[str, object]]) -> list[Item]:
    reading = Reading(f"<{type}>", session.policy.zone, now())
    return [to_item({"type": type, "at": reading.arrival, **each}, reading) for each in fields]


def state_event(session: Session, type: str, **fields: object) -> str:
    [item] = stated(session, type, [fields])
    session.record("observe", item)
    return item.id


def due_time(session: Session, when: When) -> datetime | None:
    """A time in ISO 8601, or words such as "Friday" and "in 3 days"."""
    if when is None:
        return None
    try:
        return session.time(when)
    except BadInputError:
        words = str(when).strip()
        deadline = deadline_in(f"by {words}", now(), session.policy.zone)
        # Every word must have been understood: "tomorrow-ish" is no deadline.
        if deadline is None or sum(map(len, deadline.words)) + len(deadline.words) + 1 < len(words):
            raise BadInputError(
                f'"{when}" is not a deadline. Write it like 2026-04-14T17:00, "Friday" or "in 3 days".'
            ) from None
        return deadline.due
