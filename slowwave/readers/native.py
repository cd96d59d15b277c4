"""slowwave's own events."""

from collections.abc import Iterable
from functools import cache
from typing import Any

from pydantic import ValidationError

from slowwave.knowledge.claims import claim_text
from slowwave.model.errors import BadInputError
from slowwave.model.events import EVENT_TYPES, Event, Message
from slowwave.model.item import OWNER, Item, make_id
from slowwave.model.kinds import evidence
from slowwave.model.report import explain
from slowwave.readers.blocks import ROLES, label
from slowwave.readers.origins import RECALLED, injected_beside, part
from slowwave.readers.reading import Reading, Row, as_dict
from slowwave.text.names import name_key

_ORIGINS = {"user": "person", "assistant": "agent", "tool": "tool", "system": "injected"}
_COLUMNS = {"id", "at", "actor", "conversation", "context"}


def matches(record: dict[str, Any]) -> bool:
    return isinstance(kind := record.get("type"), str) and kind.strip().lower() in EVENT_TYPES


def read(rows: Iterable[Row], reading: Reading) -> None:
    reading.given_ids = True

    def read_row(row: Row) -> None:
        customer = reading.customer(as_dict(row.value))
        keep(to_item(row.value, reading, row.line, customer), reading, customer)

    reading.each(rows, read_row)
    reading.resume = reading.end


def keep(item: Item, reading: Reading, customer: str | None = None) -> None:
    if item.kind in ("message", "insight") and not set_apart(item, reading, customer):
        return
    reading.keep(item, customer)


def set_apart(item: Item, reading: Reading, customer: str | None = None) -> bool:
    """Leaves the item only its speaker's words. False if it was slowwave's own text and nothing else."""
    words, injected, recalled = part(item.text, reading.knows, person=item.origin == "person")
    if recalled:
        reading.skip(RECALLED)
    if not words and injected:
        item.text, item.origin, item.role = "\n".join(injected), "injected", "system"
    elif recalled or (injected and item.origin != "injected"):
        for text in injected:
            reading.keep(injected_beside(item, text), customer)
        item.text, item.body = words, item.body | evidence.Message(trimmed=True).as_dict()
    return bool(item.text)


def to_item(raw: object, reading: Reading, position: int | None = None, customer: str | None = None) -> Item:
    """Raises BadInputError, naming the field."""
    kind, event = _validated(raw, reading)
    item = Item(
        id=event.id or "",
        kind=kind,
        occurred_at=event.at or reading.arrival,
        time_exact=event.at is not None,
        actor=event.actor,
        origin="agent",
        conversation=event.conversation or reading.options.get("conversation"),
        context=reading.context(*event.context),
        source=reading.source,
        position=position,
    )
    if type(event) is Message:
        item.text, item.role = event.text, ROLES.get(event.role.lower(), event.role)
        item.origin = _ORIGINS.get(item.role, "agent")
        if item.role == "user" and not item.actor:
            item.actor = reading.options.get("speaker") or customer or OWNER
    else:
        _fill(item, event.model_dump(mode="json", exclude_none=True, exclude=_COLUMNS))
    item.id = item.id or make_id(kind, item.content_hash(), item.context)
    return item


@cache
def _fields(kind: str) -> frozenset[str]:
    return frozenset({"type", *EVENT_TYPES[kind].model_fields})


def _validated(raw: object, reading: Reading) -> tuple[str, Event]:
    if not isinstance(raw, dict) or not matches(raw):
        raise BadInputError(f'an event is an object whose "type" is one of: {", ".join(EVENT_TYPES)}')
    kind = raw["type"].strip().lower()
    given = {name: value for name, value in raw.items() if value is not None and (value != "" or name == "text")}
    if not given.keys() <= _fields(kind):
        for name in given.keys() - _fields(kind) - {reading.options.get("space_by")}:
            reading.skip(f'unknown "{label(name)}" fields')
    try:
        return kind, EVENT_TYPES[kind].model_validate(given, context=reading.time)
    except ValidationError as error:
        if any(problem["type"] == "string_unicode" for problem in error.errors()):
            return _validated(_whole_characters(raw), reading)
        raise BadInputError(f"{kind}: {explain(error)}") from None


def _whole_characters(value: Any) -> Any:
    """A program that cuts text by length can leave half an emoji."""
    if isinstance(value, dict):
        return {_whole_characters(name): _whole_characters(inner) for name, inner in value.items()}
    if isinstance(value, list):
        return [_whole_characters(inner) for inner in value]
    return value.encode("utf-16", "surrogatepass").decode("utf-16", "replace") if isinstance(value, str) else value


def _fill(item: Item, body: dict[str, Any]) -> None:
    item.text, item.target = body.pop("text", ""), body.pop("target", None) or body.get("attempt")
    item.needs_all, item.needs_any = body.pop("needs_all", []), body.pop("needs_any", None) or body.pop("evidence", [])
    item.key, item.body = body.get("name") or body.get("family"), body
    if item.kind == "claim":
        item.key = name_key(body["subject"])
        item.text = claim_text(body)
