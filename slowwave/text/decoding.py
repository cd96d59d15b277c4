"""Bytes become text here. charset-normalizer tells the encoding, among those that our users have."""

import codecs
import io
import math
import re
from typing import IO, Any

from slowwave.model.errors import BadInputError

UTF8 = "utf-8"
_BLOCK, _SAMPLE = 1 << 16, 1 << 13
_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp950", "gb18030", "cp1252"]
_MOST_CHAOS = 0.2  # the library's own limit for plausible text
_FAMILIAR = {"cp950": "big5", "gb18030": "gbk", "cp1252": "windows-1252"}
_CONTROLS = re.compile(r"[\x00-\x08\x0e-\x19\x1c-\x1f]")


class BinaryFileError(BadInputError):
    """The file holds no text."""


def known_encoding(name: str) -> str:
    try:
        b"a".decode(name, "replace")
        found = codecs.lookup(name).name
    except (LookupError, ValueError):
        raise BadInputError(f'"{name}" is no encoding. Try utf-8, utf-16, big5, gbk or windows-1252.') from None
    # What people call Big5 and GBK is what Windows writes, which holds more.
    return {"big5": "cp950", "gbk": "gb18030", "gb2312": "gb18030", "utf-8-sig": UTF8}.get(found, found)


def familiar_name(encoding: str) -> str:
    return _FAMILIAR.get(encoding, encoding)


def decoded(raw: bytes) -> str:
    """A whole text, without its byte-order mark."""
    return _read(raw)[0]


def detect_encoding(stream: IO[bytes]) -> str:
    """From a sample, so that a file of any size can stream through `Transcoded`."""
    sample = head = stream.read(_SAMPLE)
    while sample and sample.isascii() and b"\0" not in head:  # ASCII is the same in all of them
        sample = stream.read(_SAMPLE)
    sample = (sample or head) + stream.read(_SAMPLE)
    # The sample, or a file that is still being written, may stop inside a character.
    if b"\0" not in sample:
        lines = sample[: sample.rfind(b"\n") + 1]
        if not lines.isascii():
            sample = lines
        elif stream.read(1):
            sample = sample.rstrip(bytes(range(0x30, 0x100))) or sample
    return _read(sample)[1]


def _read(raw: bytes) -> tuple[str, str]:
    from charset_normalizer import from_bytes

    # Judged in one piece: the library's own samples can miss the only character that tells two encodings apart.
    readings = from_bytes(
        raw, steps=1, chunk_size=len(raw) or 1, cp_isolation=_ENCODINGS, threshold=math.inf, preemptive_behaviour=False
    )
    # The library ranks by tidiness, and would take "✓ ✗ →" for UTF-16. So its UTF-8 reading comes first.
    best = next((each for each in readings if each.encoding == "utf_8" and b"\0" not in raw), None)
    best = best or next((each for each in readings if each.chaos <= _MOST_CHAOS), None)
    if best is None and b"\0" not in raw:
        raise BadInputError("its encoding is unclear. Name it, for example: --encoding utf-8 or --encoding cp1251")
    if best is None or len(_CONTROLS.findall(str(best))) * 50 > len(raw):
        raise BinaryFileError("it is a binary file")
    return str(best).removeprefix("\ufeff"), codecs.lookup(best.encoding).name


class Transcoded(io.RawIOBase):
    """Another encoding as UTF-8. What cannot be decoded stays invalid, so only its line is rejected."""

    def __init__(self, stream: IO[bytes], encoding: str, old_mac_lines: bool = False):
        self._stream, self._old_mac_lines = stream, old_mac_lines
        self._decoder = codecs.getincrementaldecoder(encoding)("slowwave.invalid")
        self._ready = memoryview(b"")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        while not self._ready:
            block = self._stream.read(_BLOCK)
            text = self._decoder.decode(block, final=not block)
            text = text.replace("\r", "\n") if self._old_mac_lines else text
            self._ready = memoryview(text.encode(errors="surrogatepass").replace(b"\xed\xb3\xbf", b"\xff"))
            if not block:
                break
        size = min(len(buffer), len(self._ready))
        buffer[:size], self._ready = self._ready[:size], self._ready[size:]
        return size


codecs.register_error("slowwave.invalid", lambda error: ("\udcff", getattr(error, "end", 0)))
