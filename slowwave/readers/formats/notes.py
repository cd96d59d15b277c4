"""Notes as evidence: what is new in a file is added, and what was edited out of it is superseded.

An item is a passage: lines under one heading that were first seen together. It stands while all its lines do. So an
appended line adds a passage of its own, and an edited line replaces only the passage that held it.
"""

import hashlib
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from itertools import islice
from pathlib import Path

from slowwave.model.errors import BadInputError
from slowwave.model.item import OWNER, Item, fingerprint, make_id
from slowwave.model.times import from_micros, to_micros
from slowwave.readers import limits
from slowwave.readers.checkouts import described_folder
from slowwave.readers.files import File
from slowwave.readers.formats.markdown import Line, Section, date_of_note, date_of_revision, front_matter, sections
from slowwave.readers.ledger import Ledger, Passage
from slowwave.readers.lines import text_lines
from slowwave.readers.project import project_of
from slowwave.readers.reading import Mark, Reading, as_text, first_word, storable, word
from slowwave.readers.storage import stored
from slowwave.warehouse.inbox import ERASED
from slowwave.warehouse.space import Space

_PASSAGE, _PLAIN_PASSAGE = 6000, 1200  # characters, unless one paragraph is longer
_LINK = re.compile(r"\[\[(?:[^|\]]*/)?([^|#\]]+)[^\]]*\]\]")  # [[folder/name|label]]
_PROJECT_NOTES = ("CLAUDE.md", "CLAUDE.local.md", "AGENTS.md")
_REPLIES = re.compile(r"^assistant: ", re.MULTILINE)  # OpenClaw saves the end of each session as a note


def read(file: File, reading: Reading, space: Space, ledger: Ledger, *, plain: bool) -> None:
    if reading.options.get("space_by"):
        raise BadInputError("a note has no field for --space-by. Take it in apart, with --space")
    with file.unpacked() as stream:
        tracked = not file.fleeting and len(stream.read(limits.TRACKED_NOTE_BYTES + 1)) <= limits.TRACKED_NOTE_BYTES
    if tracked:
        reading.start, reading.seen = Mark(), 0
    with file.text(reading.start.offset) as stream:
        rows, known = text_lines(stream, reading, lenient=True), dict(reading.start.state)
        fields, rows = ({}, rows) if known else front_matter(rows)
        if not known:
            day = date_of_note(fields, reading)
            known = {"day": day and to_micros(day), "context": reading.context(*_projects(file, fields))}
        author = first_word(fields, "author", "actor") or reading.options.get("speaker") or OWNER
        note = _Note(file.name, reading, author, known["context"], _PLAIN_PASSAGE if plain else _PASSAGE)
        note.revised = date_of_revision(fields, reading)
        found = _titled(sections(rows, reading, known["day"] and from_micros(known["day"]), plain), fields)
        if tracked:
            _Revision(note, list(found), space, ledger).take()
        else:
            for section in found:
                for lines in note.passages(_paragraphs(section.lines)):
                    reading.keep(note.item(section, lines))
    reading.resume = reading.end._replace(state=known)


def _projects(file: File, fields: dict[str, object]) -> list[str | None]:
    """A note applies everywhere unless it names a project, or is one of the files that agents keep for one."""
    if given := fields.get("project") or fields.get("context"):
        names = [word(each) or "" for each in (given if isinstance(given, list) else [given])]
        return [link[1] if (link := _LINK.fullmatch(name)) else name for name in names]
    if file.path is None:
        return []
    folder = file.path.parent
    if file.name in _PROJECT_NOTES and (folder / ".git").exists() and ".openclaw" not in folder.parts:
        return [project_of(folder)]
    if folder.name == "memory-bank" and (folder.parent / ".git").exists():
        return [project_of(folder)]
    described = described_folder(folder)
    return [] if described == str(folder) else [project_of(described)]


def _titled(found: Iterator[Section], fields: dict[str, object]) -> Iterator[Section]:
    """The front matter's words open the first section, so that the note is found by them."""
    for first in islice(found, 1):
        said = "\n".join(line.text for line in (*first.heading, *first.lines[:20]))
        words = [text for name in ("title", "description") if (text := as_text(fields.get(name))) and text not in said]
        for name in ("aliases", "tags"):
            given = fields.get(name)
            if names := ", ".join(filter(None, map(as_text, given if isinstance(given, list) else [given]))):
                words.append(f"({name}: {names})")
        first.heading[:0] = [Line(1, text, True, 0) for text in words]
        yield first
    yield from found


def _paragraphs(lines: list[Line]) -> list[list[Line]]:
    found: list[list[Line]] = []
    for line in lines:
        if line.opens or not found or len(found[-1]) >= 200:
            found.append([])
        found[-1].append(line)
    return found


def _hash(text: str) -> str:
    """Indentation, spacing and the form of an accent are the editor's, not the writer's."""
    plain = " ".join(unicodedata.normalize("NFC", text).split())
    return hashlib.blake2b(plain.encode(errors="replace"), digest_size=6).hexdigest()


def _heading_hash(section: Section) -> str:
    return fingerprint([_hash(line.text) for line in section.heading[-1:]], section.time)[:12]


def _line_keys(section: Section) -> list[tuple[str, str]]:
    heading = _heading_hash(section)
    return [(heading, _hash(line.text)) for line in section.lines]


@dataclass
class _Note:
    name: str
    reading: Reading
    author: str
    context: list[str]
    longest: int
    revised: datetime | None = None

    def passages(self, paragraphs: list[list[Line]]) -> Iterator[list[Line]]:
        lines, size = list[Line](), 0
        for paragraph in paragraphs:
            length = sum(len(line.text) for line in paragraph)
            if lines and size + length > self.longest:
                yield lines
                lines, size = [], 0
            lines += paragraph
            size += length
        if lines:
            yield lines

    def item(self, section: Section, lines: list[Line], written: datetime | None = None, titled: bool = True) -> Item:
        opening = lines[0] is section.lines[0]
        heading = [] if not titled else section.heading if opening else section.heading[-1:]
        text = "\n".join("\n" * line.gap + line.text for line in (*heading, *lines)).strip("\n")
        return Item(
            id=make_id("note", section.time, self.context, _hash(text), len(text.split())),
            kind="note",
            occurred_at=section.time or written or self.revised or self.reading.undated,
            time_exact=section.time is not None,
            text=text,
            actor=self.author,
            origin="agent" if section.is_reply or _REPLIES.search(text) else "person",
            conversation=self.name,
            context=self.context,
            key=self.reading.source,
            source=self.reading.source,
            position=heading[0].number if heading and opening else lines[0].number,
        )


class _Revision:
    """Compares a note with the passages that were taken from it before."""

    def __init__(self, note: _Note, found: list[Section], space: Space, ledger: Ledger):
        self._note, self._found, self._space, self._ledger = note, found, space, ledger
        self._path, self._name = storable(note.reading.source), fingerprint(note.name, note.context)
        earlier = {passage.item: passage for passage in ledger.passages(self._path, self._name)}
        self._edited = any(passage.path == self._path for passage in earlier.values())
        if not self._edited and (renamed := self._before_renaming()):
            earlier, self._edited = {passage.item: passage for passage in renamed}, True
        if self._edited:  # the date that a note states is not always kept up
            note.revised = None
        self._items = {item.id: item for item in stored(space, earlier)}
        self._earlier = [passage for passage in earlier.values() if passage.item in self._items]
        gone = [passage for passage in self._earlier if self._items[passage.item].kind == ERASED]
        self._forgotten = {hash for passage in gone for hash in (passage.heading, *passage.lines.split())}
        if not self._edited:
            ledger.save_passages(passage._replace(path=self._path, present=False) for passage in gone)

    def _before_renaming(self) -> list[Passage]:
        """Takes over the passages of a note that is gone, if this one holds most of its lines."""
        lines = (key for section in self._found for key in _line_keys(section))
        old = self._ledger.vanished_like(lines)
        if not old or any(item.context != self._note.context for item in stored(self._space, [old[-1].item])):
            return []
        taken = [passage._replace(path=self._path, name=self._name) for passage in old]
        self._ledger.save_passages([*(passage._replace(present=False) for passage in old), *taken])
        return taken

    def take(self) -> None:
        found = self._found
        hashes = {line.number: _hash(line.text) for section in found for line in section.lines}
        fallen = self._match(found, hashes)
        fresh = [each for section in found for each in self._new_passages(section, hashes)]
        self._revive([item for item, _ in fresh])
        ids = {item.id for item, _ in fresh}
        self._ledger.save_passages(passage._replace(present=False) for passage in fallen)
        self._ledger.save_passages(passage._replace(item=item.id) for item, passage in fresh)
        dropped = {each.item: each for each in fallen if each.item not in ids and not self._lives_on(each)}
        for item, passage in sorted(fresh, key=lambda each: each[0].occurred_at, reverse=True):
            lines = set(passage.lines.split())
            kin = (old for old in dropped.values() if old.heading == passage.heading or lines & set(old.lines.split()))
            if old := next(kin, None):
                item.replaces = dropped.pop(old.item).item
        for item, _ in fresh:
            self._note.reading.keep(item)
        for id in dropped:
            self._note.reading.keep(self._removal(self._items[id]))

    def _match(self, found: list[Section], hashes: dict[int, str]) -> list[Passage]:
        """Takes the lines of each passage that still stands out of `hashes`, and returns the passages that fell."""
        places: defaultdict[tuple[str, str], list[int]] = defaultdict(list)
        for section in found:
            heading = _heading_hash(section)
            for line in section.lines:
                places[heading, hashes[line.number]].append(line.number)
        fallen = []
        for passage in (each for each in self._earlier if each.present):
            keys = [(passage.heading, hash) for hash in passage.lines.split()]
            taken = [(key, places[key].pop(0)) for key in keys if places[key]]
            if len(taken) == len(keys):
                self._note.reading.known += 1
                self._note.reading.spoken += 1
                self._ledger.save_passages([] if self._edited else [passage._replace(path=self._path)])
                for _, number in taken:
                    del hashes[number]
            else:
                fallen += [passage] if self._edited else []
                for key, number in reversed(taken):
                    places[key].insert(0, number)
        self._written = {hash: self._items[old.item].occurred_at for old in fallen for hash in old.lines.split()}
        return fallen

    def _new_passages(self, section: Section, hashes: dict[int, str]) -> Iterator[tuple[Item, Passage]]:
        heading, lines = _heading_hash(section), [line for line in section.lines if line.number in hashes]
        allowed = [line for line in lines if hashes[line.number] not in self._forgotten or _is_markup(line)]
        if len(allowed) < len(lines):
            self._note.reading.skip("lines that were forgotten", len(lines) - len(allowed))
            allowed = [] if all(map(_is_markup, allowed)) else allowed
        # In an undated note an untouched paragraph keeps its time, or an old fact would look newer than a change.
        by_time: defaultdict[datetime | None, list[list[Line]]] = defaultdict(list)
        for paragraph in _paragraphs(allowed):
            times = [self._written.get(hashes[line.number]) for line in paragraph]
            by_time[max(filter(None, times)) if all(times) and not section.time else None].append(paragraph)
        for written, paragraphs in by_time.items():
            for lines in self._note.passages(paragraphs):
                item = self._note.item(section, lines, written, titled=heading not in self._forgotten)
                held = " ".join(hashes[line.number] for line in lines)
                yield item, Passage(self._path, item.id, self._name, heading, held, True)

    def _revive(self, items: list[Item]) -> None:
        """Text that was edited out and has come back needs a new id, since its old one stays superseded."""
        while self._edited and items:
            replaced = {newer.replaces for newer in stored(self._space, (item.id for item in items), "replaces")}
            items = [item for item in items if item.id in replaced]
            for item in items:
                item.id = make_id("note", item.id)

    def _lives_on(self, passage: Passage) -> bool:
        elsewhere = any(path != self._path and Path(path).exists() for path in self._ledger.holders(passage.item))
        return elsewhere or self._items[passage.item].kind == ERASED

    def _removal(self, old: Item) -> Item:
        time = old.occurred_at if old.time_exact else max(old.occurred_at, self._note.reading.undated)
        return Item(id=make_id("edit", old.id), kind="edit", occurred_at=time, replaces=old.id, source=old.source)


def _is_markup(line: Line) -> bool:
    return bool(re.fullmatch(r"[\W_]*|\s*```\w*", line.text))
