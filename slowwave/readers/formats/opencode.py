"""OpenCode's database, and the sessions that it exports."""

import sqlite3
from collections.abc import Iterable, Iterator
from typing import Any

from slowwave.model.errors import BadInputError
from slowwave.model.item import OWNER
from slowwave.readers.blocks import label, result_text
from slowwave.readers.databases import columns_of
from slowwave.readers.lines import DECODER, not_json
from slowwave.readers.reading import Mark, Reading, Row, as_dict, as_text, dicts, word
from slowwave.readers.transcript import Transcript

_SESSIONS = """
SELECT id, directory, parent_id,
       (SELECT count(*) || ' ' || max(time_updated) FROM part WHERE session_id = session.id) || ' ' ||
       (SELECT max(time_updated) FROM message WHERE session_id = session.id)
FROM session ORDER BY time_created, id"""


def matches(record: dict[str, Any]) -> bool:
    return "id" in as_dict(record.get("info")) and any("parts" in each for each in dicts(record.get("messages")))


def read(rows: Iterable[Row], reading: Reading) -> None:
    def read_export(row: Row) -> None:
        if not matches(record := as_dict(row.value)):
            raise BadInputError('a session is an object with "info" and "messages"')
        _read_session(record["info"], (row._replace(value=each) for each in record["messages"]), reading)

    reading.each(rows, read_export)


def holds_sessions(db: sqlite3.Connection) -> bool:
    return "directory" in columns_of(db, "session") and columns_of(db, "part") >= {"message_id", "data"}


def read_database(db: sqlite3.Connection, reading: Reading) -> None:
    """Reads the sessions that have changed since the last read."""
    before, reading.start = reading.start.state.get("sizes", {}), Mark()
    sessions = db.execute(_SESSIONS).fetchall()
    for id, folder, parent, size in sessions:
        if before.get(id) != size:
            _read_session({"id": id, "directory": folder, "parentID": parent}, _messages(db, id, reading), reading)
    reading.resume = Mark(state={"sizes": {id: size for id, _, _, size in sessions}})


def _messages(db: sqlite3.Connection, session: str, reading: Reading) -> Iterator[Row]:
    """In the shape of an export."""
    query = "SELECT id, data FROM message WHERE session_id = ? ORDER BY time_created, id"
    for place, (id, data) in enumerate(db.execute(query, [session]).fetchall(), 1):
        rows = db.execute("SELECT id, data FROM part WHERE message_id = ? ORDER BY id", [id])
        try:
            parts = [as_dict(DECODER.decode(as_text(part))) | {"id": part_id} for part_id, part in rows]
            yield Row(place, 0, {"info": DECODER.decode(as_text(data)), "parts": parts})
        except (ValueError, RecursionError) as error:
            reading.reject(place, not_json(error))


def _read_session(info: dict[str, Any], messages: Iterable[Row], reading: Reading) -> None:
    speaker = reading.options.get("speaker") or OWNER
    transcript = Transcript(reading, str(info["id"]), speaker=speaker, customer=reading.customer(info))
    transcript.work_in(as_text(info.get("directory")))
    reading.each(messages, lambda row: _read_message(transcript, row, "delegator" if info.get("parentID") else "user"))
    transcript.close()


def _read_message(transcript: Transcript, row: Row, prompter: str) -> None:
    reading, info = transcript.reading, as_dict(as_dict(row.value).get("info"))
    role = prompter if info.get("role") == "user" else "system" if info.get("summary") else "assistant"
    time = reading.time(as_dict(info.get("time")).get("created"))
    for part in dicts(as_dict(row.value).get("parts")):
        transcript.move_to(row, time, word(part.get("id")))
        if part.get("type") == "tool":
            _read_tool(transcript, part)
        elif part.get("type") != "text":
            reading.skip("thinking blocks" if part.get("type") == "reasoning" else f"{label(part.get('type'))} blocks")
        else:  # the client adds the content of attached files as synthetic text
            transcript.say(
                "system" if part.get("synthetic") or part.get("ignored") else role, as_text(part.get("text"))
            )


def _read_tool(transcript: Transcript, part: dict[str, Any]) -> None:
    state, id, tool = as_dict(part.get("state")), word(part.get("callID")), word(part.get("tool")) or "unknown"
    transcript.call(id, tool, state.get("input"))
    if state.get("status") in ("completed", "error"):
        failed = state["status"] == "error" or as_dict(state.get("metadata")).get("exit") not in (0, None)
        transcript.answer(id, result_text(state.get("output") or state.get("error")), failed, tool)
