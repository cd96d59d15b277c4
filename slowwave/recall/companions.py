"""Adds what a result must not be read without: the newer value, the other side, the reply or the fix."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from slowwave.model.item import Item
from slowwave.recall.entries import Entry, ref_of
from slowwave.recall.hits import Hit, Sieve
from slowwave.recall.ranker import Ranked
from slowwave.recall.scope import Scope
from slowwave.recall.shelf import Shelf
from slowwave.warehouse.selections import dependents_of_kind

_ANSWERED = 2  # so many of the best results bring their reply or their fix


def accompanied(hits: Sequence[Hit], sieve: Sieve, shelf: Shelf, scope: Scope) -> list[Hit]:
    """A newer value goes before the one that it replaced. Any other companion follows the result that brought it."""
    known = {hit.item.id: hit for hit in hits}
    ordered: dict[str, Hit] = {}
    for place, hit in enumerate(hits):
        wanted = [_rival(rival, sieve, shelf) for rival in hit.by]
        if not wanted and place < _ANSWERED:
            wanted = [_sequels(hit, sieve, shelf)]
        found = (_first(filter(scope.admits, entries), known, sieve) for entries in wanted)
        others = [replace(other, score=hit.score) for other in found if other]
        group = [*others, hit] if hit.status in ("outdated", "superseded") else [hit, *others]
        for each in group:
            ordered.setdefault(each.item.id, each)
    return list(ordered.values())


def _first(entries: Iterable[Entry], known: dict[str, Hit], sieve: Sieve) -> Hit | None:
    """One that was found anyway, or else the first that stands."""
    entries = list(entries)
    if found := next((known[entry.id] for entry in entries if entry.id in known), None):
        return found
    served = sieve.served([Ranked(0, entry, 0) for entry in entries]) if entries else ()
    return next((hit for _, hit in served), None)


def _rival(rival: Item, sieve: Sieve, shelf: Shelf) -> list[Entry]:
    """The fact or belief, then the words that it came from, in case only those were asked for."""
    rivals = [rival, *sieve.snapshot.fetch(rival.sources[:1]).values()]
    return [entry for item in rivals for entry in shelf.at("ref", [ref_of(item)])]


def _sequels(hit: Hit, sieve: Sieve, shelf: Shelf) -> list[Entry]:
    if hit.status == "failed":
        return shelf.at("ref", list(map(ref_of, dependents_of_kind(sieve.snapshot, [hit.item.id], "fix"))))
    if (
        hit.item.kind != "message"
        or not hit.passage.endswith(("?", "\N{FULLWIDTH QUESTION MARK}"))
        or len(hit.passage) > 200
    ):
        return []
    return [
        reply
        for own in shelf.at("ref", [ref_of(hit.item)])
        for reply in shelf.at("place", [own.place + 1])
        if reply.actor != own.actor and "narrates" not in reply.manner
    ]
