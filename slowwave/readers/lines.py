"""Reads a stream line by line, from where the last read stopped. Standard library only."""

import json
from collections.abc import Iterator
from typing import IO

from slowwave.readers import limits
from slowwave.readers.reading import TOO_DEEP, Mark, Reading, Row

DECODER = json.JSONDecoder(strict=False)  # a raw tab in a string is no reason to lose a line
TOO_LARGE = f"it is larger than {limits.RECORD_BYTES // limits.MB} MB, the limit for one record"
NOT_TEXT = "it holds bytes that are not text in the file's encoding. Name the right one with --encoding."


def text_lines(stream: IO[bytes], reading: Reading, *, lenient: bool = False) -> Iterator[Row]:
    """Each line with its ending. When `lenient`, stray bytes are replaced; otherwise their line is rejected."""
    number, offset = reading.start.line, reading.start.offset
    reading.last = reading.seen
    while line := stream.readline(limits.RECORD_BYTES + 1):
        size, text = len(line), None
        if size > limits.RECORD_BYTES:
            while not line.endswith(b"\n") and (line := stream.readline(1 << 20)):
                size += len(line)
            reading.reject(number, TOO_LARGE)
        else:
            try:
                text = line.decode()
            except UnicodeDecodeError:
                if lenient or not line.endswith(b"\n"):  # a last line may stop inside a character
                    text = line.decode(errors="replace")
                    if lenient:
                        reading.warn(f"{reading.source}: some bytes are not text in its encoding, and were replaced.")
                else:
                    reading.reject(number, NOT_TEXT)
        row = Row(number, offset, text and text.lstrip("\ufeff"))
        reading.last, number, offset = number, number + line.endswith(b"\n"), offset + size
        if text is not None:
            yield row
    reading.end = Mark(number, offset)


def json_lines(stream: IO[bytes], reading: Reading) -> Iterator[Row]:
    torn = None
    for row in text_lines(stream, reading):
        if not (text := row.value.strip(" \t\r\n\x00\x1a")):
            continue
        try:
            value = DECODER.decode(text.removesuffix(","))
        except (ValueError, RecursionError) as error:
            if row.value.endswith("\n"):
                reading.reject(row.line, not_json(error))
            else:
                torn, reading.torn = row, (row.line, not_json(error))
        else:
            yield Row(row.line, row.offset, value)
    if torn:
        reading.end, reading.last = Mark(torn.line, torn.offset), torn.line - 1


def not_json(error: Exception, column: bool = True) -> str:
    if isinstance(error, json.JSONDecodeError):
        return f"not JSON: {error.msg.removesuffix(' at')}" + (f" at column {error.colno}" if column else "")
    return TOO_DEEP if isinstance(error, RecursionError) else "it holds a number with too many digits"
