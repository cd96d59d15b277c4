"""Embeds what is new, in a cycle."""

import time
from dataclasses import dataclass
from itertools import islice

from slowwave.model.settings import Settings
from slowwave.recall.entries import kind_of, passages, ref_of, text_of
from slowwave.recall.index import index_lock, last_seqs, searched_items
from slowwave.recall.semantic.embedder import Embedder
from slowwave.recall.semantic.files import ModelError
from slowwave.recall.semantic.local import local_model
from slowwave.recall.semantic.vectors import VectorFile
from slowwave.warehouse.selections import id_at
from slowwave.warehouse.snapshot import Snapshot

_ITEMS_AT_ONCE = 128
_MOST_PASSAGES = 64  # of one item; words find the rest


@dataclass
class Embedded:
    passages: int = 0
    finished: bool = False
    failure: str | None = None


def embed_new(snapshot: Snapshot, settings: Settings, deadline: float = float("inf")) -> Embedded:
    """Stops at the deadline, on `time.monotonic()`, or at a failure. The next call goes on from there."""
    embedder, done = Embedder(snapshot, settings, download=True), Embedded()
    try:
        while (count := _embed_next(snapshot, embedder)) is not None:
            done.passages += count
            if time.monotonic() > deadline:
                return done
        with index_lock(snapshot.space):
            VectorFile(snapshot.space, embedder.name).extend_graph()
        done.finished = True
        if settings.semantic.reranker:
            local_model(settings.semantic.reranker, snapshot.space.home, download=True)
    except ModelError as error:
        done.failure = str(error)
    return done


def _embed_next(snapshot: Snapshot, embedder: Embedder) -> int | None:
    with index_lock(snapshot.space):
        file = VectorFile(snapshot.space, embedder.name)
        last = list(file.state.last)
        for derived, through in zip((False, True), last_seqs(snapshot), strict=True):
            if through > last[derived][0]:
                found = searched_items(snapshot, derived, last[derived][0], through, _ITEMS_AT_ONCE)
                items = list(islice(found, _ITEMS_AT_ONCE))
                reached = items[-1].seq if len(items) == _ITEMS_AT_ONCE else through
                last[derived] = (reached, id_at(snapshot.space, derived, reached))
                # What tools print is bulky, and is looked for by its words.
                texts = {
                    (ref_of(item), start, end): text_of(item)[start:end]
                    for item in items
                    if kind_of(item) != "tool_call"
                    for start, end in islice(passages(text_of(item)), _MOST_PASSAGES)
                }
                file.append(list(texts), embedder.passages(list(texts.values())) if texts else None, last)
                return len(texts)
    return None
