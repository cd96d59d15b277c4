"""Entries as the lines that a summary could quote, each with its signs and its words."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from slowwave.distill import signs
from slowwave.distill.signs import content, signs_of
from slowwave.model.item import Item
from slowwave.text.cues import cues
from slowwave.text.passages import Passage, passages, width

# Where a spoken sentence can be cut without changing what either side says.
_CLAUSE = re.compile(
    r"\s+[-–—]\s+|(?<=[a-z])[-–—]\s+|;\s+"
    r"|(?:,\s+(?:and\s+|so\s+)?|\s+and\s+)(?=(?:I|[Ii]t|we|they)(?:['’]\w+| was| is)\b)"
)
_BOUND = re.compile(r"\b(?:if|unless|until|except|only|when|whether)\b|[`\"“(]", re.IGNORECASE)
_OPENER = re.compile(r"(?:[\w'’]+ ){0,3}[\w'’]+[,!] +|(?:And|But|So|Also|Plus|Oh|Well) +")
_CLOSER = re.compile(r",(?: [\w'’]+){1,4}[.!]*$")
_DENIAL = re.compile(r"\b(?:no|not|never|maybe|if|unless|sometimes|once|before|after)\b|n['’]t", re.IGNORECASE)
_DATED_TITLE = re.compile(r"^[^—–]{0,30}?\d{4}[-/]\d\d[-/]\d\d(?:[^—–]{0,40}[—–]|\s*[-:：])?\s*")
_NUMBERING: re.Pattern[str] = re.compile(cues("distill")["marks"]["numbering"])
_DIGITS = re.compile(r"\d+")
_QUOTING = re.compile(r"([^\W\d]{2,12})\s*[:：]\s*[「“\"][^」”\"]{8}")
_REPEATS, _SHORTEST_SUBHEADING, _LONGEST_MARK = 3, 24, 52


@dataclass(slots=True, eq=False)
class Line:
    entry: Item
    passage: Passage
    text: str
    signs: int
    words: frozenset[str]
    place: int  # its number in its entry
    answers: bool = False  # its entry replies to a question
    routine: str = ""  # what sort of routine it is, if it is any
    worth: float = 0.0
    cites: tuple[str, ...] = ()  # when it rests on more than its entry

    @property
    def sources(self) -> tuple[str, ...]:
        return self.cites or (self.entry.id,)

    @property
    def is_title(self) -> bool:
        """Whether it is the heading of a whole file."""
        return self.passage.form == "heading" and self.passage.depth == 1 and self.entry.kind == "note"


def read_lines(entries: Sequence[Item], wanted: int = signs.ALL) -> list[Line]:
    """Every passage of the entries, in order."""
    found = [(entry, place, passage) for entry in entries for place, passage in enumerate(passages(entry.text))]
    shown = signs_of([passage.text for _, _, passage in found], wanted)
    lines = [
        Line(entry, passage, passage.text, sign, content(passage.text), place)
        for (entry, place, passage), sign in zip(found, shown, strict=True)
    ]
    _mark_lessons(lines)
    _mark_sections(lines)
    return lines


def signed(lines: list[Line]) -> list[Line]:
    """Lines that were made by other means, with their signs."""
    for line, shown in zip(lines, signs_of([line.text for line in lines]), strict=True):
        line.signs = shown
    _mark_sections(lines)
    return lines


def _mark_sections(lines: list[Line]) -> None:
    """What stands under "To do" is open work, and what stands under "Summary" sums up. Open work decides nothing."""
    entry, inherited = None, 0
    for line in lines:
        if line.passage.form == "heading":
            entry, inherited = line.entry, 0 if line.is_title else line.signs & (signs.CARRIED | signs.SUMMING)
        elif line.entry is entry:
            line.signs |= inherited
        if line.signs & (signs.CARRIED | signs.QUESTION):
            line.signs &= ~signs.DECISION
        if line.entry.kind == "tool_call":  # only a failed one is read, and only for its error
            line.signs = signs.ERROR if line.place == 0 else line.signs & signs.ERROR


def _mark_lessons(lines: list[Line]) -> None:
    """Each item under a heading or a lead-in that marks lessons is a lesson. So is a subheading there."""
    heading: Line | None = None  # the marking heading in force; a file's sections are separate entries
    lead: Line | None = None
    for line in lines:
        passage, entry = line.passage, line.entry
        if (
            heading
            and heading.entry is not entry
            and (entry.kind, entry.conversation) != ("note", heading.entry.conversation)
        ):
            heading = None
        if passage.form == "heading":
            heading = heading if heading and passage.depth > heading.passage.depth else None
            if line.signs & signs.MARKING and width(line.text) <= _LONGEST_MARK:
                heading, line.signs = line, line.signs & ~signs.MARKED
            elif heading and width(line.text) >= _SHORTEST_SUBHEADING:
                line.signs |= signs.MARKED
        elif passage.form == "code":
            line.signs &= ~signs.MARKED
        elif line.signs & signs.MARKING and line.text.endswith((":", "：")):
            lead, line.signs = line, line.signs & ~signs.MARKED
        elif (
            lead
            and lead.entry is entry
            and (lead.place + 1 == line.place or (passage.lead == lead.text and passage.opens))
        ):
            line.signs |= signs.MARKED
        elif (
            heading
            and heading.entry is entry
            and passage.opens
            and not passage.depth
            and not line.text.endswith((":", "："))
            and passage.form == "prose"
        ):
            is_footer = line.text.startswith("_")
            if not is_footer:
                line.signs |= signs.MARKED


def quotable(entries: Sequence[Item]) -> list[Line]:
    """The lines that a digest chooses from, with routine marked. The entries are in the order of their times."""
    names, previous, answers = speakers(entries), None, False
    lines: list[Line] = []
    asked: dict[str | None, str | None] = {}
    for line in read_lines(entries):
        entry = line.entry
        if entry is not previous:
            answers, previous = asked.pop(entry.conversation, entry.actor) != entry.actor, entry
        if line.signs & signs.QUESTION:
            asked[entry.conversation] = entry.actor
        line.answers = answers
        if line.passage.form == "code" or entry.kind == "tool_call":
            line.signs &= signs.HASH | signs.ERROR | signs.FIGURES
            if not line.signs:
                continue
        elif entry.kind == "message" and not line.signs & signs.VERBATIM:
            line.words -= names
        elif entry.kind == "note" and (text := bare(line)) != line.text:
            line.text, line.words = text, content(text)
        lines.append(line)
    _mark_speech(lines)
    _mark_routine(lines)
    return lines


def bare(line: Line) -> str:
    """Its text without the date or the number that only gives its place in a file."""
    return _NUMBERING.sub("", _DATED_TITLE.sub("", line.text) if line.passage.form == "heading" else line.text)


def speakers(entries: Sequence[Item]) -> frozenset[str]:
    """The words of the speakers' names, which say nothing when one calls the other."""
    people = {entry.actor for entry in entries if entry.kind == "message" and entry.actor != entry.role}
    return content(" ".join(filter(None, people)))


def _mark_speech(lines: list[Line]) -> None:
    """In `Name: "..."`, a word is taken for a name once it has come before several quotations."""
    quoting = [(line, found[1]) for line in lines if line.entry.kind == "note" and (found := _QUOTING.match(line.text))]
    uses = Counter(name for _, name in quoting)
    for line, name in quoting:
        if uses[name] >= _REPEATS or name.istitle():
            line.signs |= signs.SPEECH


def _mark_routine(lines: list[Line]) -> None:
    shapes = [line.text if line.signs & signs.VERBATIM else _DIGITS.sub("", line.text) for line in lines]
    counts, seen = Counter(shapes), set()
    # A heading that keeps coming back is a journal's form, unless the text under it takes it up: then it is a topic.
    topics = {
        shape
        for shape, line, after in zip(shapes, lines, lines[1:], strict=False)
        if line.passage.form == "heading" and not line.is_title and line.words <= after.words
    }
    for line, shape in zip(lines, shapes, strict=True):
        if line.passage.form == "heading":
            usual = counts[shape] >= _REPEATS and shape not in topics
            dated = all(word[0].isdigit() for word in line.words - signs.calendar())
            line.routine = "headings" if usual or dated else ""
        elif line.signs & signs.ROUTINE and not line.signs & (signs.VERBATIM | signs.MARKED | signs.FIRST):
            line.routine = "checks"
        elif not line.words:
            line.routine = "greetings"
        elif counts[shape] >= _REPEATS and shape in seen:
            line.routine = "repeats"
        seen.add(shape)


def clauses(lines: Sequence[Line], names: frozenset[str]) -> dict[Line, list[Line]]:
    """Each spoken sentence as its clauses, less the words that only keep a conversation going."""
    parts = {line: list(_clauses(line, names)) for line in lines}
    cut = [part for line in lines for part in parts[line] if part.text != line.text]
    for part, shown in zip(cut, signs_of([part.text for part in cut], signs.ALL & ~signs.VERBATIM), strict=True):
        part.signs = shown | part.signs & signs.QUESTION
    return parts


def _clauses(line: Line, names: frozenset[str]) -> Iterator[Line]:
    if line.entry.kind != "message" or line.signs & (signs.VERBATIM | signs.MARKED) or line.passage.form != "prose":
        yield line
        return
    parts = [line.text] if _BOUND.search(line.text) else _CLAUSE.split(line.text)
    for part in parts:
        while (opener := _OPENER.match(part)) and _idle(opener[0], names):
            part = part[opener.end() :]
        if (closer := _CLOSER.search(part)) and _idle(closer[0], names):
            part = part[: closer.start()]
        if words := (line.words if part == line.text else content(part)) - names:
            yield Line(line.entry, line.passage, part, line.signs, words, line.place, line.answers, "", line.worth)


def _idle(words: str, names: frozenset[str]) -> bool:
    return not content(words) - names and not _DENIAL.search(words)
