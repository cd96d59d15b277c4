"""OpenClaw's transcripts, as JSON Lines."""

import json
import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import PurePath
from typing import Any

from slowwave.model.item import OWNER, unnamed_speaker
from slowwave.readers.blocks import ROLES, label, read_content, result_text
from slowwave.readers.reading import Reading, Row, as_dict, as_text, first_word, word
from slowwave.readers.threads import Threads
from slowwave.text.names import name_key

_METADATA = re.compile(
    r"(?:Conversation info|Sender)(?: \(untrusted metadata\):|: ⟦openclaw:ctx⟧)\s*```json\n([^`]{0,20000})```"
)
_ROUTED = {"inter_session": "delegator", "internal_system": "system"}
_SILENCE = ("HEARTBEAT_OK", "NO_REPLY")


def matches(record: dict[str, Any]) -> bool:
    header = record.get("type") == "session" and "id" in record
    return header or (record.get("type") == "message" and "role" in as_dict(record.get("message")))


def read(rows: Iterable[Row], reading: Reading, session: str | None = None) -> None:
    threads, known = Threads(reading), {"id": session, **reading.start.state.get("session", {})}

    def read_row(row: Row) -> None:
        record = as_dict(row.value)
        message = as_dict(record.get("message"))
        role, content = ROLES.get(as_text(message.get("role")).lower()), message.get("content")
        if record.get("type") == "session":
            cwd = as_text(record.get("cwd"))
            # The assistant's own workspace is where it always runs, and is no project.
            known.update(id=session or word(record.get("id")), folder=None if ".openclaw" in cwd else cwd)
            known["customer"] = reading.customer(record)
            return None
        if record.get("type") == "session_start":  # Droid writes the same rows under this header
            known["folder"] = as_text(record.get("cwd"))
            return None
        if record.get("type") != "message" or role is None:
            return reading.skip(f"{label(message.get('role') or record.get('type'))} rows")
        if message.get("model") == "delivery-mirror" or (role == "assistant" and result_text(content) in _SILENCE):
            return reading.skip("delivery records")
        sender = _sender(message) if role == "user" else {}
        known["customer"] = reading.customer(record, message, sender) or known.get("customer")
        name, speaker = known["id"] or PurePath(reading.source).stem, reading.options.get("speaker")
        transcript = threads.get(name, known["customer"], speaker=speaker or known["customer"] or OWNER)
        transcript.work_in(known.get("folder"))
        if "project" in known:  # a read that an earlier release began
            transcript.context = reading.context(known["project"])
        time = reading.time(record.get("timestamp") or message.get("timestamp") or record.get("created_at"))
        # Ids are short, and forks copy them with their times.
        transcript.move_to(row, time, f"{record['id']} {time or name}" if word(record.get("id")) else None)
        if role == "tool":
            failed = message.get("isError") is True or as_dict(message.get("details")).get("status") == "error"
            tool = word(message.get("toolName"))
            return transcript.answer(word(message.get("toolCallId")), result_text(content), failed, tool)
        if role == "user":
            role = _ROUTED.get(as_text(as_dict(message.get("provenance")).get("kind")), role)
        return read_content(transcript, role, content, _guest(sender, name) if role == "user" else None)

    reading.each(rows, read_row)
    threads.close(session=known)


def _sender(message: dict[str, Any]) -> dict[str, Any]:
    """What the gateway knows of who wrote: in blocks before the text, and in newer releases beside it."""
    found: dict[str, Any] = {}
    for fields in _METADATA.findall(result_text(message.get("content"))):
        with suppress(ValueError, RecursionError):
            found = as_dict(json.loads(fields)) | found  # the gateway's blocks come first; a later one may be typed
    flags = as_dict(message.get("__openclaw"))
    return as_dict(found.get("sender")) | found | flags | {"senderIsOwner": flags.get("senderIsOwner")}


def _guest(sender: dict[str, Any], conversation: str) -> str | None:
    """The name of a speaker who is not known to be the owner."""
    owner, in_group = sender["senderIsOwner"], sender.get("is_group_chat") or sender.get("group_subject")
    if owner is True or (owner is None and not in_group):
        return None
    name = first_word(sender, "senderName", "name", "sender", "label", "senderId", "sender_id")
    return name if name and name_key(name) != OWNER else unnamed_speaker(conversation)
