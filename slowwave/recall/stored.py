"""The tantivy index on disk. Each commit carries a mark of how far it reaches, so the two can never disagree."""

import json
import os
import zlib
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import islice
from pathlib import Path

import tantivy
from pydantic_core import from_json, to_json  # several times as fast as `json` on small values
from tantivy import FieldType, Occur, Query

from slowwave.recall.entries import Entry
from slowwave.recall.scope import Scope
from slowwave.text.stems import words

VERSION = 8  # an index of another version is built anew
_MARK = "mark"
_KEPT_ENTRIES = 5000
_BURST = 200
_PARTS = ("idx", "term", "pos", "store", "fast", "fieldnorm")


class IndexDamagedError(Exception):
    """Never reaches a user: recall answers without the index, and a cycle rebuilds it."""


def _schema() -> tantivy.Schema:
    builder = tantivy.SchemaBuilder()
    builder.add_text_field("stems", tokenizer_name="whitespace", index_option="freq")
    builder.add_text_field("tag", tokenizer_name="raw", index_option="basic")
    builder.add_integer_field("place", indexed=True)
    builder.add_integer_field("ref", indexed=True)
    builder.add_integer_field("time", fast=True)
    builder.add_integer_field("day", fast=True)
    builder.add_bytes_field("entry", stored=True)
    return builder.build()


SCHEMA = _schema()


@dataclass(slots=True)
class Mark:
    version: int = VERSION
    # The seq and id of the last event, and of the last derived item, that were looked at.
    last: list[tuple[int, str]] = field(default_factory=lambda: [(0, ""), (0, "")])
    entries: int = 0
    stems: int = 0
    earliest: int = 2**62
    latest: int = -(2**62)
    languages: list[str] = field(default_factory=list)  # in the Latin script, other than English

    def count(self, entries: Collection[Entry]) -> None:
        times = [entry.time for entry in entries]
        self.languages = sorted({*self.languages, *(entry.language for entry in entries if entry.language)})
        self.entries += len(entries)
        self.stems += sum(entry.length for entry in entries)
        self.earliest, self.latest = min([self.earliest, *times]), max([self.latest, *times])


class Stored:
    """One commit of the index, for reading."""

    def __init__(self, folder: Path):
        self._read: dict[tuple[int, int], Entry] = {}  # by address
        self._first: dict[tuple[str, int], Entry] = {}  # the first passages among those, by place and by ref
        with reading():
            self._searcher = _open(folder).searcher()
            [(_, address)] = self._searcher.search(_tag(_MARK), 2).hits
            self.mark = Mark(**json.loads(self._searcher.doc(address)["entry"][0]))

    def frequency(self, stem: str) -> int:
        return self._searcher.doc_freq("stems", stem)

    def starting(self, prefix: str) -> list[str]:
        return [stem for stem, _ in self._searcher.terms_with_prefix("stems", prefix, limit=20)]

    def actors(self, word: str) -> list[str]:
        """The actors who have the word in their name."""
        found = self._searcher.terms_with_prefix("tag", f"name:{word}:", limit=20)
        return [tag.split(":", 2)[2] for tag, _ in found]

    def turns(self, thread: int) -> int:
        return self._searcher.doc_freq("tag", f"thread:{thread}")

    def best(self, weights: Mapping[str, float], scope: Scope, limit: int) -> list[Entry]:
        """The best entries by BM25 with these weights on the stems; with no stems, the newest."""
        wanted = [Query.boost_query(Query.term_query(SCHEMA, "stems", s, "freq"), w) for s, w in weights.items()]
        query = _any(wanted) if wanted else Query.all_query()
        if filters := list(self._filters(scope)):
            query = query.and_must_match(*(Query.const_score_query(each, 0) for each in filters))
        if wanted:
            return self._entries(self._searcher.search(query, limit, count=False))
        return self._entries(self._searcher.search(query.and_must_not_match(_tag(_MARK)), limit, False, "time"))

    def at(self, by: str, values: Collection[int]) -> list[Entry]:
        known = {value: self._first.get((by, value)) for value in values}
        found = [entry for entry in known.values() if entry]
        if wanted := [Query.term_query(SCHEMA, by, value, "basic") for value, entry in known.items() if not entry]:
            found += self._entries(self._searcher.search(_any(wanted), len(wanted), count=False))
        return found

    def _entries(self, result: tantivy.SearchResult) -> list[Entry]:
        if len(self._read) > _KEPT_ENTRIES:
            self._read, self._first = {}, {}
        read, found = self._read, []
        for _, address in result.hits:
            if (entry := read.get(key := (address.segment_ord, address.doc))) is None:
                entry = read[key] = Entry._make(from_json(self._searcher.doc(address)["entry"][0]))
                if entry.start == 0:
                    self._first["place", entry.place] = self._first["ref", entry.ref] = entry
            found.append(entry)
        return found

    def _filters(self, scope: Scope) -> Iterator[Query]:
        """Only those that exclude something, because any filter keeps tantivy from skipping blocks."""
        contexts = () if scope.context is None else ("", *scope.context)
        for name, values in (("kind", scope.kinds), ("actor", scope.actors), ("context", contexts)):
            tags = [f"{name}:{value}" for value in values]
            if tags and all(self._searcher.doc_freq("tag", tag) < self.mark.entries for tag in tags):
                yield _any(list(map(_tag, tags)))
        if scope.since is not None or scope.until < self.mark.latest:
            yield Query.range_query(SCHEMA, "time", FieldType.Integer, scope.since, scope.until)
        if scope.spans:
            yield _any([Query.range_query(SCHEMA, "day", FieldType.Integer, *span) for span in scope.spans])


def open_stored(folder: Path) -> Stored | None:
    """None if there is no index. It stays open only while no file changes: a mapped file that shrank would crash."""
    try:
        with os.scandir(folder) as files:
            stats = [(file.name, file.stat()) for file in files if not file.name.endswith(".lock")]
    except FileNotFoundError:
        return open_stored(folder) if folder.is_dir() else None  # a merge took a file away meanwhile
    except OSError as error:
        raise IndexDamagedError(str(error)) from None
    return _opened(folder, frozenset((name, stat.st_size, stat.st_mtime_ns) for name, stat in stats))


@lru_cache(maxsize=8)
def _opened(folder: Path, files: frozenset[tuple[str, int, int]]) -> Stored | None:
    written = {name: time for name, _, time in files}
    if "meta.json" not in written or not (listed := segment_files(folder)):
        return None
    for path in listed:
        # Every file is written before the list that names it.
        if written.get(path.name, 0) > written["meta.json"]:
            check_file(path)
    stored = Stored(folder)
    return stored if stored.mark.version == VERSION else None


def close_all() -> None:
    _opened.cache_clear()


def segment_files(folder: Path) -> list[Path]:
    with reading():
        segments = json.loads((folder / "meta.json").read_bytes())["segments"]
        return [folder / f"{s['segment_id'].replace('-', '')}.{part}" for s in segments for part in _PARTS]


def check_file(path: Path) -> None:
    """Each of tantivy's files ends with JSON that holds its checksum, that JSON's length, and a magic number."""
    try:
        content = memoryview(path.read_bytes())
        body = len(content) - 8 - int.from_bytes(content[-8:-4], "little")
        intact = json.loads(bytes(content[body:-8]))["crc"] == zlib.crc32(content[:body])
    except FileNotFoundError:
        return  # merged away, or else opening the index will say so
    except (ValueError, KeyError, TypeError):
        intact = False
    if not intact:
        raise IndexDamagedError(f"{path.name} does not match its checksum")


@contextmanager
def reading() -> Iterator[None]:
    try:
        yield
    except (ValueError, KeyError, TypeError, OSError) as error:
        raise IndexDamagedError(str(error)) from error
    except BaseException as error:
        if type(error).__name__ == "PanicException":  # how Rust fails; the class cannot be imported
            raise IndexDamagedError(str(error)) from error
        raise


def append(folder: Path, entries: Iterator[Entry], mark: Mark) -> None:
    """Adds the entries and moves the mark in one commit."""
    folder.mkdir(parents=True, exist_ok=True)
    index = tantivy.Index(SCHEMA, str(folder))
    index.config_reader("manual")
    writer = index.writer(64_000_000, num_threads=1)
    try:
        # In bursts, or tantivy's thread would be woken for each one.
        while burst := list(islice(entries, _BURST)):
            mark.count(burst)
            for document in list(map(_document, burst)):
                writer.add_document(document)
        writer.delete_documents_by_term("tag", _MARK)
        writer.add_document(tantivy.Document(tag=_MARK, entry=to_json(mark)))
        writer.commit()
    finally:
        writer.wait_merging_threads()


def _document(entry: Entry) -> tantivy.Document:
    # Field by field: the constructor would have to work out the type of each value.
    document = tantivy.Document()
    document.add_text("stems", entry.stems)
    document.add_integer("time", entry.time)
    document.add_bytes("entry", to_json(entry))
    for tag in _tags(entry.kind, entry.actor, *entry.context):
        document.add_text("tag", tag)
    for day in entry.filed_under:
        document.add_integer("day", day)
    if entry.start == 0:
        document.add_integer("place", entry.place)
        document.add_integer("ref", entry.ref)
        if entry.place >= 0:
            document.add_text("tag", f"thread:{entry.thread}")
    return document


@lru_cache(maxsize=4096)
def _tags(kind: str, actor: str, *context: str) -> tuple[str, ...]:
    names = (f"name:{word}:{actor}" for word in words(actor))
    return f"kind:{kind}", f"actor:{actor}", *names, *(f"context:{name}" for name in context or [""])


def _open(folder: Path) -> tantivy.Index:
    index = tantivy.Index.open(str(folder))
    index.config_reader("manual")
    return index


def _tag(tag: str) -> Query:
    return Query.term_query(SCHEMA, "tag", tag, "basic")


def _any(queries: list[Query]) -> Query:
    return Query.boolean_query([(Occur.Should, query) for query in queries])
