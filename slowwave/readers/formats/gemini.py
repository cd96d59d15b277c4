"""Gemini CLI's chats: one JSON document, or a log in which a message is written again each time that it changes."""

import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from slowwave.model.item import OWNER
from slowwave.readers.blocks import label, read_content, result_text
from slowwave.readers.dialects import function_response
from slowwave.readers.reading import Reading, Row, as_dict, as_text, dicts, word
from slowwave.readers.transcript import Transcript

_ATTACHED = "--- Content from referenced files ---"
_WRAPPING = re.compile(r"\A<untrusted_context>\n|\n</untrusted_context>\Z|\nProcess Group PGID: .*")
_EXIT = re.compile(r"^Exit Code: -?[1-9]", re.MULTILINE)


def matches(record: dict[str, Any]) -> bool:
    header = "sessionId" in record and ("projectHash" in record or "startTime" in record)
    return header or record.get("type") == "gemini" or "$set" in record or "$rewindTo" in record


def read(rows: Iterable[Row], reading: Reading) -> None:
    chat = _Chat(reading)
    reading.each(rows, chat.replay)
    chat.close()


class _Chat:
    def __init__(self, reading: Reading):
        self._reading = reading
        self._header: dict[str, Any] = {}
        self._messages: dict[str, Row] = {}

    def replay(self, row: Row) -> None:
        record = as_dict(row.value)
        if "sessionId" in record and "type" not in record:
            if self._header.get("sessionId") not in (None, record["sessionId"]):
                self.close()
            self._header = record
        if "$rewindTo" in record:
            self._rewind(word(record["$rewindTo"]))
        held = record.get("messages") or as_dict(record.get("$set")).get("messages")
        for message in [record] if "type" in record else dicts(held):
            if (id := word(message.get("id")) or f"#{len(self._messages)}") in self._messages:
                self._reading.skip("earlier states of messages")
            self._messages[id] = row._replace(value=message)
            self._reading.hold()

    def _rewind(self, id: str | None) -> None:
        while id in self._messages:
            self._messages.popitem()
            self._reading.skip("abandoned edits")

    def close(self) -> None:
        reading, source = self._reading, Path(self._reading.source)
        name, speaker = word(self._header.get("sessionId")) or source.stem, reading.options.get("speaker") or OWNER
        transcript = Transcript(reading, name, speaker=speaker, customer=reading.customer(self._header))
        transcript.work_in(_project_root(source))
        reading.each(self._messages.values(), lambda row: self._read_message(transcript, row))
        transcript.close()
        self._messages = {}

    def _read_message(self, transcript: Transcript, row: Row) -> None:
        message, kind = row.value, row.value.get("type")
        transcript.move_to(row, self._reading.time(message.get("timestamp")), word(message.get("id")))
        if kind == "user":
            typed = _text(message.get("displayContent") or message.get("content")).partition(_ATTACHED)[0]
            transcript.say("delegator" if self._header.get("kind") == "subagent" else "user", typed)
        elif kind in ("gemini", "model"):
            read_content(transcript, "assistant", _text(message.get("content")))
            for call in dicts(message.get("toolCalls")):
                _read_call(transcript, call)
        else:
            self._reading.skip(f"{label(kind)} rows")


def _text(content: object) -> str:
    """Calls and results are among the parts too, and `toolCalls` holds both."""
    parts = dicts(content if isinstance(content, list) else [content])
    return as_text(content) or "".join(as_text(part.get("text")) for part in parts if not part.get("thought"))


def _read_call(transcript: Transcript, call: dict[str, Any]) -> None:
    id, tool = word(call.get("id")), word(call.get("name")) or "unknown"
    transcript.call(id, tool, call.get("args"))
    if call.get("status") in ("success", "error", "cancelled"):
        replies = (
            as_dict(part["functionResponse"]) for part in dicts(call.get("result")) if "functionResponse" in part
        )
        text, failed = next(map(function_response, replies), (result_text(call.get("result")), False))
        # A command that exits with an error still has the status "success".
        failed |= call["status"] != "success" or (tool == "run_shell_command" and bool(_EXIT.search(text)))
        transcript.answer(id, _WRAPPING.sub("", text), failed, tool)


def _project_root(chat: Path) -> str | None:
    """The client notes it beside the folder of chats."""
    for folder in chat.parents[:3]:
        with suppress(OSError, ValueError):
            return (folder / ".project_root").read_text(encoding="utf-8").strip()
    return None
