"""Claude Code's transcripts. Standard library only: the capture hook uses it."""

from collections.abc import Iterable
from functools import cache
from pathlib import PurePath
from typing import Any

from slowwave.model.item import OWNER
from slowwave.readers.blocks import label, read_content
from slowwave.readers.origins import command_in
from slowwave.readers.project import project_of
from slowwave.readers.reading import Reading, Row, as_dict, as_text, word
from slowwave.readers.threads import Threads

_BOOKKEEPING = ("summary", "file-history-snapshot")


def matches(record: dict[str, Any]) -> bool:
    spoken = record.get("type") in ("user", "assistant") and isinstance(record.get("message"), dict)
    return spoken or ("type" in record and "sessionId" in record) or record.get("type") in _BOOKKEEPING


def read(rows: Iterable[Row], reading: Reading) -> None:
    threads, seen, project = Threads(reading), set[int](), cache(project_of)
    speaker = reading.options.get("speaker") or OWNER

    def read_row(row: Row) -> None:
        record = as_dict(row.value)
        role, content = _speech(record)
        if role is None:
            return reading.skip(f"{label(record.get('type'))} rows")
        if (uuid := word(record.get("uuid"))) and hash(uuid) in seen:
            return reading.skip("rows that a resumed session repeats")
        seen.add(hash(uuid))
        conversation = word(record.get("sessionId")) or PurePath(reading.source).stem
        if record.get("isSidechain"):
            conversation += f"/{word(record.get('agentId')) or 'sidechain'}"
        transcript = threads.get(conversation, reading.customer(record), speaker=speaker)
        transcript.move_to(row, reading.time(record.get("timestamp")), uuid)
        if cwd := as_text(record.get("cwd")):
            transcript.context = reading.context(project(cwd))
        read_content(transcript, role, content)
        if role == "user" and (command := command_in(as_text(content))):
            transcript.aim(command)
        return None

    reading.each(rows, read_row)
    threads.close()


def _speech(record: dict[str, Any]) -> tuple[str | None, object]:
    """Whose words the row holds, and the words. Many rows of type user are not the person's."""
    kind, content = record.get("type"), as_dict(record.get("message")).get("content")
    if kind == "assistant":
        return "system" if record.get("isApiErrorMessage") else "assistant", content
    flags = record
    if as_dict(record.get("attachment")).get("type") == "queued_command":  # typed while the agent was working
        flags = record | record["attachment"]
        content = flags.get("prompt")
    elif kind != "user":
        return None, None
    human = as_dict(flags.get("origin")).get("kind") in (None, "human") and flags.get("commandMode") in (None, "prompt")
    if flags.get("isMeta") or flags.get("isCompactSummary") or not human:
        return "system", content
    return "delegator" if flags.get("isSidechain") else "user", content
