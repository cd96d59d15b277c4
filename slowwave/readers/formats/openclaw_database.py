"""OpenClaw's transcripts in its SQLite database."""

import sqlite3
from collections.abc import Iterator
from io import BytesIO
from typing import Any

from slowwave.model.errors import BadInputError
from slowwave.readers import limits
from slowwave.readers.databases import columns_of
from slowwave.readers.files import File
from slowwave.readers.formats import openclaw
from slowwave.readers.lines import DECODER, TOO_LARGE, not_json
from slowwave.readers.reading import Mark, Reading, Row, UnknownFormatError, as_dict, as_text


def read(db: sqlite3.Connection, reading: Reading) -> None:
    """Reads the sessions that have changed since the last read."""
    if not columns_of(db, "transcript_events") >= {"session_id", "seq", "event_json"}:
        raise UnknownFormatError("it is a database without OpenClaw's transcript_events table, or OpenCode's sessions")
    before, reading.start = reading.start.state.get("sizes", {}), Mark()
    query = "SELECT session_id, count(*) || ' ' || max(seq) FROM transcript_events GROUP BY 1 ORDER BY 1"
    sizes = db.execute(query).fetchall()
    for session, size in sizes:
        if before.get(str(session)) != size:
            openclaw.read(_events(db, session, reading), reading, str(session))
    reading.resume = Mark(state={"sizes": {str(session): size for session, size in sizes}})


def _events(db: sqlite3.Connection, session: object, reading: Reading) -> Iterator[Row]:
    rows = db.execute("SELECT * FROM transcript_events WHERE session_id IS ? ORDER BY seq", [session])
    names = [column[0] for column in rows.description]
    for values in rows:
        row = dict(zip(names, values, strict=True))
        seq = row["seq"] if isinstance(row["seq"], int) else 0
        try:
            yield Row(seq, 0, {"created_at": row.get("created_at"), **as_dict(DECODER.decode(_text(row)))})
        except BadInputError as error:
            reading.reject(seq, str(error))
        except (ValueError, RecursionError) as error:
            reading.reject(seq, not_json(error))


def _text(row: dict[str, Any]) -> str:
    """Newer releases compress the larger events."""
    text = row.get("event_json")
    if text is None and isinstance(packed := row.get("event_zstd"), bytes):
        with File("", "", len(packed), None, lambda: BytesIO(packed)).unpacked() as stream:
            if len(text := stream.read(limits.RECORD_BYTES + 1)) > limits.RECORD_BYTES:
                raise BadInputError(TOO_LARGE)
    return text.decode(errors="replace") if isinstance(text, bytes) else as_text(text)
