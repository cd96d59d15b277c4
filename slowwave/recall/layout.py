"""Fits titled lists into a budget of characters."""

from collections.abc import Sequence
from typing import NamedTuple


class Section(NamedTuple):
    title: str
    lines: Sequence[str]


def fit(sections: Sequence[Section], budget: int) -> tuple[str, bool]:
    """The text, and whether it holds everything. Sections take turns, in order, so that a long one starves no other."""
    sections = [section for section in sections if section.lines]
    shown = [0] * len(sections)
    if sum(len(line) for section in sections for line in section.lines) <= budget:
        whole = _text(sections, [len(section.lines) for section in sections])
        if len(whole) <= budget:
            return whole, True
    growing = list(range(len(sections)))
    while growing:
        for place in list(growing):
            shown[place] += 1
            if shown[place] > len(sections[place].lines) or len(_text(sections, shown)) > budget:
                shown[place] -= 1
                growing.remove(place)
    text = _text(sections, shown)
    return text if len(text) <= budget else text[: budget - 1] + "…", False


def _text(sections: Sequence[Section], shown: Sequence[int]) -> str:
    blocks, unseen = [], []
    for (title, lines), count in zip(sections, shown, strict=True):
        if count:
            rest = [f"… and {len(lines) - count:,} more"] if count < len(lines) else []
            blocks.append("\n".join([f"{title}:", *(f"- {line}" for line in [*lines[:count], *rest])]))
        else:
            unseen.append(f"{title.lower()} ({len(lines):,})")
    return "\n\n".join([*blocks, f"Not shown: {', '.join(unseen)}."] if unseen else blocks)
