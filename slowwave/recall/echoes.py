"""Keeps one thing from taking several places, and puts a correction before what it corrects."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from slowwave.model.kinds.evidence import SPOKEN
from slowwave.recall.excerpts import CITATION
from slowwave.recall.priors import LONG
from slowwave.recall.scope import learned_kinds
from slowwave.text.stems import pattern

if TYPE_CHECKING:
    from slowwave.recall.hits import Hit

_RETOLD = 0.75  # the share of a passage's stems that another must hold to stand in for it
_CORRECTED = 0.7  # likewise, for one to be a correction of the other
_SHORT = 40  # stems; a longer text corrects a part at most


def without_echoes(hits: Sequence["Hit"]) -> list["Hit"]:
    """Leaves out a passage that another result retells, and the lines of a digest that cite what is shown."""
    if all(hit.item.kind in SPOKEN for hit in hits):
        return list(hits)
    kept: list[Hit] = []
    for hit in hits:
        twin = next((other for other in kept if _retells(other, hit) or _retells(hit, other)), None)
        if twin is None:
            kept.append(hit)
        elif not _retells(twin, hit):
            kept[kept.index(twin)] = replace(hit, score=twin.score)
    shown = {id for hit in kept if hit.item.kind != "digest" for id in (hit.item.id, *hit.sources)}
    return [hit for hit in (_unshown(hit, shown) if hit.item.kind == "digest" else hit for hit in kept) if hit.passage]


def _retells(one: "Hit", other: "Hit") -> bool:
    if _only_repeats(one, other) or _only_repeats(other, one):
        return one.item.kind != "fact"
    if other.item.kind == "experience":  # its text is the prompt that began it
        related = one.item.kind == "message" and one.item.conversation == other.item.conversation
    else:
        told = one.item.kind in learned_kinds() and one.item.kind != "claim"
        related = told and other.item.kind in (*SPOKEN, "fact") and not set(one.sources).isdisjoint(other.sources)
    if related and one.item.kind == "fact" and len(other.passage) > LONG:
        return one.stems >= other.stems.intersection(other.asked)  # its excerpt would be that very sentence
    return related and len(one.stems & other.stems) >= _RETOLD * len(other.stems)


def _only_repeats(fact: "Hit", said: "Hit") -> bool:
    """A fact that is all of a message, word for word, adds nothing to it."""
    cites = fact.item.kind == "fact" and said.item.id in fact.sources
    return cites and fact.item.text.partition(": ")[2] == said.item.text.strip()


def _unshown(digest: "Hit", shown: set[str]) -> "Hit":
    """Adds what it cites to `shown`, since a month's digest repeats its weeks'."""
    lines = digest.passage.splitlines()
    new = [line for line in lines if not (cited := CITATION.findall(line)) or not shown.issuperset(cited)]
    sources = list(dict.fromkeys(CITATION.findall("\n".join(new))))
    shown.update(sources)
    if len(new) == len(lines):
        return digest
    return replace(digest, passage="\n".join(new) if sources else "", sources=sources)


def corrections_first(hits: Iterable["Hit"]) -> list["Hit"]:
    ordered: list[Hit] = []
    for hit in hits:
        place = next((n for n, other in enumerate(ordered) if _corrects(hit, other)), len(ordered))
        ordered.insert(place, hit if place == len(ordered) else replace(hit, score=ordered[place].score))
    return ordered


def _corrects(new: "Hit", old: "Hit") -> bool:
    """The same speaker later says nearly the same, but denies it or says that it has changed."""
    if len(old.stems) > _SHORT or len(new.stems & old.stems) < _CORRECTED * max(len(old.stems), len(new.stems) / 2):
        return False
    if new.item.actor != old.item.actor or new.item.occurred_at <= old.item.occurred_at or "?" in new.passage:
        return False
    denied = [bool(pattern("denies").search(hit.passage)) for hit in (new, old)]
    return denied[0] != denied[1] or bool(pattern("corrects").search(new.passage))
