"""Claude.ai's data export."""

from collections.abc import Iterable
from typing import Any

from slowwave.model.errors import BadInputError
from slowwave.model.item import OWNER, make_id
from slowwave.readers.blocks import ROLES, label, read_content
from slowwave.readers.reading import Reading, Row, as_dict, as_text, dicts, word
from slowwave.readers.transcript import Transcript


def matches(record: dict[str, Any]) -> bool:
    return isinstance(record.get("chat_messages"), list)


def read(rows: Iterable[Row], reading: Reading) -> None:
    reading.each(rows, lambda row: _read_conversation(row, reading))


def _read_conversation(row: Row, reading: Reading) -> None:
    if not matches(record := as_dict(row.value)):
        raise BadInputError('a conversation is an object with "chat_messages"')
    name = word(record.get("uuid")) or make_id("chat", record.get("name"), record.get("created_at"))
    speaker = reading.options.get("speaker") or OWNER
    transcript = Transcript(reading, name, speaker=speaker, customer=reading.customer(record))
    transcript.move_to(row, reading.time(record.get("created_at")), exact=False)
    messages = (row._replace(value=message) for message in record["chat_messages"])
    reading.each(messages, lambda each: _read_message(transcript, each))
    transcript.close()


def _read_message(transcript: Transcript, row: Row) -> None:
    reading, message = transcript.reading, as_dict(row.value)
    if not (role := ROLES.get(as_text(message.get("sender")).lower())):
        return reading.skip(f"{label(message.get('sender'))} rows")
    transcript.move_to(row, reading.time(message.get("created_at")))
    if attached := [*dicts(message.get("attachments")), *dicts(message.get("files"))]:
        reading.skip("attachments of a chat export", len(attached))
    # `text` repeats the blocks, with the thinking and a placeholder for each tool.
    return read_content(transcript, role, message.get("content") or message.get("text"))
