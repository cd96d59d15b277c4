"""Finds out how a file's text is encoded, and serves it as UTF-8."""

import codecs
import io
import re
from typing import IO, Any

from slowwave.model.errors import BadInputError
from slowwave.text.cues import cues

UTF8 = "utf-8"
_BLOCK = 1 << 16
_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
    codecs.BOM_UTF8: UTF8,
}
# Each with the narrower code that orders its characters by use, and the span there of the everyday ones.
_CHINESE = {"cp950": ("big5", b"\xa4\x40", b"\xc6\x7e"), "gb18030": ("gb2312", b"\xb0\xa1", b"\xd7\xf9")}
_CONTROLS = re.compile(rb"[\x00-\x08\x0e-\x19\x1c-\x1f]")
_BEYOND_ASCII = re.compile(r"[^\x00-\x7f]+")
_WESTERN = re.compile(r"[À-ÿŒœŠšŽžŸ‘’“”„–—…•€£¥°«»¿¡ºª§©®™±µ·²³¼½¾\xa0]{1,3}")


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


def detect_encoding(stream: IO[bytes]) -> str:
    head = stream.read(_BLOCK)
    if marked := next((name for mark, name in _MARKS.items() if head.startswith(mark)), None):
        return marked
    if len(_CONTROLS.findall(head)) * 50 > len(head):
        return _wide(head)
    sample = head
    while sample and sample.isascii():
        sample = stream.read(_BLOCK)
    if sample and len(sample) % _BLOCK == 0:
        sample += stream.read(_BLOCK)
    text = codecs.getincrementaldecoder(UTF8)("replace").decode(sample)
    broken = text.count("\ufffd") - sample.count("\ufffd".encode())
    # Other encodings form valid UTF-8 now and then, but never mostly.
    if broken * 2 <= sum(map(len, _BEYOND_ASCII.findall(text))) - broken:
        return UTF8
    return _legacy(sample)


def _wide(head: bytes) -> str:
    """UTF-16 with no mark has its zero bytes on one side."""
    name = "utf-16-le" if head[1::2].count(0) > head[::2].count(0) else "utf-16-be"
    text = _decoded(head, name) or ""
    if not text or _CONTROLS.search(text.encode()) or not re.search(r"[ -~\n]{2}", text):
        raise BinaryFileError("it is a binary file")
    return name


def _decoded(sample: bytes, encoding: str) -> str | None:
    try:
        return codecs.getincrementaldecoder(encoding)().decode(sample, final=len(sample) < _BLOCK)
    except UnicodeError:
        return None


def _legacy(sample: bytes) -> str:
    """Statistical detectors fail on a line or two, so each reading is scored by how everyday its characters are."""
    scores = {name: _chinese_score(_decoded(sample, name) or "", *usual) for name, usual in _CHINESE.items()}
    runs = _BEYOND_ASCII.findall(_decoded(sample, "cp1252") or "")
    scores["cp1252"] = 0.95 * sum(len(run) for run in runs if _WESTERN.fullmatch(run)) / max(1, sum(map(len, runs)))
    best, second = sorted(scores, key=scores.__getitem__, reverse=True)[:2]
    if scores[best] >= 0.75 and scores[best] > scores[second]:
        return best
    if scores[best] >= 0.75:
        raise BadInputError("its text could be Big5 or GBK. Run again with --encoding big5 or --encoding gbk.")
    from charset_normalizer import from_bytes

    guess = from_bytes(sample).best()
    example = guess.encoding if guess else "windows-1252"
    raise BadInputError(f"its encoding is unclear. Name it, for example: --encoding {example}")


def _chinese_score(text: str, narrow: str, first: bytes, last: bytes) -> float:
    runs = _BEYOND_ASCII.findall(text)
    characters = "".join(runs)[:2000]
    if not characters:
        return 0
    everyday = sum(first <= c.encode(narrow, "ignore") <= last or c in "，。、：；！？「」（）“”—…" for c in characters)
    frequent = sum(c in cues("reading")["frequent"] for c in characters) / len(characters)
    if max(map(len, runs)) == 1 or (len(characters) > 60 and frequent < 0.1):
        return 0.8 * everyday / len(characters) if len(characters) <= 60 else 0  # "°C" reads as Big5 too
    return float(everyday / len(characters) + frequent)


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
