"""Markdown journals: one note for each section."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

from markdown_it import MarkdownIt

from slowwave.model.item import OWNER, Item, make_id
from slowwave.model.times import parse_time
from slowwave.readers.reading import Reading

_DATE = re.compile(r"\d{4}-\d\d-\d\d")
_BLOCKS = MarkdownIt("commonmark").disable("inline")


def read_journal(path: Path, reading: Reading) -> Iterator[Item]:
    text = path.read_text(encoding="utf-8-sig")
    day = _date_in(path.name, reading) or _date_in(text[:200], reading)
    lines = text.split("\n")
    starts = sorted({0, *(token.map[0] for token in _BLOCKS.parse(text) if token.type == "heading_open" and token.map)})
    for start, end in zip(starts, [*starts[1:], len(lines)], strict=True):
        if section := "\n".join(lines[start:end]).strip():
            yield Item(
                id=make_id("note", path.name, day, section),
                kind="note",
                occurred_at=day or datetime.fromtimestamp(path.stat().st_mtime, UTC),
                time_exact=day is not None,
                text=section,
                actor=OWNER,
                origin="person",
                conversation=path.name,
                key=reading.source,
                source=reading.source,
                position=start + 1,
            )


def _date_in(text: str, reading: Reading) -> datetime | None:
    for found in _DATE.findall(text):
        with suppress(ValueError):
            return parse_time(datetime.fromisoformat(found), reading.zone)
    return None
