"""The tantivy index. It is derived: what it lacks is searched from the keyed stores, and a cycle catches it up."""

import json
from collections.abc import Iterator

import tantivy

from slowwave.model.item import Item
from slowwave.rules.terms import terms
from slowwave.warehouse.files import write_text
from slowwave.warehouse.snapshot import Snapshot

SEARCHED = "text <> '' AND origin <> 'injected' AND kind NOT IN ('task', 'working_state')"


def _schema() -> tantivy.Schema:
    builder = tantivy.SchemaBuilder()
    builder.add_text_field("id", stored=True, tokenizer_name="raw")
    builder.add_text_field("text", tokenizer_name="en_stem", index_option="freq")
    return builder.build()


SCHEMA = _schema()


def _reach(snapshot: Snapshot) -> list[int]:
    """The last event and the last derived item that are indexed."""
    path = snapshot.space.index / "reach.json"
    return json.loads(path.read_text()) if path.exists() else [0, 0]


def _unindexed(snapshot: Snapshot) -> Iterator[Item]:
    for derived, after in zip((False, True), _reach(snapshot), strict=True):
        while items := snapshot.select(f"seq > ? AND {SEARCHED}", after, derived=derived, any_time=True, limit=5000):
            yield from items
            after = items[-1].seq


def _fill(index: tantivy.Index, items: Iterator[Item]) -> int:
    writer, count = index.writer(num_threads=1), 0
    for item in items:
        writer.add_document(tantivy.Document(id=item.id, text=" ".join(terms(item.text, singles=True))))
        count += 1
    writer.commit()
    writer.wait_merging_threads()
    index.reload()
    return count


def update_index(snapshot: Snapshot) -> int:
    """Returns how many items were added."""
    snapshot.space.index.mkdir(exist_ok=True)
    count = _fill(tantivy.Index(SCHEMA, str(snapshot.space.index)), _unindexed(snapshot))
    write_text(snapshot.space.index / "reach.json", json.dumps([snapshot.last_seq, snapshot.manifest.last_derived]))
    return count


def _stored(snapshot: Snapshot) -> list[tantivy.Index]:
    return [tantivy.Index.open(str(snapshot.space.index))] if any(_reach(snapshot)) else []


def is_indexed(snapshot: Snapshot, id: str) -> bool:
    return any(index.searcher().doc_freq("id", id) for index in _stored(snapshot))


def index_fault(snapshot: Snapshot) -> str | None:
    try:
        _stored(snapshot)
    except ValueError as error:
        return f"the search index is damaged: {error}"
    return None


def search(snapshot: Snapshot, query: str, limit: int) -> list[str]:
    recent = tantivy.Index(SCHEMA)
    _fill(recent, _unindexed(snapshot))
    hits = []
    for index in [*_stored(snapshot), recent]:
        searcher, parsed = index.searcher(), index.parse_query(" ".join(terms(query)), ["text"])
        hits += [(score, searcher.doc(address)["id"][0]) for score, address in searcher.search(parsed, limit).hits]
    return list(dict.fromkeys(id for _, id in sorted(hits, reverse=True)))
