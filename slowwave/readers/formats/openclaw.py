"""OpenClaw's transcripts, as JSON Lines or in its SQLite database."""

import json
import re
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, suppress
from pathlib import Path, PurePath
from typing import Any

from slowwave.model.item import OWNER
from slowwave.readers.blocks import ROLES, label, read_content, result_text
from slowwave.readers.lines import DECODER, not_json
from slowwave.readers.project import project_of
from slowwave.readers.reading import (
    Mark,
    Reading,
    Row,
    UnknownFormatError,
    UnreadableError,
    as_dict,
    as_text,
    first_word,
    word,
)
from slowwave.readers.threads import Threads

_METADATA = re.compile(r"^(Conversation info|Sender) \(untrusted metadata\):\s*```json\n([^`]{0,20000})```", re.M)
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
            known.update(id=session or word(record.get("id")), project=None if ".openclaw" in cwd else project_of(cwd))
            known["customer"] = reading.customer(record)
            return None
        if record.get("type") != "message" or role is None:
            return reading.skip(f"{label(message.get('role') or record.get('type'))} rows")
        if message.get("model") == "delivery-mirror" or (role == "assistant" and result_text(content) in _SILENCE):
            return reading.skip("delivery records")
        sender = _sender(content) if role == "user" else {}
        known["customer"] = reading.customer(record, message, sender) or known.get("customer")
        name, speaker = known["id"] or PurePath(reading.source).stem, reading.options.get("speaker")
        transcript = threads.get(name, known["customer"], speaker=speaker or known["customer"] or OWNER)
        transcript.context = reading.context(known.get("project"))
        time = reading.time(record.get("timestamp") or message.get("timestamp") or record.get("created_at"))
        # Ids are short, and forks copy them with their times.
        transcript.move_to(row, time, f"{record['id']} {time or name}" if word(record.get("id")) else None)
        if role == "tool":
            failed = message.get("isError") is True or as_dict(message.get("details")).get("status") == "error"
            tool = word(message.get("toolName"))
            return transcript.answer(word(message.get("toolCallId")), result_text(content), failed, tool)
        in_group = sender.get("is_group_chat") or sender.get("group_subject")
        member = first_word(sender, "name", "sender", "label", "sender_id") or f"user@{name}" if in_group else None
        return read_content(transcript, role, content, member)

    reading.each(rows, read_row)
    threads.close(session=known)


def _sender(content: object) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for _, fields in _METADATA.findall(result_text(content)):
        with suppress(ValueError):
            found = as_dict(json.loads(fields)) | found
    return found


def read_database(path: Path, reading: Reading) -> None:
    """Reads the sessions that have changed since the last read."""
    # Even a read-only connection makes a log beside the database. With no log there, nobody is writing.
    mode = "mode=ro" if Path(f"{path}-wal").exists() else "immutable=1"
    before, reading.start = reading.start.state.get("sizes", {}), Mark()
    try:
        with closing(sqlite3.connect(f"{path.as_uri()}?{mode}", uri=True)) as db:
            db.text_factory = lambda raw: raw.decode(errors="replace")
            if not db.execute("SELECT 1 FROM sqlite_master WHERE name = 'transcript_events'").fetchone():
                raise UnknownFormatError("it is a database with no transcript_events table")
            query = "SELECT session_id, count(*) || ' ' || max(seq) FROM transcript_events GROUP BY 1 ORDER BY 1"
            sizes = db.execute(query).fetchall()
            for session, size in sizes:
                if before.get(str(session)) != size:
                    read(_events(db, session, reading), reading, str(session))
    except sqlite3.Error as error:
        raise UnreadableError(f"the database cannot be read: {error}") from None
    reading.resume = Mark(state={"sizes": {str(session): size for session, size in sizes}})


def _events(db: sqlite3.Connection, session: object, reading: Reading) -> Iterator[Row]:
    query = (
        "SELECT coalesce(CAST(seq AS INTEGER), 0), CAST(event_json AS TEXT), created_at FROM transcript_events "
        "WHERE session_id IS ? ORDER BY seq"
    )
    for seq, text, created in db.execute(query, [session]):
        try:
            yield Row(seq, 0, {"created_at": created, **as_dict(DECODER.decode(text or ""))})
        except (ValueError, RecursionError) as error:
            reading.reject(seq, not_json(error))
