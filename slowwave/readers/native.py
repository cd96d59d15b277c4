"""slowwave's own events, one JSON object a line."""

import json
from collections.abc import Iterable, Iterator

from pydantic import ValidationError

from slowwave.model.errors import BadInputError
from slowwave.model.events import EVENT_TYPES
from slowwave.model.item import OWNER, Item, make_id
from slowwave.model.report import explain
from slowwave.model.times import parse_time
from slowwave.readers.reading import Reading, Rejected
from slowwave.rules.names import name_key

_ORIGINS = {"user": "person", "assistant": "agent", "tool": "tool", "system": "injected"}


def read_lines(lines: Iterable[bytes], reading: Reading) -> Iterator[Item | Rejected]:
    for number, line in enumerate(lines, 1):
        if line.strip():
            try:
                yield to_item(json.loads(line), reading, number)
            except (ValueError, RecursionError, BadInputError) as error:
                reason = (
                    f"not JSON: {error.msg} at column {error.colno}"
                    if isinstance(error, json.JSONDecodeError)
                    else str(error)
                )
                yield Rejected(source=reading.source, line=number, reason=reason)


def to_item(raw: object, reading: Reading, position: int | None = None) -> Item:
    """Raises BadInputError, naming the field."""
    if not isinstance(raw, dict) or not isinstance(kind := raw.get("type"), str) or kind not in EVENT_TYPES:
        raise BadInputError(f'an event is an object whose "type" is one of: {", ".join(EVENT_TYPES)}')
    given = {name: value for name, value in raw.items() if value is not None}
    try:
        event = EVENT_TYPES[kind].model_validate(given, context={"time": lambda t: parse_time(str(t), reading.zone)})
    except ValidationError as error:
        raise BadInputError(f"{kind}: {explain(error)}") from None
    body = event.model_dump(mode="json", exclude_none=True, exclude={"id", "at", "actor", "conversation", "context"})
    role = body.pop("role", None)
    item = Item(
        id=event.id or "",
        kind=kind,
        occurred_at=event.at or reading.arrival,
        time_exact=event.at is not None,
        text=body.pop("text", ""),
        actor=event.actor or (OWNER if role == "user" else None),
        role=role,
        origin=_ORIGINS.get(role or "", "agent"),
        conversation=event.conversation,
        context=sorted(set(event.context)),
        target=body.pop("target", None) or body.get("attempt"),
        needs_all=body.pop("needs_all", []),
        needs_any=body.pop("needs_any", None) or body.pop("evidence", []),
        key=body.get("name") or body.get("family"),
        body=body,
        source=reading.source,
        position=position,
    )
    if kind == "claim":
        item.key = name_key(body["subject"])
        verb = ("not " if body["stance"] == "reject" else "") + body["predicate"].replace("_", " ")
        item.text = f"{body['subject']} {verb} {body['value']}"
    item.id = item.id or make_id(kind, item.content_digest(), item.context)
    return item
