"""Where actors disagree. Only slots in which two of them spoke are weighed, so a large space costs no more."""

import sys
from collections import defaultdict
from collections.abc import Collection, Iterator
from datetime import datetime

from slowwave.knowledge.entities import Entities
from slowwave.knowledge.slots import Slot, SlotName, load_slots, slot_name
from slowwave.model.item import Item, make_id
from slowwave.model.kinds.knowledge import Claim, Rival
from slowwave.model.kinds.queue import Task as TaskBody
from slowwave.model.report import Record
from slowwave.warehouse.scans import slot_has_other_actor
from slowwave.warehouse.snapshot import Batch, Snapshot

_DENIED = "not"


class Conflict(Record):
    id: str = ""  # stays the same for as long as the same values are in dispute
    subject: str
    predicate: str
    context: list[str] = []
    values: list[str]
    sides: list[str] = []
    claims: list[str]

    def __str__(self) -> str:
        scope = f" [{', '.join(self.context)}]" if self.context else ""
        return f"{self.subject} {self.predicate}{scope}: {' or '.join(self.sides or self.values)}"


def conflicts(snapshot: Snapshot) -> list[Conflict]:
    """What is contested at the clock, in any context, whether or not a cycle has seen it."""
    entities = Entities(snapshot)
    unseen = [item for batch in unmarked(snapshot, sys.maxsize) for item in batch.items]
    wanted = [_DENIED, *snapshot.policy.beliefs.one_value]
    marks = snapshot.find(kind="rival", key=wanted, derived=True, order=None)
    marks += [mark for mark in rival_marks(snapshot, entities, unseen) if mark.key in wanted]
    entities.load(Rival.of(mark).subject for mark in marks)
    names = sorted({(entities(Rival.of(mark).subject), Rival.of(mark).predicate) for mark in marks})
    slots = load_slots(snapshot, entities, names)
    return [conflict for name, slot in slots.items() for conflict in _in_slot(name, slot, snapshot.clock)]


def conflict_task(conflict: Conflict, at: datetime) -> Item:
    body = TaskBody(action="review_conflict", priority=2).as_dict()
    text, claims = str(conflict), conflict.claims
    return Item(id=conflict.id, kind="task", occurred_at=at, text=text, target=claims[0], needs_any=claims, body=body)


def unmarked(snapshot: Snapshot, limit: int | None = None) -> list[Batch]:
    """The claims and merges that `rival_marks` has yet to see."""
    return [
        snapshot.pending(cursor, ("claim", "merge"), limit=limit, derived=derived)
        for cursor, derived in (("rivals", False), ("rivals_derived", True))
    ]


def rival_marks(snapshot: Snapshot, entities: Entities, new: Collection[Item]) -> list[Item]:
    """Of any two claims that could ever conflict, the later to arrive is marked. So erasing others loses nothing."""
    entities.load(item.key or "" for item in new)
    claims = [item for item in new if item.kind == "claim"]
    # A merge may be withdrawn and its claims remain, so these go by the names that it joins.
    if merged := [key for item in new if item.kind == "merge" for key in entities.keys(item.key or "")]:
        claims += snapshot.find(kind="claim", key=merged)
    slots: defaultdict[SlotName, dict[str, Item]] = defaultdict(dict)
    for claim in claims:
        slots[slot_name(entities, claim)][claim.id] = claim
    marks = []
    for (entity, predicate), arrived in slots.items():
        keys, actor = entities.keys(entity), next(iter(arrived.values())).actor
        if slot_has_other_actor(snapshot, keys, predicate, actor):
            denied = snapshot.exists(kind="claim", key=keys, body={"predicate": predicate, "stance": "reject"})
            marks += [_mark(claim, _DENIED if denied else predicate) for claim in arrived.values()]
    return marks


def _mark(claim: Item, key: str) -> Item:
    body = Rival(subject=claim.key or "", predicate=Claim.of(claim).predicate).as_dict()
    id = make_id("rival", claim.id, key)
    return Item(id=id, kind="rival", occurred_at=claim.occurred_at, key=key, needs_all=[claim.id], body=body)


def _in_slot(name: SlotName, slot: Slot, at: datetime) -> Iterator[Conflict]:
    for context in sorted({tuple(sorted(period.context)) for period in slot.periods}):
        contested = [period for period, state in slot.judge(at, context).states.items() if state == "contested"]
        if not any(period.context == set(context) for period in contested):
            continue
        spelt: dict[str, str] = {}
        sides: defaultdict[tuple[str, bool], dict[str, None]] = defaultdict(dict)
        for period in contested:
            spelt.setdefault(period.value, Claim.of(period.claim).value)
            sides[period.value, period.supports][period.claim.actor or "?"] = None
        named = next((p.claim for p in contested if p.claim.key == name[0]), contested[0].claim)
        yield Conflict(
            id=make_id("conflict", name, context, sorted(sides)),
            subject=Claim.of(named).subject,
            predicate=name[1],
            context=list(context),
            values=sorted(spelt.values()),
            sides=[f"{'' if yes else 'not '}{spelt[value]} ({', '.join(who)})" for (value, yes), who in sides.items()],
            claims=sorted(period.claim.id for period in contested),
        )
