"""Fits titled lists into a budget of characters."""

from collections.abc import Sequence
from typing import NamedTuple


class Section(NamedTuple):
    title: str
    lines: Sequence[str]
    share: int = 1  # how many lines it may add in its turn


def fit(sections: Sequence[Section], budget: int) -> tuple[str, bool]:
    """The text, and whether it holds everything. Sections take turns, in order, so that a long one starves no other."""
    sections = [section for section in sections if section.lines]
    if len(whole := _text(sections, [len(section.lines) for section in sections], False)) <= budget:
        return whole, True
    shown, growing = [0] * len(sections), list(range(len(sections)))
    while growing:
        for place in [each for each in growing for _ in range(sections[each].share)]:
            if place in growing:
                shown[place] += 1
                if shown[place] > len(sections[place].lines) or len(_text(sections, shown, False)) > budget:
                    shown[place] -= 1
                    growing.remove(place)
    texts = (_text(sections, shown, naming) for naming in (True, False))
    return next((text for text in texts if len(text) <= budget), "…"), False


def _text(sections: Sequence[Section], shown: Sequence[int], naming: bool) -> str:
    """`naming` says which sections were left out, rather than only how many lines."""
    blocks, unseen = [], {}
    for (title, lines, _), count in zip(sections, shown, strict=True):
        if count:
            rest = [f"… and {len(lines) - count:,} more"] if count < len(lines) else []
            blocks.append("\n".join([f"{title}:", *(f"- {line}" for line in [*lines[:count], *rest])]))
        else:
            unseen[title.lower()] = len(lines)
    named = ", ".join(f"{title} ({count:,})" for title, count in unseen.items())
    footer = f"Not shown: {named}." if naming else f"{sum(unseen.values()):,} more not shown."
    return "\n\n".join([*blocks, footer] if unseen else blocks)
