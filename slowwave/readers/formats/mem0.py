"""mem0's memories. They are a model's paraphrases with no source text, so they count as an agent's word."""

from collections.abc import Iterable
from typing import Any

from slowwave.model.errors import BadInputError
from slowwave.model.item import OWNER, Item, make_id
from slowwave.model.kinds.evidence import Note
from slowwave.readers.origins import RECALLED, without_recalled
from slowwave.readers.reading import Reading, Row, as_dict, as_text, first_word, word


def matches(record: dict[str, Any]) -> bool:
    return isinstance(record.get("memory"), str) and {"text", "content", "messages"}.isdisjoint(record)


def read(rows: Iterable[Row], reading: Reading) -> None:
    reading.each(rows, lambda row: _read_memory(row, reading))


def _read_memory(row: Row, reading: Reading) -> None:
    record = as_dict(row.value)
    if not (given := as_text(record.get("memory")).strip()):
        raise BadInputError('"memory" is missing')
    if not (text := without_recalled(given, reading.knows).strip()):
        return reading.skip(RECALLED)
    # The text is that of the last update, so that is its time.
    time = reading.time(record.get("updated_at") or record.get("created_at"))
    id, user = word(record.get("id")), first_word(record, "user_id", "actor_id", "agent_id")
    item = Item(
        id=make_id("note", "mem0", id, user, given),
        kind="note",
        occurred_at=time or reading.undated,
        time_exact=time is not None,
        text=text,
        actor=user or reading.options.get("speaker") or OWNER,
        origin="agent",
        conversation=word(record.get("run_id")),
        context=reading.context(),
        key=id and f"mem0:{user}:{id}",
        body=Note(record=id).as_dict() if id else {},
        source=reading.source,
        position=row.line,
    )
    return reading.keep(item, reading.customer(record))
