"""Reads a JSON document record by record, so that only one is in memory and each has its line."""

import codecs
import json
import re
from collections.abc import Iterator
from typing import IO, Any

from slowwave.model.errors import BadInputError
from slowwave.readers import limits
from slowwave.readers.lines import DECODER, NOT_TEXT, TOO_LARGE, not_json
from slowwave.readers.reading import Reading, Row, as_dict

# The keys under which exports keep their records, and those under which they group them.
_RECORDS = ("results", "memories", "conversations", "events", "data", "spans", "logRecords")
_GROUPS = ("resourceSpans", "scopeSpans", "resourceLogs", "scopeLogs")
_SPACE = re.compile(r"[\s\ufeff\x00\x1a]*")


def wraps_records(value: object) -> bool:
    record = as_dict(value)
    own = not record.keys().isdisjoint(("type", "messages", "role", "attributes"))
    return not own and any(isinstance(record.get(key), list) for key in (*_RECORDS, *_GROUPS))


def unwrapped(row: Row, resource: object = None) -> Iterator[Row]:
    """The records of a wrapper that is already parsed."""
    if not wraps_records(row.value):
        yield row
        return
    resource = row.value.get("resource", resource)
    for key, inner in row.value.items():
        for value in inner if key in (*_RECORDS, *_GROUPS) and isinstance(inner, list) else ():
            each = row._replace(value=value)
            yield from unwrapped(each, resource) if key in _GROUPS else [_with_resource(each, resource)]


def _with_resource(row: Row, resource: object) -> Row:
    return row._replace(value={"resource": resource, **row.value}) if resource and isinstance(row.value, dict) else row


def json_document(stream: IO[bytes], reading: Reading) -> Iterator[Row]:
    cursor = _Cursor(stream)
    try:
        while first := cursor.peek():
            if first == "[":
                yield from (cursor.row() for _ in cursor.entries("]"))
            else:
                yield from _object(cursor, None)
    except BadInputError as error:
        reading.reject(cursor.line, f"{error}. Nothing after it could be read.")


def _object(cursor: "_Cursor", resource: object) -> Iterator[Row]:
    if cursor.peek() != "{":
        yield cursor.row()
        return
    line, fields, wrapper = cursor.line, dict[str, Any](), False
    for _ in cursor.entries("}"):
        key = str(cursor.row().value)
        cursor.take(":")
        if cursor.peek() == "[" and wraps_records({**fields, key: []}) and key in (*_RECORDS, *_GROUPS):
            wrapper, resource = True, fields.get("resource", resource)
            for _ in cursor.entries("]"):
                yield from _object(cursor, resource) if key in _GROUPS else [_with_resource(cursor.row(), resource)]
        else:
            fields[key] = cursor.row().value
    if not wrapper or "messages" in fields:
        yield Row(line, 0, fields)


class _Cursor:
    def __init__(self, stream: IO[bytes]):
        self._stream, self._decoder = stream, codecs.getincrementaldecoder("utf-8")()
        self._text, self._place, self.line = "", 0, 1

    def peek(self) -> str:
        while True:
            self._advance(_SPACE.match(self._text, self._place).end())  # type: ignore[union-attr]
            if self._place < len(self._text) or not self._fill():
                return self._text[self._place : self._place + 1]

    def take(self, sign: str) -> None:
        if (found := self.peek()) != sign:
            raise BadInputError(f"not JSON: expecting '{sign}'" if found else "the file stops in the middle")
        self._place += 1

    def entries(self, closing: str) -> Iterator[None]:
        """Stops before each entry of the array or object that opens here."""
        self._place += 1
        while self.peek() != closing:
            yield
            if self.peek() != closing:
                self.take(",")
        self._place += 1

    def row(self) -> Row:
        self.peek()
        while True:
            try:
                value, end = DECODER.raw_decode(self._text, self._place)
            except json.JSONDecodeError as error:
                cut_short = error.msg.startswith("Unterminated") or error.pos > len(self._text) - 16
                if cut_short and self._fill():
                    continue
                self._advance(error.pos)
                raise BadInputError(not_json(error, column=False)) from None
            except (ValueError, RecursionError) as error:
                raise BadInputError(not_json(error)) from None
            if not isinstance(value, int | float) or end < len(self._text) - 2 or not self._fill():
                row = Row(self.line, 0, value)
                self._advance(end)
                return row

    def _advance(self, place: int) -> None:
        self.line += self._text.count("\n", self._place, place)
        self._place = place

    def _fill(self) -> bool:
        held = len(self._text) - self._place
        if held > limits.RECORD_BYTES:
            raise BadInputError(TOO_LARGE)
        if not (block := self._stream.read(max(1 << 20, min(held, limits.RECORD_BYTES + 1 - held)))):
            return False
        try:
            self._text, self._place = self._text[self._place :] + self._decoder.decode(block), 0
        except UnicodeDecodeError as error:
            self.line += self._text.count("\n", self._place) + error.object.count(b"\n", 0, error.start)
            raise BadInputError(NOT_TEXT.removesuffix(".")) from None
        return True
