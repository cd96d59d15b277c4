"""Citations, written `[#id]`, and the statements that they close."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from urllib.parse import quote, unquote

CITATION = re.compile(r"\[#([^\]\n]+)\]")
_RUN = re.compile(r"((?:\[#[^\]\n]+\][ ,]*)+)")
_UNSAFE = re.compile(r"[\[\]<>%\x00-\x1f\x85\u2028\u2029]|^\s|\s$")


@dataclass(frozen=True, slots=True)
class Statement:
    text: str
    sources: tuple[str, ...]

    def __str__(self) -> str:
        return f"{self.text} {cite(self.sources)}".strip()


def cite(ids: Iterable[str]) -> str:
    return " ".join(f"[#{_UNSAFE.sub(lambda found: quote(found[0]), id)}]" for id in dict.fromkeys(ids))


def cited(text: str) -> list[str]:
    return list(dict.fromkeys(unquote(id.strip()) for id in CITATION.findall(text)))


def prose(text: str) -> str:
    """The text without its citations."""
    return re.sub(r" ?\[#[^\]\n]+\]", "", text)


def statements(line: str) -> list[Statement]:
    """Each stretch of a line with the citations after it. What follows the last citation belongs to it too."""
    *parts, rest = _RUN.split(line)
    found = [Statement(text.strip(), tuple(cited(run))) for text, run in zip(parts[::2], parts[1::2], strict=True)]
    if not found:
        return [Statement(rest.strip(), ())] if rest.strip() else []
    if any(map(str.isalnum, rest)):
        found[-1] = Statement(f"{found[-1].text} {rest.strip()}".strip(), found[-1].sources)
    return found
