"""Picks the part of a text that bears on a query."""

import re
from collections.abc import Collection, Mapping

from slowwave.text.sentences import sentence_spans
from slowwave.text.stems import folded, pattern, stems, words

CITATION = re.compile(r"\[#([^\]\n]+)\]")
_FORWARD, _BACK, _USUAL = 0.6, 0.3, 0.3
_LEAD = 300  # characters, over which the advantage of coming first is halved
_ASIDE = 0.4
_LEADS_IN = re.compile(r"(?:^|\n)(?:\W*\d{1,2}\.|#.*|```\w*)\Z|:\**\Z")
_LONGEST = 400
_GAP = " … "


def stems_of(text: str) -> set[str]:
    return set(stems(words(folded(text))).split())


def excerpt(text: str, asked: Mapping[str, float], room: int) -> str:
    """The sentences that answer, in their order, in at most `room` characters. `asked` is the worth of each stem."""
    spans = _statements(text)
    statements = [text[start:end] for start, end in spans]
    worths = [sum(asked.get(stem, 0) for stem in stems_of(each)) for each in statements]
    # The answer often follows the sentence or heading that has the question's words, and sometimes leads up to it.
    around = zip(worths, [0, *worths], [*worths[1:], 0], strict=False)
    carried = [own + _FORWARD * before + _BACK * after for own, before, after in around]
    usual = _USUAL * max(worths)
    scores = [(worth + usual) * _promise(statements[n], spans[n][0]) for n, worth in enumerate(carried)]
    order = sorted(range(len(spans)), key=lambda n: -scores[n])
    chosen: list[int] = []
    left = room - 1
    for n in order:
        size = spans[n][1] - spans[n][0] + len(_GAP)
        if not chosen and size - len(_GAP) > left:
            return _cut(text[slice(*spans[n])], asked, room)
        if not chosen or (size <= left and (carried[n] or n - 1 in chosen)):
            chosen.append(n)
            left -= size
    shown = ""
    for n in sorted(chosen):
        start, end = spans[n]
        if n - 1 in chosen:
            shown += text[spans[n - 1][1] : start][:1]
        elif n:
            shown += _GAP if shown else "…"
        shown += text[start:end]
    return shown


def _promise(statement: str, start: int) -> float:
    """A question or an announcement holds no answer, and a writer tends to give the conclusion first."""
    lead: float = 1 + 0.5 ** (start / _LEAD)
    return lead * _ASIDE if statement.endswith("?") or pattern("narrates").match(statement) else lead


def _statements(text: str) -> list[tuple[int, int]]:
    """Its sentences. A list's number, a heading or words that end in a colon stay with what they introduce."""
    spans: list[tuple[int, int]] = []
    for start, end in sentence_spans(text):
        last = text[slice(*spans[-1])] if spans else ""
        if last and (_LEADS_IN.search(last) or not words(text[start:end])) and end - spans[-1][0] < _LONGEST:
            start = spans.pop()[0]
        spans.append((start, end))
    return spans or [(0, len(text))]


def _cut(sentence: str, asked: Mapping[str, float], room: int) -> str:
    """A part of one sentence, from a little before its most telling word."""
    word = max(words(sentence), key=lambda word: sum(asked.get(stem, 0) for stem in stems_of(word)), default="")
    start = min(sentence.find(word) - room // 3, len(sentence) - room + 1)
    if start > 0 and room > 2:
        sentence = "…" + sentence[max(start, sentence.find(" ", start, start + 20) + 1) :]
    return sentence if len(sentence) <= room else sentence[: room - 1].rstrip() + "…"


def cited_lines(text: str, wanted: Collection[str], gone: Collection[str]) -> str:
    """The lines of a summary that hold one of the stems (any line, if none does), less those that cite what is gone."""
    lines = [line for line in text.splitlines() if line.strip()]
    bearing = [line for line in lines if not stems_of(CITATION.sub("", line)).isdisjoint(wanted)]
    return "\n".join(line for line in bearing or lines if not any(id in gone for id in CITATION.findall(line)))
