"""Whether a hook's attempt awaits its verifier. Standard library only: the capture hook asks at every stop."""

from slowwave.model.item import Item
from slowwave.warehouse.peek import find_events
from slowwave.warehouse.space import Space


def open_attempts(space: Space, conversation: str) -> list[Item]:
    attempts = find_events(space, conversation=conversation, kind="attempt", body={"assigned": "hook"})
    return [
        attempt
        for attempt in attempts
        if not find_events(space, target=attempt.id, kind="outcome", principal=f"verifier:{attempt.key}")
    ]


def has_open_attempt(space: Space, conversation: str) -> bool:
    return bool(open_attempts(space, conversation))
