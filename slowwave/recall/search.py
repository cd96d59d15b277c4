"""Finds the items that answer a query, in the index and the inbox alike."""

from collections import Counter
from collections.abc import Collection
from datetime import datetime
from typing import TYPE_CHECKING

from slowwave.knowledge.entities import Entities
from slowwave.model.times import to_micros
from slowwave.recall import scores
from slowwave.recall.companions import accompanied
from slowwave.recall.echoes import corrections_first
from slowwave.recall.entries import actor_key
from slowwave.recall.hits import Hit, Sieve
from slowwave.recall.memo import remembered
from slowwave.recall.question import read_question
from slowwave.recall.ranker import Ranking
from slowwave.recall.relevance import relevant
from slowwave.recall.scope import Scope, searched_kinds, usual_kinds
from slowwave.recall.shelf import Shelf
from slowwave.recall.stored import IndexDamagedError, reading
from slowwave.text.stems import words
from slowwave.warehouse.snapshot import Snapshot

if TYPE_CHECKING:
    from slowwave.recall.semantic.similarity import Meaning

__all__ = ["Hit", "absent_kinds", "find"]

DEPTH = 80  # passages scored at first
DEEPEST = 5000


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
    meaning: "Meaning | None" = None,
) -> list[Hit]:
    """The best hits that still stand, best first; none if nothing is related. With no context (None), all contexts."""
    query = query.encode(errors="replace").decode()
    aliases = remembered(snapshot, "aliases", lambda: _aliases(snapshot))
    names = [actor_key(actor)] if actor else []
    scope = Scope(
        until=min(to_micros(snapshot.clock), to_micros(until) - 1 if until else 2**62),
        since=to_micros(since) if since else None,
        kinds=searched_kinds(kinds),
        actors=frozenset(names).union(*(group for group in aliases if group.intersection(names))),
        context=None if context is None else frozenset(context),
    )

    def search(shelf: Shelf) -> list[Hit]:
        question = read_question(query, shelf, snapshot.clock.astimezone(snapshot.policy.zone).date(), aliases)
        asked = {form: t.worth * share for t in question.terms if t.topical for form, share in t.forms.items()}
        sieve = Sieve(snapshot, context, asked, archived, without)
        nearness = meaning.nearness(question) if meaning and shelf.size else None
        depth = max(DEPTH * (2 if nearness else 1), 3 * limit)
        while True:
            ranking = Ranking(question, shelf, scope)
            ranking.gather(depth, nearness)
            rare = shelf.rarity(1) if strict else None
            ranked = relevant(scores.ranked(ranking), question, snapshot.policy.recall, rare, nearness)
            hits = sieve.hits(meaning.reranked(query, ranked) if meaning else ranked, limit)
            # Go deeper if the matches were used up by what no longer stands, or by the passages of a few long texts.
            used_up = len(hits) < len(ranked) or 0 < len(ranked) == len(ranking.matches)
            if len(hits) == limit or not (ranking.more and used_up) or depth >= DEEPEST:
                return accompanied(corrections_first(_ties_broken(snapshot, hits)), sieve, shelf, scope)[:limit]
            depth *= 4

    try:
        with reading():
            return search(Shelf(snapshot))
    except IndexDamagedError:
        return search(Shelf(snapshot, with_index=False))


def absent_kinds(snapshot: Snapshot, kinds: Collection[str]) -> list[str]:
    """Warnings, because kinds are open-ended: a misspelt one cannot be told from one that has yet to be used."""
    usual = usual_kinds()
    return [
        f'Nothing has the kind "{kind}". The usual kinds are {", ".join(usual)}.'
        for kind in kinds
        if kind not in usual and not snapshot.exists(kind=kind, any_time=True)
    ]


def _aliases(snapshot: Snapshot) -> set[frozenset[str]]:
    """The names of each entity that has several."""
    keys = {merge.key or "" for merge in snapshot.of_kind("merge")}
    entities = Entities(snapshot)
    entities.load(keys)
    return {frozenset(actor_key(name) for name in entities.keys(key) if words(name)) for key in keys}


def _ties_broken(snapshot: Snapshot, hits: list[Hit]) -> list[Hit]:
    """Strength orders equal matches, and nothing else: an old fact is never pushed down by a newer, weaker match."""
    times = Counter(round(hit.score, 6) for hit in hits)
    if not (tied := [hit.item for hit in hits if times[round(hit.score, 6)] > 1]):
        return hits
    from slowwave.upkeep.strength import strengths

    strength = strengths(snapshot, tied)
    return sorted(hits, key=lambda hit: (-round(hit.score, 6), -strength.get(hit.item.id, 0)))
