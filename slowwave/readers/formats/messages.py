"""OpenAI and Anthropic messages: a list of them, or conversations that each hold one."""

from collections.abc import Iterable, Iterator
from datetime import datetime
from itertools import accumulate, chain, islice
from pathlib import PurePath
from typing import Any

from slowwave.model.errors import BadInputError
from slowwave.model.item import fingerprint, unnamed_speaker
from slowwave.readers.blocks import ROLES, label, looks_failed, read_calls, read_content, result_text
from slowwave.readers.dialects import is_foreign, respelt
from slowwave.readers.reading import Reading, Row, as_dict, as_text, dicts, first_word, word
from slowwave.readers.threads import Threads
from slowwave.readers.transcript import Transcript

_CONVERSATION = ("conversation", "conversation_id", "session_id", "thread_id")
_USER = ("user", "user_id", "customer", "customer_id")
_TIME = ("at", "timestamp", "created_at", "created", "time")
_OUTCOMES = {
    **dict.fromkeys(("success", "succeeded", "successful", "pass", "passed", "ok", "true", "1", "1.0"), "success"),
    **dict.fromkeys(("failure", "failed", "fail", "error", "false", "0", "0.0"), "failure"),
    **{name: name for name in ("partial", "aborted", "unknown")},
}
_NAMING_ROWS = 500
UNNAMED = "Speakers with no name are kept apart, one for each conversation. If all are you, add --speaker owner."


def matches(record: dict[str, Any]) -> bool:
    said = "role" in record and ("content" in record or "tool_calls" in record or "type" not in record)
    said |= any(map(is_foreign, dicts(record.get("contents"))))
    return said or is_foreign(record) or isinstance(record.get("messages"), list)


def read(rows: Iterable[Row], reading: Reading) -> None:
    threads, rows = Threads(reading), iter(rows)
    default = reading.options.get("conversation") or reading.start.state.get("conversation")
    if default is None:
        rows, default = _name_loose_messages(rows, reading)

    def read_row(row: Row) -> None:
        record = as_dict(row.value)
        if isinstance(row.value, list):
            _read_conversation(row, {"messages": row.value}, reading)
        elif isinstance(record.get("contents"), list):  # a request to Gemini
            _read_conversation(row, record | {"messages": record["contents"]}, reading)
        elif "messages" in record:
            _read_conversation(row, record, reading)
        else:
            customer = reading.customer(record)
            name = first_word(record, *_CONVERSATION) or default or reading.source
            speaker = _speaker(record, customer, reading)
            read_message(threads.get(name, customer, speaker=speaker), row, row.value)

    reading.each(rows, read_row)
    threads.close(conversation=default)


def _name_loose_messages(rows: Iterator[Row], reading: Reading) -> tuple[Iterator[Row], str | None]:
    head = list(islice(rows, 1))
    if not head or "role" not in respelt(as_dict(head[0].value)):
        return chain(head, rows), None
    head += islice(rows, _NAMING_ROWS)
    return chain(head, rows), _name([row.value for row in head], reading)


def _name(messages: list[Any], reading: Reading, *seed: object) -> str:
    return reading.conversation_of(list(accumulate(messages, fingerprint, initial=fingerprint(seed)))[1:])


def _speaker(record: dict[str, Any], customer: str | None, reading: Reading) -> str | None:
    named = first_word(record, *_USER) or first_word(as_dict(record.get("metadata")), *_USER)
    return named or reading.options.get("speaker") or customer


def _read_conversation(row: Row, record: dict[str, Any], reading: Reading) -> None:
    if not isinstance(messages := record["messages"], list):
        raise BadInputError('"messages" is not a list')
    if not messages:
        return reading.skip("empty conversations")
    customer, run = reading.customer(record, *map(as_dict, messages)), _run(record)
    speaker, time = _speaker(record, customer, reading), _time(record, reading)
    name = first_word(record, "id", *_CONVERSATION) or reading.options.get("conversation")
    if name and name.isdigit() and reading.written:  # a counter, which the next file starts again
        name = f"{PurePath(reading.source).stem}-{name}"
    name = name or _name(messages, reading, speaker, time, run)
    transcript = Transcript(reading, name, speaker=speaker, customer=customer, run=run)
    transcript.context = reading.context(first_word(record, "project", "context"))
    transcript.move_to(row, time)
    read_content(transcript, "system", record.get("system"))
    reading.each(
        (row._replace(value=message) for message in messages), lambda each: read_message(transcript, each, each.value)
    )
    return transcript.close()


def _run(record: dict[str, Any]) -> dict[str, str]:
    run = {"family": family} if (family := word(record.get("family"))) else {}
    if record.get("outcome") not in (None, ""):
        if not (outcome := _OUTCOMES.get(str(record["outcome"]).strip().lower())):
            raise BadInputError('"outcome" is one of: success, partial, failure, aborted, unknown')
        run["outcome"] = outcome
    return run


def _time(record: dict[str, Any], reading: Reading) -> datetime | None:
    return reading.time(next((record[name] for name in _TIME if record.get(name)), None))


def read_message(transcript: Transcript, row: Row, value: object) -> None:
    reading, message = transcript.reading, respelt(as_dict(value))
    transcript.move_to(row, time := _time(message, reading))
    if time:  # the next day's log may open the same conversation with the same words
        transcript.chain = fingerprint(transcript.chain, time)
    kind, role = message.get("type"), ROLES.get(as_text(message.get("role")).strip().lower())
    name, content = word(message.get("name")), message.get("content")
    if kind == "function_call":  # the Responses API gives calls and results as items of their own
        transcript.call(word(message.get("call_id")), name or "unknown", message.get("arguments"))
    elif role == "tool" or kind == "function_call_output":
        text = result_text(message.get("output", content))
        failed = message.get("is_error") is True or message.get("status") == "error" or looks_failed(text)
        transcript.answer(first_word(message, "tool_call_id", "call_id"), text, failed, name)
    elif role:
        if role == "user" and not name and transcript.speaker.startswith(unnamed_speaker("")):
            reading.warn(UNNAMED)
        read_content(transcript, role, message.get("text") if content is None else content, name)
        read_calls(transcript, message)
    elif kind or "role" in message:
        reading.skip(f"{label(kind or message['role'])} rows")
    else:
        raise BadInputError('a message is an object with "role" and "content"')
