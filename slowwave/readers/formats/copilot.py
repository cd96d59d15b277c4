"""The event log of GitHub Copilot CLI."""

import re
from collections.abc import Iterable
from pathlib import PurePath
from typing import Any

from slowwave.model.item import OWNER
from slowwave.readers.blocks import label, result_text
from slowwave.readers.reading import Reading, Row, as_dict, as_text, first_word, word
from slowwave.readers.threads import Threads
from slowwave.readers.transcript import Transcript

_EVENT = re.compile(r"(?:session|user|assistant|tool|system|subagent|hook)\.\w+")
_EXIT = re.compile(r"<[^<>\n]{0,80}exit code (-?\d+)>\s*\Z")


def matches(record: dict[str, Any]) -> bool:
    return isinstance(record.get("data"), dict) and bool(_EVENT.fullmatch(as_text(record.get("type"))))


def read(rows: Iterable[Row], reading: Reading) -> None:
    threads, session = Threads(reading), dict(reading.start.state.get("session", {}))

    def read_row(row: Row) -> None:
        event = as_dict(row.value)
        kind, data = as_text(event.get("type")), as_dict(event.get("data"))
        if kind == "session.start":
            session["id"] = word(data.get("sessionId"))
        place = data if kind == "session.context_changed" else as_dict(data.get("context"))
        if kind.startswith("session.") and place.get("cwd"):
            session.update(folder=as_text(place["cwd"]), branch=as_text(place.get("branch")))
        name = session.get("id") or PurePath(reading.source).parent.name
        if subagent := word(event.get("agentId")) or word(data.get("parentToolCallId")):
            name += f"/{subagent}"
        transcript = threads.get(name, reading.customer(data), speaker=reading.options.get("speaker") or OWNER)
        transcript.work_in(session.get("folder"), session.get("branch"))
        transcript.move_to(row, reading.time(event.get("timestamp")), word(event.get("id")))
        _read_event(transcript, kind, data, "delegator" if subagent else "user")

    reading.each(rows, read_row)
    threads.close(session=session)


def _read_event(transcript: Transcript, kind: str, data: dict[str, Any], prompter: str) -> None:
    text, call_id = as_text(data.get("content")), word(data.get("toolCallId"))
    if kind == "user.message":  # a source names the agent, the skill or the routine that wrote it
        source = as_text(data.get("source")) or "user"
        transcript.say(prompter if source == "user" else "delegator" if source.startswith("agent-") else "system", text)
    elif kind in ("assistant.message", "system.message"):
        transcript.say(kind.partition(".")[0], text)
    elif kind == "tool.execution_start":
        transcript.call(call_id, first_word(data, "toolName") or "unknown", data.get("arguments"))
    elif kind == "tool.execution_complete":
        text = result_text(as_dict(data.get("result")).get("content") or as_dict(data.get("error")).get("message"))
        failed = data.get("success") is False
        if ending := _EXIT.search(text):  # `success` only says that the shell ran
            failed |= ending[1] != "0"
            text = text[: ending.start()] + (f"Exit code {ending[1]}" if failed else "")
        transcript.answer(call_id, text.strip(), failed)
    else:
        transcript.reading.skip(f"{label(kind)} rows")
