"""Whether a hook's attempt awaits its verifier. Standard library only: the capture hook asks at every stop."""

from contextlib import closing

from slowwave.model.item import Item
from slowwave.warehouse import keyed
from slowwave.warehouse.space import Space

_OPEN = """WHERE conversation = ? AND +kind = 'attempt' AND json_extract(body, '$.assigned') = 'hook' AND NOT EXISTS (
    SELECT 1 FROM items AS o
    WHERE o.target = items.id AND +o.kind = 'outcome' AND o.principal = 'verifier:' || items.key
)"""


def open_attempts(space: Space, conversation: str) -> list[Item]:
    if not space.inbox.exists():
        return []
    with closing(keyed.connect(space.inbox)) as db:
        return keyed.select(db, _OPEN, [conversation])


def has_open_attempt(space: Space, conversation: str) -> bool:
    return bool(open_attempts(space, conversation))
