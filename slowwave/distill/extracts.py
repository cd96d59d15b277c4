"""Makes the text of a digest from entries, with no model. The same entries always give the same text."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import tzinfo

from slowwave.distill.grounds import ROUTINE, SMALL_WEEK, allowance
from slowwave.distill.layout import Telling
from slowwave.distill.lines import Line, clauses, quotable, speakers
from slowwave.distill.selection import fitted, ranked, reads_alone, shortlist
from slowwave.distill.sieve import sift
from slowwave.distill.strands import strands_of
from slowwave.distill.worth import appraise
from slowwave.model.item import Item
from slowwave.text.citations import cite, prose
from slowwave.text.passages import width

# A little under a quarter, which leaves room for the small weeks that stay whole.
_FILL = 0.995
_ROOMY = 4000  # a shorter digest is terse: it quotes clauses, and fills its last gaps with short lines
_LAST_TRIES = 24
# How many entries are read sentence by sentence; over twice as many are sifted first. Notes are denser, and add to it.
_FEWEST, _ROOM_AN_ENTRY, _MORE_NOTES = 250, 32, 500


@dataclass
class Tally:
    """Figures of everything read, of which only the best entries may be at hand."""

    entries: int = 0
    characters: int = 0
    routine: dict[str, int] = field(default_factory=dict)  # by sort
    example: str | None = None  # the id of a routine entry

    @property
    def countable(self) -> int:
        """The greatest number that its line of routine can give."""
        return sum(self.routine.values()) or self.entries


@dataclass
class Extract:
    lines: list[Line]
    tally: Tally
    entries: list[Item]


def read(
    chunks: Iterable[Sequence[Item]], longest: int, known: Sequence[Item] = (), tally: Tally | None = None
) -> Extract:
    """Reads chunk after chunk, carrying only the best entries forward. `known` ones are already in the tally."""
    extract = Extract([], tally or Tally(), list(known))
    for chunk in chunks:
        if extract.lines:
            extract.entries = list({line.entry.id: line.entry for line in shortlist(extract.lines, longest)}.values())
        most = max(_FEWEST, longest // _ROOM_AN_ENTRY) + min(_MORE_NOTES, sum(entry.kind == "note" for entry in chunk))
        kept, routine = sift(chunk, most) if len(chunk) > 2 * most else (chunk, {})
        extract.entries = sorted([*extract.entries, *kept], key=_place)
        lines = quotable(extract.entries)
        _count(extract.tally, chunk, lines, routine)
        extract.lines = [line for line in lines if not line.routine]
        appraise(extract.lines)
    return extract


def _place(entry: Item) -> tuple[object, ...]:
    # A file's sections keep their order even when one was edited, and so arrived later.
    in_file = (entry.conversation or "", entry.position or 0) if entry.kind == "note" else ("", 0)
    return entry.occurred_at, *in_file, entry.seq


def _count(tally: Tally, chunk: Sequence[Item], lines: Sequence[Line], unread: dict[str, str]) -> None:
    """A message is routine when all of it is. In a note, each routine line counts."""
    new = {entry.id for entry in chunk}
    told = {line.entry.id for line in lines if not line.routine}
    sorts = {(id, 0): sort for id, sort in unread.items()}
    for line in lines:
        if line.routine not in ("", "headings") and line.entry.id in new:
            if line.entry.kind == "note" and line.routine != "greetings":
                sorts[line.entry.id, line.place] = line.routine
            elif line.entry.id not in told and sorts.get((line.entry.id, 0)) != "checks":
                sorts[line.entry.id, 0] = line.routine
    tally.entries += len(chunk)
    tally.characters += sum(len(entry.text) for entry in chunk)
    tally.routine = dict(Counter(tally.routine) + Counter(sorts.values()))
    tally.example = tally.example or next((id for id, _ in sorts), None)


def compose(extract: Extract, zone: tzinfo, longest: int, characters: int | None = None) -> str:
    """The digest: within `characters` (by default, its week's allowance) and within `longest` in width."""
    size, lines = extract.tally.characters, extract.lines
    whole = size < SMALL_WEEK and characters is None
    characters = int(allowance(size) * _FILL) if characters is None else characters
    density = sum(width(line.text) for line in lines[:2000]) / (sum(len(line.text) for line in lines[:2000]) or 1)
    room = min(longest, int(characters * density))
    heavy, terse = room == longest, room < _ROOMY
    candidates = shortlist(lines, longest)
    if terse and not whole:
        parts = clauses(candidates, speakers(extract.entries))
        candidates = [part for line in candidates for part in parts[line]]
        lines = [part for line in lines for part in parts.get(line, [line])]
        if len(parts) == len(extract.lines):
            appraise(candidates)
    offered = [
        line
        for line in candidates
        if len(line.text) < characters and (reads_alone(line) or (whole and line.passage.form != "heading"))
    ]
    order = ranked(offered, room, heavy)
    wanted = set(order)
    strands = [strand for strand in strands_of(lines, zone) if terse or not wanted.isdisjoint(strand.lines)]
    stories = Telling(strands, zone, terse=terse)
    routine = _routine_line(extract.tally)

    def text_of(chosen: list[Line]) -> str:
        return "\n".join([*stories.sections(stories.told(chosen)), *routine]).strip()

    def fullness(chosen: list[Line]) -> float:
        words = prose(text_of(chosen))
        return max(len(words) / characters, width(words) / longest)

    text = text_of(fitted(order, fullness, _LAST_TRIES * terse))
    if not text and extract.entries:  # nothing in them can be quoted
        return f"{ROUTINE} {extract.tally.entries} without a sentence to keep. {cite([extract.entries[0].id])}"
    return text


def _routine_line(tally: Tally) -> list[str]:
    if not (count := sum(tally.routine.values())):
        return []
    sorts = sorted(tally.routine, key=lambda sort: (-tally.routine[sort], sort))
    named = sorts[0][: -1 if count == 1 else None] if len(sorts) == 1 else f"{', '.join(sorts[:-1])} and {sorts[-1]}"
    return ["", f"{ROUTINE} {count:,} {named} {cite([tally.example or ''])}"]
