"""Where sentences end, in English and Chinese. Case plays no part, since many people type without capitals."""

import re
from collections.abc import Iterator

CLOSERS = '"”)」』）'
# A run of marks is taken whole and never searched again, so the time is linear in the length of the text.
_MARKS = re.compile(f"[.!?。！？]+[{CLOSERS}]*|[\r\n]")
_CHINESE_MARK = re.compile("[。！？]|[!?][\u3400-\u9fff]")
_TITLE = "mrs?|ms|dr|prof|[smf]t"
_INITIAL = rf"(?:\bis|['’][sm]|\b(?:{_TITLE}|[a-z])\.) [a-z]"
_ABBREVIATION = re.compile(rf"(?:\b(?:{_TITLE}|vs|e\.g|i\.e)|{_INITIAL})\Z", re.IGNORECASE | re.ASCII)
_LONG_WORD = re.compile("[A-Za-z]{5}")  # longer than any abbreviation
_HOUR = re.compile(r"(?<![a-z])[ap]\.m\Z", re.IGNORECASE)
_OPENING = re.compile(r" +(?:i|we|you|he|she|it|they|my|our|the|then|please)\b", re.IGNORECASE)


def sentence_spans(text: str) -> Iterator[tuple[int, int]]:
    """The start and end of each sentence, without the space around it. A line break always ends one."""
    start = 0
    for end in [*(marks.end() for marks in _MARKS.finditer(text) if _ends_sentence(text, marks)), len(text)]:
        if words := text[start:end].strip():
            start = text.index(words[0], start)
            yield start, start + len(words)
        start = end


def sentences(text: str) -> list[str]:
    return [text[start:end] for start, end in sentence_spans(text)]


def _ends_sentence(text: str, marks: re.Match[str]) -> bool:
    start, end = marks.span()
    if marks[0].isspace() or _CHINESE_MARK.search(text, start, end + 1):
        return True
    if not text[end : end + 1].isspace():
        return False
    if marks[0] != "." or _LONG_WORD.match(text, max(start - 5, 0), start):
        return True
    near = max(start - 8, 0)
    if _HOUR.search(text, near, start):
        return bool(_OPENING.match(text, end))  # "by 5 p.m. Friday" goes on
    return not _ABBREVIATION.search(text, near, start)
