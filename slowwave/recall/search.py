"""Finds the items that answer a query, in the index and the inbox alike."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from datetime import datetime
from itertools import islice

from slowwave.knowledge.validity import standings
from slowwave.model.item import Item, to_json
from slowwave.model.times import to_micros
from slowwave.recall.entries import SEARCHED, actor_key
from slowwave.recall.question import read_question
from slowwave.recall.ranking import TAIL, Ranked, Ranking
from slowwave.recall.scope import Scope
from slowwave.recall.shelf import Shelf
from slowwave.recall.stored import IndexDamagedError, reading
from slowwave.upkeep.archive import archived as archived_among
from slowwave.warehouse.snapshot import ANY_OF, Snapshot

DEPTH = 100  # passages scored at first
DEEPEST = 6400


@dataclass(frozen=True, slots=True)
class Hit:
    item: Item
    score: float  # from 0 to about 1, and comparable between queries
    passage: str  # the part of the item's text that matched


def find(
    snapshot: Snapshot,
    query: str,
    *,
    limit: int,
    kinds: Collection[str] = (),
    context: Collection[str] | None = None,
    since: datetime | None = None,
    until: datetime | None = None,
    actor: str | None = None,
    archived: bool = False,
    strict: bool = False,
    without: Collection[str] = (),
) -> list[Hit]:
    """The best hits that still stand, best first; none if nothing is related. With no context (None), all contexts."""
    scope = Scope(
        until=min(to_micros(snapshot.clock), to_micros(until) - 1 if until else 2**62),
        since=to_micros(since) if since else None,
        kinds=frozenset(kinds),
        actors=frozenset([actor_key(actor)] if actor else []),
        context=None if context is None else frozenset(context),
    )
    depth = max(DEPTH, 4 * limit)
    while True:
        ranked, more = _ranked(snapshot, query, scope, depth, strict)
        standing = (hit for hit in _standing(snapshot, ranked, limit, archived) if hit.item.id not in without)
        hits = list(islice(standing, limit))
        if len(hits) == limit or not (more and ranked) or depth >= DEEPEST:
            return hits
        depth *= 4


def _ranked(snapshot: Snapshot, query: str, scope: Scope, depth: int, strict: bool) -> tuple[list[Ranked], bool]:
    def search(shelf: Shelf) -> tuple[list[Ranked], bool]:
        question = read_question(query, shelf, snapshot.clock.astimezone(snapshot.policy.zone).date())
        ranking = Ranking(question, shelf, scope)
        ranking.gather(depth)
        ranked = ranking.ranked({})
        return [r for r in ranked if r.score >= TAIL * ranked[0].score], ranking.more

    try:
        with reading():
            return search(Shelf(snapshot))
    except IndexDamagedError:
        return search(Shelf(snapshot, with_index=False))


def _standing(snapshot: Snapshot, ranked: list[Ranked], at_once: int, with_archived: bool) -> Iterator[Hit]:
    """The snapshot has the last word: the index may know items that it does not, or that no longer stand."""
    for start in range(0, len(ranked), at_once):
        some = ranked[start : start + at_once]
        items = _items(snapshot, [entry.ref for _, entry, _ in some])
        standing = standings(snapshot, items.values())
        hidden = set() if with_archived else archived_among(snapshot, list(standing))
        for score, entry, _ in some:
            if (item := items.get(entry.ref)) and standing[item.id] == "active" and item.id not in hidden:
                yield Hit(item, score, item.text[entry.start : entry.end].strip())


def _items(snapshot: Snapshot, refs: list[int]) -> dict[int, Item]:
    found = {}
    for sign in (1, -1):
        if seqs := [ref * sign for ref in refs if ref * sign > 0]:
            for item in snapshot.select(f"seq {ANY_OF} AND {SEARCHED}", to_json(seqs), derived=sign < 0):
                found[item.seq * sign] = item
    return found
