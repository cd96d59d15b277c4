"""When the way of learning changes, old evidence is read again, and what it no longer gives is retired."""

from collections.abc import Sequence

from slowwave.knowledge.authority import is_extracted
from slowwave.model.item import Item, make_id
from slowwave.model.kinds.knowledge import Claim, Extracted
from slowwave.model.kinds.queue import Task as TaskBody
from slowwave.warehouse.snapshot import Snapshot

# Raise the number after a change to the classifier, the cues or the code that would read old evidence differently.
LEARNED = "learned_4"
_STATED = ("claim", "constraint", "insight", "fact")


def revised(snapshot: Snapshot, evidence: Sequence[Item], found: Sequence[Item]) -> list[Item]:
    """What to store, given what is `found` in the evidence today. A person's decisions stand."""
    stored = [item for item in snapshot.dependents(each.id for each in evidence) if _was_learned(item)]
    ids = [item.id for item in stored]
    decided = {record.target for record in snapshot.targeting(ids, "retract", "review", "hold", any_time=True)}
    successors = snapshot.replacing(ids)
    retired = {record.replaces for record in successors if record.kind == "retirement"}
    decided |= {record.replaces for record in successors if not record.derived}
    ruled = [item for item in stored if item.id in decided]

    kept = [item for item in found if not any(_same_words(item, old) for old in ruled)]
    wanted = {item.id for item in kept}
    for item in kept:
        if item.id in retired:  # a retirement is for good, so what comes back needs a new id
            item.id = make_id(item.kind, item.id, LEARNED)
    settled = wanted | decided | retired | {item.id for item in kept}
    return [*kept, *(_retirement(snapshot, item) for item in stored if item.id not in settled)]


def _is_nomination(item: Item) -> bool:
    return item.kind == "task" and TaskBody.of(item).action == "review_constraint"


def _was_learned(item: Item) -> bool:
    """Whether a cycle found it, with no teacher, in one piece of evidence."""
    if not item.derived or item.origin == "teacher" or (item.needs_any and item.kind != "fact"):
        return False
    return _is_nomination(item) or (item.kind in _STATED and is_extracted(item))


def _same_words(new: Item, old: Item) -> bool:
    """Whether it would bring back, in another form, something that a person has ruled on."""
    if new.needs_all != old.needs_all or new.id == old.id:
        return False
    one, other = (TaskBody.of(each).rule if _is_nomination(each) else Extracted.of(each).quote for each in (new, old))
    siblings = new.kind == old.kind == "claim" and Claim.of(new).value not in Claim.of(old).value
    return bool(one and other and (one in other or other in one)) and not siblings


def _retirement(snapshot: Snapshot, item: Item) -> Item:
    return Item(id=make_id("retirement", item.id), kind="retirement", occurred_at=snapshot.clock, replaces=item.id)
