"""The places in the evidence where a lesson shows, by the signals that one entry can give."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import takewhile

from slowwave.distill import signs
from slowwave.distill.lines import Line, bare
from slowwave.distill.quotations import run_on
from slowwave.distill.signs import content, signs_of
from slowwave.knowledge.statements.cues import pattern
from slowwave.model.item import Item
from slowwave.model.kinds.evidence import SPEAKERS, ToolCall
from slowwave.text.cues import cues
from slowwave.text.passages import passages, width

# The signs that bear on lessons.
WANTED = signs.MARKED | signs.MARKING | signs.CHANGED | signs.FIRST | signs.TROUBLE | signs.ERROR | signs.ROUTINE
WANTED |= signs.QUESTION | signs.NEGATIVE | signs.ADVICE | signs.LEANING | signs.CARRIED | signs.OTHER
_LONG_ENOUGH = 48  # a shorter lesson takes the next sentence with it
_LONGEST = 320
_RULES_AN_EDIT = 5


@dataclass(eq=False)
class Sighting:
    entry: Item
    wording: str
    reason: str  # marked, recurring, changed, first or judged
    signs: int = 0
    stressed: bool = False  # its writer put it in bold
    kin: int = 0  # earlier lessons on the same subject

    @cached_property
    def words(self) -> frozenset[str]:
        return meaning(self.wording)


def meaning(text: str) -> frozenset[str]:
    return frozenset(word for word in content(text) if not word.isdigit())


def teaches(wording: str, reason: str, entry: Item, at_work: Collection[str | None]) -> bool:
    """A lesson says what to do or why. `at_work` are the conversations with tool calls, whose talk is of the moment."""
    if reason == "judged":
        return True
    if wording.endswith((":", "：", "?", "？")) or (entry.origin not in SPEAKERS and reason != "changed"):
        return False
    if reason == "marked":
        # Under a heading of lessons, a journal also lists what merely happened. A maxim is short, and has no figures.
        # And in the midst of work, an agent heads any list "Rules" or "Key takeaways".
        if entry.kind == "message":
            return _tells(wording) or entry.origin == "person" or entry.conversation not in at_work
        return _tells(wording) or _is_a_maxim(wording)
    return _tells(wording) and not (entry.kind == "message" and entry.conversation in at_work)


def sighted(lines: Sequence[Line]) -> Iterator[Sighting]:
    for place, line in enumerate(lines):
        if not line.signs & (signs.MARKED | signs.CHANGED | signs.FIRST) or line.passage.form in ("code", "row"):
            continue
        if line.signs & signs.MARKED:
            found = Sighting(line.entry, _marked_words(line, lines[place + 1 : place + 5]), "marked", line.signs)
            found.stressed = bool(line.passage.stressed)
        elif line.signs & (signs.QUESTION | signs.CARRIED) or _is_planned(line.text):
            continue
        else:
            found = Sighting(line.entry, line.text, "changed" if line.signs & signs.CHANGED else "first", line.signs)
        if len(found.words) >= 2 and not re.match(cues("distill")["marks"]["aside"], found.wording):
            yield found


def _marked_words(line: Line, following: Sequence[Line]) -> str:
    wording = re.sub(cues("distill")["marks"]["lead_in"], "", bare(line), count=1)
    if line.passage.form == "heading":
        return re.sub(r"^#?\d{1,3}[.、:)]\s*", "", wording)
    # A headline often comes first, and what to do about it a sentence or two later.
    told = wording
    for after in takewhile(lambda after: after.entry is line.entry and not after.passage.opens, following):
        if (_tells(told) and width(told) >= _LONG_ENOUGH) or width(told + after.text) > _LONGEST:
            break
        told = run_on(told, after.text)
    return told if _tells(told) else wording


def _is_a_maxim(wording: str) -> bool:
    return width(wording) <= (100 if wording.isascii() else 30) and not re.search(r"\d|@", wording)


def _tells(wording: str) -> bool:
    return bool(re.search(cues("distill")["marks"]["teaching"], wording, re.IGNORECASE))


def _is_planned(text: str) -> bool:
    """Or only asked for, as in "Add this to CLAUDE.md", which nominates a rule instead."""
    asked = pattern("instructions", "command").match(text.lower())
    return bool(asked or re.search(cues("distill")["marks"]["planned"], text))


def instructions_changed(calls: Sequence[Item]) -> list[Sighting]:
    """The sentences that a tool added to a file of standing instructions."""
    found = []
    for call in calls:
        given = ToolCall.of(call).arguments
        if ToolCall.of(call).failed or not isinstance(given, dict):
            continue
        path = str(given.get("file_path") or given.get("path") or "")
        if re.search(cues("distill")["files"]["instructions"], path):
            old, new = (_edited(given, side) for side in ("old", "new"))
            added = [p.text for p in passages(new) if p.form == "prose" and p.opens and p.text not in old]
            # More than a few at once is a rewrite of the file, and no lesson.
            if len(added) <= _RULES_AN_EDIT:
                found += [Sighting(call, text, "changed") for text in added if len(meaning(text)) >= 2]
    return with_signs(found)


def _edited(arguments: dict[str, object], side: str) -> str:
    return str(arguments.get(f"{side}_string") or arguments.get(f"{side}_text") or arguments.get(f"{side}Text") or "")


def with_signs(sightings: list[Sighting]) -> list[Sighting]:
    if sightings:
        shown = signs_of([sighting.wording for sighting in sightings], signs.NEGATIVE | signs.ADVICE | signs.LEANING)
        for sighting, sign in zip(sightings, shown, strict=True):
            sighting.signs = sign
    return sightings
