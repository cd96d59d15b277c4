"""Picks the part of a text that bears on a query."""

import re
from collections.abc import Collection

from slowwave.text.sentences import sentence_spans
from slowwave.text.stems import folded, stems, words

CITATION = re.compile(r"\[#([^\]\n]+)\]")


def stems_of(text: str) -> set[str]:
    return set(stems(words(folded(text))).split())


def shortened(text: str, query: str, room: int) -> str:
    """At most `room` characters, from the sentence that shares most with the query."""
    wanted = stems_of(query)
    start, end = max(sentence_spans(text), key=lambda span: len(wanted & stems_of(text[slice(*span)])), default=(0, 0))
    if start and end > room - 1 and room > 2:
        text = "…" + text[start:]
    return text if len(text) <= room else text[: room - 1].rstrip() + "…"


def cited_lines(text: str, wanted: Collection[str], gone: Collection[str]) -> str:
    """The lines of a summary that hold one of the stems (any line, if none does), less those that cite what is gone."""
    lines = [line for line in text.splitlines() if line.strip()]
    bearing = [line for line in lines if not stems_of(CITATION.sub("", line)).isdisjoint(wanted)]
    return "\n".join(line for line in bearing or lines if not any(id in gone for id in CITATION.findall(line)))
