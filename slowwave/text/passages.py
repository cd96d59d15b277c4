"""Cuts Markdown or chat into sentences that can be quoted alone. Line by line, as a full parser is too slow here."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from slowwave.text.sentences import sentences

Form = Literal["prose", "heading", "row", "code"]
LONGEST = 420

_FENCE = re.compile(r"`{3,}(?=[^`]*$)|~{3,}")
_HEADING = re.compile(r"(#{1,6})\s+(.*)")
_MARKER = re.compile(r"(?:[-*+•]|\d{1,3}[.)])\s+(?:\[[ xX]\]\s+)?|\d{1,3}、")
_RULE = re.compile(r"[-|:=_*\s]+")
_FRONT_MATTER = re.compile(r"\A---\n[\w-]+:.*?\n---(?:\n|\Z)", re.DOTALL)
_COMMENT = re.compile(r"<!--.{0,2000}?-->", re.DOTALL)
_MARKUP = re.compile(
    r"(`[^`]{1,400}`)|\*\*(?=\S)(.{1,600}?)\*\*|!?\[([^\[\]]{0,200})\]\([^()\s]{1,500}\)|\\([_*\[\]<>#|~])"
)
_STRESSED = re.compile(r"\W{0,4}?\*\*(.{1,300}?)\*\*")
_LABEL = re.compile(r"(?:\b(?:No|[A-Z])|^\d+)\.$")
_BRACKETS = re.compile('[「『“（("`]')
_PAUSE = re.compile(r"[；;，、]|, ")
_PAIRS = ("「」", "『』", "“”", "（）", "()")


@dataclass(slots=True)
class Passage:
    text: str
    form: Form = "prose"
    heading: str = ""  # the heading above it
    lead: str = ""  # the list item, or the line ending in a colon, that it stands under
    opens: bool = True  # it is the first sentence of its paragraph or list item
    depth: int = 0  # a heading's level, or how deep a list item is nested
    stressed: str = ""  # the words in bold with which it begins


def width(text: str) -> int:
    """How long it takes to read: a Chinese character counts as two."""
    return len(text) if text.isascii() else (len(text) + len(text.encode(errors="replace"))) // 2


def unmarked(text: str) -> str:
    """The words without their emphasis and link targets. Code spans stay as they are."""
    if "*" in text or "[" in text or "\\" in text:
        text = _MARKUP.sub(lambda found: unmarked(found[2]) if found[2] else found[found.lastindex or 0], text)
        text = text.replace("[#", "[ #")  # or it would read as a citation
    return text


def passages(text: str) -> list[Passage]:
    if "\n" not in text and text[:1].isalpha() and "<!--" not in text:
        return [Passage(part, opens=not place) for place, part in enumerate(_quotable(unmarked(text.rstrip())))]
    found: list[Passage] = []
    heading = ""
    leads: list[tuple[int, str]] = []
    for form, depth, line in _blocks(text):
        if form == "heading":
            heading, leads = line, []
            found.append(Passage(line[:LONGEST], form, depth=depth))
            continue
        while leads and leads[-1][0] >= (depth if form == "prose" else 1):
            leads.pop()
        lead = leads[-1][1] if leads else ""
        stressed = _STRESSED.match(line) if form == "prose" else None
        line = unmarked(line) if form == "prose" else line
        parts = _quotable(line) if form == "prose" else list(_bounded(line))
        found += [Passage(part, form, heading, lead, not place, len(leads)) for place, part in enumerate(parts)]
        if stressed and parts:
            found[-len(parts)].stressed = unmarked(stressed[1])
        if form == "prose" and parts and (depth or line.endswith((":", "："))):
            leads.append((depth, parts[-1]))
    return found


def _quotable(line: str) -> list[str]:
    """Its sentences, joined where one could not be quoted without the next."""
    found: list[str] = []
    for part in sentences(line):
        if found and len(found[-1]) + len(part) < LONGEST and (_unfinished(found[-1]) or _goes_on(found[-1], part)):
            found[-1] += part if _ends_in_chinese(found[-1]) else f" {part}"
        elif len(part) > LONGEST:
            found += _bounded(part)
        else:
            found.append(part)
    return found


def _ends_in_chinese(text: str) -> bool:
    return text.rstrip("」』”）").endswith(("。", "！", "？"))


def _goes_on(text: str, following: str) -> bool:
    if _ends_in_chinese(text):
        return text[-1] in "」』”）"
    return "a" <= following[0] <= "z"


def _unfinished(text: str) -> bool:
    if text[-1] == "." and _LABEL.search(text[-6:]):
        return True
    return bool(_BRACKETS.search(text)) and (
        any(text.count(pair[0]) > text.count(pair[1]) for pair in _PAIRS) or any(text.count(mark) % 2 for mark in '"`')
    )


def _bounded(text: str) -> Iterator[str]:
    """Pieces short enough to quote, cut at a pause or else between words."""
    start = 0
    while len(text) - start > LONGEST:
        pauses = [pause.end() for pause in _PAUSE.finditer(text, start + LONGEST // 2, start + LONGEST)]
        end = pauses[-1] if pauses else text.rfind(" ", start + 1, start + LONGEST) + 1 or start + LONGEST
        if piece := text[start:end].strip():
            yield piece
        start = end
    if piece := text[start:].strip():
        yield piece


def _blocks(text: str) -> Iterator[tuple[Form, int, str]]:
    """Each heading, paragraph, list item, table row and line of code, with its level or indentation."""
    fence, header = "", None
    held: list[str] = []  # a paragraph or list item, which may have been wrapped over several lines
    indent = 0
    for raw in _COMMENT.sub("", _FRONT_MATTER.sub("", text)).splitlines():
        line = raw.strip()
        if fence:
            if line.startswith(fence):
                fence = ""
            elif line:
                yield "code", 0, line.replace("[#", "[ #")
            continue
        line = line.lstrip("> ")
        opened, heading, marker = _FENCE.match(line), _HEADING.match(line), _MARKER.match(line)
        is_row, is_blank = line.startswith("|"), not line or bool(_RULE.fullmatch(line))
        if held and (opened or heading or marker or is_row or is_blank or not _wrapped(held[-1], line)):
            yield "prose", indent, " ".join(held)
            held = []
        if not is_row:
            header = None
        if opened:
            fence = opened[0]
        elif heading:
            yield "heading", len(heading[1]), unmarked(heading[2].rstrip("# ") or heading[2])
        elif is_row and not is_blank:
            cells = [cell.strip() for cell in unmarked(line).strip("|").split("|")]
            if header is None:
                header = cells
            else:
                yield "row", 0, _row(header, cells)
        elif not is_blank:
            if not held:
                indent = len(raw) - len(raw.lstrip()) + bool(marker)
            held.append(line[marker.end() :] if marker else line)
    if held:
        yield "prose", indent, " ".join(held)


def _wrapped(earlier: str, line: str) -> bool:
    if earlier.endswith((",", "，", "、")):
        return True
    return len(earlier) >= 55 and earlier[-1].isalpha() and earlier[-1].isascii() and line[0].islower()


def _row(header: list[str], cells: list[str]) -> str:
    """A bare figure means nothing without the name of its column."""
    names = [*header, *[""] * len(cells)]
    named = (
        f"{name} {cell}" if cell.lstrip("+-~$")[:1].isdigit() and len(cell) < 12 and 0 < len(name) < 16 else cell
        for name, cell in zip(names, cells, strict=False)
    )
    return " · ".join(cell for cell in named if cell.strip("—–- "))
