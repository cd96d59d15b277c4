"""Tells a file's format from its content, and hands the file to that format's reader."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from itertools import chain
from pathlib import Path
from typing import Any, Protocol

from slowwave.model.errors import BadInputError
from slowwave.readers import databases, native
from slowwave.readers.documents import json_document, unwrapped, wraps_records
from slowwave.readers.files import File
from slowwave.readers.formats import (
    aider,
    chatgpt,
    claude_ai,
    claude_code,
    cline,
    cline_sessions,
    codex,
    copilot,
    cursor,
    gemini,
    mem0,
    messages,
    notes,
    openclaw,
    openclaw_database,
    opencode,
    otel,
    table,
)
from slowwave.readers.ledger import Ledger
from slowwave.readers.lines import DECODER, json_lines
from slowwave.readers.reading import Mark, Reading, Row, UnknownFormatError, as_dict, dicts
from slowwave.warehouse.space import Space

ENTRY_POINTS = "slowwave.readers"


class RecordFormat(Protocol):
    def matches(self, record: dict[str, Any]) -> bool: ...

    def read(self, rows: Iterable[Row], reading: Reading) -> None: ...


class Plugin(Protocol):
    """What an entry point of the group `slowwave.readers` names: a module, or any object like it."""

    def detect(self, path: Path, head: bytes) -> bool: ...

    def read(self, path: Path) -> Iterable[dict[str, Any]]:
        """Yields native events, or conversations as {"messages": [...]}."""


# A record belongs to the first that matches it.
_RECORD_FORMATS: dict[str, RecordFormat] = {
    "codex": codex,
    "openclaw": openclaw,
    "chatgpt": chatgpt,
    "claude-ai": claude_ai,
    "gemini": gemini,
    "copilot": copilot,
    "opencode": opencode,
    "cursor": cursor,
    "cline": cline,
    "cline-sessions": cline_sessions,
    "claude-code": claude_code,
    "mem0": mem0,
    "messages": messages,
    "native": native,
    "otel": otel,
}
FORMATS = (*sorted(_RECORD_FORMATS), "aider", "csv", "markdown", "text")
_ALIASES = {
    "openai": "messages",
    "anthropic": "messages",
    "tsv": "csv",
    "md": "markdown",
    "txt": "text",
    "roo": "cline",
}
_LIVE = (
    "claude-code",
    "codex",
    "openclaw",
    "gemini",
    "copilot",
    "cursor",
)  # their hosts may be in the middle of a line
_JSON_LINES, _TABLES = (".jsonl", ".ndjson"), (".csv", ".tsv", ".tab")
_MARKDOWN, _TEXT = (".md", ".markdown", ".mdx"), (".txt", ".text")
_SAMPLE = 30


@cache
def plugins() -> dict[str, Callable[[], Plugin]]:
    from importlib.metadata import entry_points

    return {point.name: point.load for point in entry_points(group=ENTRY_POINTS)}


def known_format(name: str) -> str:
    plain = _ALIASES.get(name.lower(), name.lower().replace("_", "-"))
    if plain not in FORMATS and name not in plugins():
        raise BadInputError(f'"{name}" is no format. Use one of: {", ".join([*FORMATS, *plugins()])}.')
    return plain if plain in FORMATS else name


def read_file(file: File, reading: Reading, space: Space, ledger: Ledger, *, named: bool) -> None:
    """`named` is whether the user named this very file. In a folder, only what looks like memory is read."""
    reading.format = reading.options.get("format") or reading.format or _plugin_for(file, reading)
    if reading.format in plugins() and reading.format not in FORMATS:
        return _read_with_plugin(file, reading, reading.format)
    if file.is_database and file.path:
        return _read_database(file.path, reading)
    if reading.format == "aider" or ("format" not in reading.options and aider.matches(file)):
        reading.format = "aider"
        return aider.read(file, reading)
    reading.format = reading.format or _text_format(file, named)
    if reading.format == "csv":
        return table.read(file, reading, named=named)
    if reading.format in ("markdown", "text"):
        return notes.read(file, reading, space, ledger, plain=reading.format == "text")
    return _read_json(file, reading, named)


def _read_database(path: Path, reading: Reading) -> None:
    with databases.opened(path) as db:
        reading.format = "opencode" if opencode.holds_sessions(db) else "openclaw"
        (opencode.read_database if reading.format == "opencode" else openclaw_database.read)(db, reading)


def _text_format(file: File, named: bool) -> str | None:
    """None for JSON, whose format lies in its records."""
    start = file.head.lstrip()
    opens_json = bool(re.match(r'\{\s*"(?:[^"\\\n]|\\.)*"\s*:|\[\s*(?:\[\s*)?\{\s*"', start))
    if opens_json or file.suffix in (".json", *_JSON_LINES):
        if file.suffix not in (*_MARKDOWN, *_TEXT) or _format_of(_parsed(start.partition("\n")[0])) or start[0] == "[":
            return None
        if start.partition("\n")[0].strip() == "{" and file.suffix in _TEXT:
            return None
    if file.suffix in _MARKDOWN:
        return "markdown"
    if file.suffix in _TABLES or table.matches(file.head):
        return "csv"
    if not named and file.suffix not in _TEXT:
        raise UnknownFormatError("it is of no known format")
    records = [_format_of(_parsed(line)) for line in start.split("\n")[:_SAMPLE] if line.strip()]
    if sum(map(bool, records)) * 2 > len(records):
        return None
    return "markdown" if re.search(r"(?m)^#{1,3} \S", start) else "text"


def _parsed(line: str) -> object:
    try:
        return DECODER.decode(line.strip().removesuffix(","))
    except (ValueError, RecursionError):
        return None


def _is_line_by_line(file: File) -> bool:
    first, _, rest = file.head.strip().partition("\n")
    if isinstance(value := _parsed(first), dict | list):
        return bool(rest) or (isinstance(value, dict) and not wraps_records(value))
    if first.startswith("[") or re.fullmatch(r"\{\s*", first):
        return False
    if not rest:  # one long line, or a broken one
        return file.suffix in _JSON_LINES or len(first) < 10_000
    lines = rest.split("\n")[:_SAMPLE]
    wrapping = first.rstrip().endswith(("[", ","))
    return not wrapping and (file.suffix in _JSON_LINES or any(line[:1] == "{" and _parsed(line) for line in lines))


def _read_json(file: File, reading: Reading, named: bool) -> None:
    by_line = _is_line_by_line(file)
    if not by_line:
        reading.start, reading.seen = Mark(), 0
    with file.text(reading.start.offset) as stream:
        if by_line:
            rows = (each for row in json_lines(stream, reading) for each in unwrapped(row))
            read_records(rows, reading, named)
        else:
            read_records(json_document(stream, reading), reading, named)
            reading.resume = None
    if reading.torn and reading.format in _LIVE:
        reading.skip("last lines that are still being written")
    elif reading.torn:
        reading.reject(*reading.torn)


def _format_of(value: object) -> str | None:
    if isinstance(value, list):
        return "messages" if any(map(messages.matches, dicts(value))) else None
    return next((name for name, format in _RECORD_FORMATS.items() if format.matches(as_dict(value))), None)


def read_records(rows: Iterator[Row], reading: Reading, named: bool = True) -> None:
    sample: list[Row] = []
    if reading.format not in _RECORD_FORMATS:
        votes: Counter[str] = Counter()
        for row in rows:
            sample.append(row)
            votes.update(filter(None, [_format_of(row.value)]))
            large = row.offset > 4_000_000 or votes.keys() & {"chatgpt", "claude-ai"}  # few of those fit in memory
            if len(sample) >= _SAMPLE or (votes and large):
                break
        if votes["cline"] and reading.written is None:  # a program's own list of messages, whatever it quotes
            votes["messages"] += votes.pop("cline")
        # Most rows of Cline, and of Codex's earliest rollouts, are plain messages.
        if host := next((name for name in ("codex", "cline") if votes[name]), None):
            votes[host] += votes.pop("messages", 0)
        # Claude Code's rows are known by a field that a user's events may carry too.
        if votes["claude-code"] and all(native.matches(as_dict(row.value)) for row in sample):
            votes = Counter(["native"])
        typed = any("type" in as_dict(row.value) for row in sample) or reading.written is None
        if not votes and not named:
            raise UnknownFormatError("it is JSON of no known format")
        if not votes and sample and not typed:
            reading.reject(
                sample[0].line,
                f'it is JSON of no known format: an event has a "type", a message a "role". '
                f"To name the format, use --format with one of: {', '.join(sorted(_RECORD_FORMATS))}.",
            )
            return
        if not sample:
            return
        reading.format = max(votes, key=votes.__getitem__, default="native")
    _RECORD_FORMATS[reading.format or ""].read(chain(sample, rows), reading)


def _plugin_for(file: File, reading: Reading) -> str | None:
    for name, load in plugins().items() if file.path else ():
        try:
            with file.opener() as stream:
                if file.path and load().detect(file.path, stream.read(1 << 16)):
                    return name
        except Exception as error:  # someone else's code must not stop the built-in readers
            reading.warn(f'The reader "{name}" failed and was not used: {error!r}')
    return None


def _read_with_plugin(file: File, reading: Reading, name: str) -> None:
    def rows(path: Path) -> Iterator[Row]:
        try:
            yield from (Row(place, 0, record) for place, record in enumerate(plugins()[name]().read(path), 1))
        except Exception as error:
            reading.reject(None, f'the reader "{name}" failed: {error!r}')

    if file.path is None:
        raise BadInputError(f'the reader "{name}" cannot look inside an archive. Unpack it first.')
    reading.format = None
    read_records(rows(file.path), reading)
    reading.format, reading.resume = name, None
