"""slowwave's block within a file: the only part that it ever writes."""

import codecs
import re
from dataclasses import dataclass
from pathlib import Path

from slowwave.model.errors import BadInputError
from slowwave.model.item import fingerprint
from slowwave.warehouse.files import replacing

END = "<!-- slowwave:end -->"
_BEGIN = re.compile(r"^<!-- slowwave:begin\b(?: space=(\S+) sum=(\w+))?[^\n]*-->[ \t]*\r?$", re.MULTILINE)
_END = re.compile(rf"^{END}[ \t]*(?:\r?\n|\Z)", re.MULTILINE)
_FENCE = re.compile(r"^(?:```|~~~)", re.MULTILINE)
_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")
_CODE_OR_MARKUP = re.compile(r"(`[^`\n]+`)|(?<!\\)(<(?=[A-Za-z/!?])|!(?=\[))")
_BOMS = ((codecs.BOM_UTF16_LE, "utf-16-le"), (codecs.BOM_UTF16_BE, "utf-16-be"), (codecs.BOM_UTF8, "utf-8"))


def inert(text: str) -> str:
    """Stored text that stays text: no tag, no image that a viewer would fetch, and no marker of ours."""
    text = _CODE_OR_MARKUP.sub(lambda found: found[1] or f"\\{found[2]}", _CONTROLS.sub(" ", text))
    return text.replace("<!-- slowwave:", "<!-- slowwave :")


def checksum(body: str) -> str:
    return fingerprint([line.strip() for line in body.splitlines() if line.strip()])[:10]


def block(space: str, body: str) -> str:
    return f"<!-- slowwave:begin space={space} sum={checksum(body)} -->\n{body.strip()}\n{END}\n"


@dataclass(frozen=True)
class Page:
    """A file as it was read. Whatever lies outside the block is written back byte for byte."""

    path: Path
    raw: bytes | None  # None when there is no such file
    before: str = ""
    body: str | None = None  # None when it has no block of this space
    after: str = ""
    sum: str | None = None
    bom: bytes = b""
    encoding: str = "utf-8"
    newline: str = "\n"

    @property
    def edited(self) -> bool:
        return self.body is not None and self.sum != checksum(self.body)

    def with_block(self, text: str, front: str | None = None) -> bytes:
        """The file with this block in place of the old one, or else at its end. `front` replaces what is before."""
        before = self.before if front is None else front
        if self.body is None and before.strip() and front is None:
            before += self.newline * (1 if before.endswith("\n") else 2)
        errors = "surrogateescape" if self.encoding == "utf-8" else "surrogatepass"
        return self.bom + (before + text.replace("\n", self.newline) + self.after).encode(self.encoding, errors)

    def write(self, content: bytes) -> None:
        """All or nothing, through a symbolic link, keeping the file's mode; and not if someone else just wrote."""
        target = self.path.resolve()
        with replacing(target) as draft:
            draft.write_bytes(content)
            if self.raw is not None:
                draft.chmod(target.stat().st_mode)
            if (target.read_bytes() if target.exists() else None) != self.raw:
                raise BadInputError("it changed while it was being written; export again")


def read_page(path: Path, space: str) -> Page:
    try:
        raw = path.read_bytes()
    except FileNotFoundError:
        return Page(path, None)
    bom, encoding = next(((bom, name) for bom, name in _BOMS if raw.startswith(bom)), (b"", "utf-8"))
    try:
        text = raw[len(bom) :].decode(encoding, "surrogateescape" if encoding == "utf-8" else "strict")
    except UnicodeDecodeError:
        raise BadInputError("it is not text") from None
    newline = "\r\n" if "\r\n" in text else "\n"
    # A marker inside the user's own code fence is an example, unless it carries this space's name.
    ours = (
        m for m in _BEGIN.finditer(text) if m[1] == space or not (m[1] or len(_FENCE.findall(text, 0, m.start())) % 2)
    )
    if (begin := next(ours, None)) is None:
        return Page(path, raw, text, bom=bom, encoding=encoding, newline=newline)
    end, following = _END.search(text, begin.end()), _BEGIN.search(text, begin.end())
    if end is None or (following and following.start() < end.start()):
        raise BadInputError(f"its end marker is missing; put the line {END} back after slowwave's text")
    body = text[begin.end() : end.start()].strip().replace("\r\n", "\n")
    return Page(path, raw, text[: begin.start()], body, text[end.end() :], begin[2], bom, encoding, newline)
