"""Turns ranked entries into hits. The snapshot has the last word: the index may know items that no longer stand."""

import re
from collections.abc import Collection, Hashable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field

from slowwave.knowledge.archive import archived, tombstoned
from slowwave.knowledge.beliefs import claim_statuses
from slowwave.knowledge.validity import item_states
from slowwave.model.item import Item
from slowwave.model.kinds.knowledge import Claim
from slowwave.promises.commitments import described
from slowwave.readers.deletions import deleted_notes
from slowwave.recall.doubts import doubts
from slowwave.recall.echoes import without_echoes
from slowwave.recall.entries import Entry, find_searched, kind_of, ref_of, text_of
from slowwave.recall.excerpts import CITATION, cited_lines
from slowwave.recall.ranker import Ranked
from slowwave.recall.scope import applies
from slowwave.text.names import name_key
from slowwave.warehouse.snapshot import Snapshot

_REMARK = 15  # characters
_NUMBER = re.compile(r"\d+")
_NOT_SERVED = ("retracted", "withdrawn", "gone")
# What is no longer so, or not yet confirmed, comes after what is.
_DEMOTED = {
    "superseded": 0.75,
    "rejected": 0.75,
    "fulfilled": 0.9,
    "cancelled": 0.75,
    "nominated": 0.75,
    "deleted": 0.75,
}


@dataclass(slots=True)
class Hit:
    item: Item
    score: float  # about 1 for a fair match and 2 for a very good one, whatever the query
    passage: str  # the part of the item's text that matched
    status: str = "active"
    sources: list[str] = field(default_factory=list)
    by: list[Item] = field(default_factory=list)  # what outdated or contests it
    copies: int = 1  # at least so many items say the same
    stems: frozenset[str] = frozenset()  # of the passage
    asked: Mapping[str, float] = field(default_factory=dict)  # the worth of each of the query's stems


@dataclass(frozen=True)
class Sieve:
    snapshot: Snapshot
    context: Collection[str] | None
    asked: Mapping[str, float]
    with_archived: bool
    without: Collection[str]

    def hits(self, ranked: list[Ranked], limit: int) -> list[Hit]:
        """The first that stand. What was said many times is one hit, under its best status."""
        found: dict[Hashable, Hit] = {}
        distinct: list[Hit] = []
        start, size = 0, limit
        while len(distinct) < limit and start < len(ranked):
            for entry, hit in self.served(ranked[start : start + size]):
                first = found.setdefault(same := _meaning(hit.item, entry), hit)
                if first is not hit:
                    found[same] = max(first, hit, key=lambda each: (each.status not in _DEMOTED, each.score))
                    found[same].sources = list(dict.fromkeys([*first.sources, *hit.sources]))
                    found[same].copies = first.copies + 1
            distinct = without_echoes(sorted(found.values(), key=lambda hit: -hit.score))
            start, size = start + size, size * 2
        return distinct[:limit]

    def served(self, ranked: list[Ranked]) -> Iterator[tuple[Entry, Hit]]:
        snapshot = self.snapshot
        items = items_at(snapshot, [each.entry.ref for each in ranked])
        states = item_states(snapshot, items.values())
        hidden = (tombstoned if self.with_archived else archived)(snapshot, list(states))
        hidden.update(self.without, (id for id, state in states.items() if state != "active"))
        standing = [item for item in items.values() if item.id not in hidden]
        statuses, wordings = self._statuses(standing)
        doubted = doubts(snapshot, standing, self.context or (), self.asked)
        for score, entry, _ in ranked:
            if not (item := items.get(entry.ref)) or item.id in hidden:
                continue
            status = statuses.get(item.id, "failed" if kind_of(item).startswith("failed_") else "active")
            status, by = doubted.get(item.id, (status, []))
            passage, sources = wordings.get(item.id) or text_of(item)[entry.start : entry.end].strip(), item.sources
            if item.kind == "digest":
                passage = self._still_cited(item.text, entry.start, entry.end)
                sources = list(dict.fromkeys(CITATION.findall(passage))) or sources
            if passage and status not in _NOT_SERVED:
                hit = Hit(item, score * _DEMOTED.get(status, 1), passage, status, sources, asked=self.asked)
                # A contradiction goes back to the first telling of the other side, and lasts until the latest.
                rivals = [by[-1], by[0]] if status == "contested" and len(by) > 1 else by[:1]
                hit.by = list(filter(self._may_show, rivals))
                hit.stems = frozenset(entry.stems.split())
                yield entry, hit

    def _may_show(self, item: Item) -> bool:
        return applies(item.context, self.context) and not tombstoned(self.snapshot, [item.id, *item.sources])

    def _still_cited(self, text: str, start: int, end: int) -> str:
        """Whole lines only, so that none is parted from its citations."""
        passage = text[text.rfind("\n", 0, start) + 1 : end] + text[end - 1 :].partition("\n")[0][1:]
        cited = self.snapshot.fetch(CITATION.findall(passage))
        gone = {id for id, state in item_states(self.snapshot, cited.values()).items() if state == "retracted"}
        gone |= {id for id, item in cited.items() if not applies(item.context, self.context)}
        return cited_lines(passage, self.asked, gone | tombstoned(self.snapshot, cited))

    def _statuses(self, items: list[Item]) -> tuple[dict[str, str], dict[str, str]]:
        """The status of each item whose kind has one, and the wording of any that a reviewer changed."""
        snapshot = self.snapshot
        statuses: dict[str, str] = {}
        wordings: dict[str, str] = {}

        def of_kind(*kinds: str) -> list[Item]:
            return [item for item in items if item.kind in kinds]

        statuses |= claim_statuses(snapshot, of_kind("claim"), self.context or ())
        statuses |= {rule.id: "nominated" for rule in of_kind("constraint") if not rule.trusted}
        if promises := of_kind("commitment"):
            statuses |= {p.id: "overdue" if p.overdue else p.status for p in described(snapshot, promises)}
        if versions := [lesson for lesson in of_kind("lesson") if lesson.derived]:
            from slowwave.distill.lessons import current_lessons

            lessons = current_lessons(snapshot, keys=[version.key or "" for version in versions])
            statuses |= {version.id: "gone" for version in versions}
            statuses |= {lesson.id: lesson.status for lesson in lessons if lesson.status != "rejected"}
            wordings = {lesson.id: lesson.text for lesson in lessons}
        if skills := of_kind("skill", "revision"):
            from slowwave.skills.status import current_skills

            # A declared skill is served under the id that it was declared with, and only at its newest revision.
            newest = {skill.revision: skill.status for skill in current_skills(snapshot)}
            statuses |= {skill.id: newest.get(skill.id, "gone") for skill in skills}
        in_force = [item for item in items if statuses.get(item.id, "accepted") == "accepted"]
        return statuses | dict.fromkeys(deleted_notes(snapshot, in_force), "deleted"), wordings


def items_at(snapshot: Snapshot, refs: Iterable[int]) -> dict[int, Item]:
    found: list[Item] = []
    refs = list(refs)
    for sign in (1, -1):
        if seqs := [ref * sign for ref in refs if ref * sign > 0]:
            found += find_searched(snapshot, seq=seqs, derived=sign < 0)
    return {ref_of(item): item for item in found if text_of(item)}


def _meaning(item: Item, entry: Entry) -> Hashable:
    """Equal for copies. "Yesterday" means another day each time, and a question may be followed by its number."""
    if item.kind == "claim":
        claim = Claim.of(item)
        return item.key, claim.predicate, name_key(claim.value), claim.stance, *item.context
    if item.kind == "constraint":
        return name_key(item.text), item.trusted, *item.context
    text = name_key(text_of(item)[entry.start : entry.end])
    question, mark, rest = text.rpartition("?")
    if mark and len(rest) < _REMARK:
        text = question + _NUMBER.sub("", rest)
    return entry.kind, item.key if item.kind == "tool_call" else entry.actor, text, str(entry.days[1:]), *item.context
