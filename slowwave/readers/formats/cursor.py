"""Cursor's agent transcripts. They hold calls but no results, and a time only inside a prompt."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import Any

from slowwave.model.errors import BadInputError
from slowwave.model.item import OWNER
from slowwave.readers.blocks import label, read_content
from slowwave.readers.reading import Reading, Row, as_dict, as_text, dicts
from slowwave.readers.transcript import Transcript

_TIME = re.compile(r"<timestamp>([^<]{0,80})</timestamp>")


def matches(record: dict[str, Any]) -> bool:
    return "role" in record and "type" not in record and "content" in as_dict(record.get("message"))


def read(rows: Iterable[Row], reading: Reading) -> None:
    path, speaker = Path(reading.source), reading.options.get("speaker") or OWNER
    transcript = Transcript(reading, path.name.partition(".")[0], speaker=speaker)
    if "agent-transcripts" in path.parts[1:]:
        transcript.work_in(_folder_named(path.parts[path.parts.index("agent-transcripts") - 1]))

    def read_row(row: Row) -> None:
        record = as_dict(row.value)
        role, content = record.get("role"), as_dict(record.get("message")).get("content")
        transcript.move_to(row)
        if role == "user" and not any(block.get("type") == "tool_result" for block in dicts(content)):
            text = as_text(content) or "\n".join(as_text(block.get("text")) for block in dicts(content))
            _read_prompt(transcript, row, "delegator" if "subagents" in path.parts else "user", text)
        elif role in ("user", "assistant"):
            read_content(transcript, role, content)
        else:
            reading.skip(f"{label(role or record.get('type'))} rows")

    reading.each(rows, read_row)
    transcript.close()


def _read_prompt(transcript: Transcript, row: Row, role: str, text: str) -> None:
    """What stands around the query, such as attached files and rules, is the editor's."""
    transcript.move_to(row, _time(text, transcript.reading))
    before, opening, rest = _TIME.sub("", text).partition("<user_query>")
    query, _, after = rest.partition("</user_query>")
    if opening:
        transcript.inject(before + after)
    transcript.say(role, query if opening else before)


def _time(prompt: str, reading: Reading) -> datetime | None:
    with suppress(BadInputError):
        return reading.time(re.sub("[()]", "", found[1])) if (found := _TIME.search(prompt)) else None
    return None


def _folder_named(slug: str) -> str:
    """Cursor writes a path with a hyphen for every sign, so only the disk can tell "my-app" from "my/app"."""
    folder, rest = Path("/"), _slug(slug)
    while rest:
        inner: list[Path] = []
        with suppress(OSError):
            inner = [each for each in folder.iterdir() if f"{rest}-".startswith(f"{_slug(each.name)}-")]
        if not (inner := [each for each in inner if each.is_dir()]):
            return str(folder / rest)
        folder = max(inner, key=lambda each: (len(_slug(each.name)), each.name))
        rest = rest[len(_slug(folder.name)) + 1 :]
    return str(folder)


def _slug(name: str) -> str:
    return re.sub(r"[^A-Za-z0-9]+", "-", name).strip("-")
