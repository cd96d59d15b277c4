"""Evidence becomes claims, facts, constraints and insights."""

from collections import Counter
from itertools import pairwise

from slowwave.cycle import Cycle, Step, step
from slowwave.knowledge.extraction import extracted, is_spoken, read_constraint
from slowwave.knowledge.facts.links import links
from slowwave.knowledge.nominations import repeated
from slowwave.knowledge.relearning import LEARNED, revised
from slowwave.knowledge.staleness import rechecks
from slowwave.knowledge.statements.notation import pattern
from slowwave.knowledge.withdrawal import item_states
from slowwave.model.item import Item, make_id
from slowwave.model.kinds.evidence import SPOKEN
from slowwave.model.kinds.queue import Task as TaskBody
from slowwave.warehouse.backlog import CONSOLIDATED
from slowwave.warehouse.changes import Changes
from slowwave.warehouse.snapshot import Batch, Snapshot

# The teacher's own cursors: over what people said, and over the messages that it must be asked about again.
TAUGHT, TAUGHT_AGAIN = "taught", "taught_again"
_UNTAUGHT = "untaught"
_FIGURES = {
    "claim": "claims",
    "fact": "facts",
    "constraint": "constraints",
    "insight": "insights",
    "task": "nominated_rules",
}


@step()
def relearn(snapshot: Snapshot, cycle: Cycle) -> Changes:
    """Reads again, a batch at a time, what was consolidated under an earlier way of learning."""
    cursors = snapshot.manifest.cursors
    if cursors.get(LEARNED) == cursors.get(CONSOLIDATED):
        return Changes()
    batch = snapshot.pending(LEARNED, (*SPOKEN, "tool_call"))
    read = [item for item in batch.items if snapshot.processed(CONSOLIDATED, item)]
    spoken = [item for item in read if is_spoken(item)]
    found = revised(snapshot, spoken, _learned(snapshot, read))
    changes = Changes().derive([*found, *links(snapshot, found)]).processed(batch)
    if not batch.more:
        changes.cursors[LEARNED] = cursors.get(CONSOLIDATED, [])
    return changes.count(relearned=len(spoken), retired=sum(item.kind == "retirement" for item in found))


def _learned(snapshot: Snapshot, events: list[Item]) -> list[Item]:
    found = extracted(events, snapshot.policy, _refusals(events))
    return [*found, *repeated(snapshot, found)]


def _refusals(events: list[Item]) -> set[str]:
    """The messages that directly follow a call which the person refused."""
    return {
        message.id
        for call, message in pairwise(events)
        if call.kind == "tool_call"
        and call.conversation == message.conversation
        and pattern("instructions", "refused").search(call.text[:200].lower())
    }


@step(rederives=True)
def consolidate(snapshot: Snapshot, cycle: Cycle) -> Changes:
    """Reads every new event once, by the rules."""
    batch = snapshot.pending(CONSOLIDATED)
    found = _learned(snapshot, batch.items)
    found += links(snapshot, found)
    found += [item for event in batch.items if event.kind == "constraint" for item in read_constraint(event)]
    declared = [event for event in batch.items if event.kind in ("claim", "constraint", "insight")]
    changes = Changes().derive([*found, *rechecks(snapshot, batch.items)]).processed(batch)
    cursors = snapshot.manifest.cursors
    if batch.frontier is not None and cursors.get(LEARNED) == cursors.get(CONSOLIDATED):
        changes.cursors[LEARNED] = batch.frontier
    return changes.count(read=len(batch.items), **_figures([*declared, *found]))


@step("teacher")
def consult_teacher(snapshot: Snapshot, cycle: Cycle) -> Changes:
    """Adds what a teacher finds. If it fails, the rules' results stand and its own part waits for a later cycle."""
    settings = cycle.settings.consolidate
    if settings.teacher is None or not snapshot.policy.enabled.teachers:
        return Changes()
    from slowwave.knowledge.teacher import teach
    from slowwave.teachers import chat_teacher

    new = snapshot.pending(TAUGHT, SPOKEN)
    again = snapshot.pending(TAUGHT_AGAIN, (_UNTAUGHT,), derived=True)
    retried = snapshot.fetch(mark.target or "" for mark in again.items)
    liveness = item_states(snapshot, [*new.items, *retried.values()])
    waiting = [item for item in (*new.items, *retried.values()) if is_spoken(item) and liveness[item.id] == "active"]
    if not waiting or not (
        teacher := chat_teacher(snapshot, cycle.settings, settings.teacher, max_tokens=settings.max_tokens)
    ):
        return Changes().processed(new).processed(again)

    taught = teach(teacher, waiting, snapshot.policy, settings.batch_characters, cycle.deadline)
    changes = Changes().derive([*taught.items, *(_untaught(message, cycle) for message in taught.failed)])
    left = waiting[taught.reached :]
    if not left:
        changes.processed(new).processed(again)
    elif done := _before(snapshot, new, left[0]):
        changes.processed(done)
    # The budget is for the whole cycle, so there is no second batch.
    changes.unfinished, changes.more = bool(left or taught.failed or changes.more), False
    changes.warnings = [f"{error} Its part stays pending." for error in dict.fromkeys(taught.errors)]
    return changes.count(
        teacher_read=taught.reached - len(taught.failed),
        teacher_pending=len(left) + len(taught.failed),
        teacher_proposed=len(taught.items),
        teacher_set_aside=taught.set_aside,
        teacher_tokens=taught.tokens,
    )


def _before(snapshot: Snapshot, batch: Batch, first_left: Item) -> Batch | None:
    """The part of the batch that comes before an item."""
    count = next((place for place, item in enumerate(batch.items) if item is first_left), len(batch.items))
    return snapshot.pending(batch.cursor, SPOKEN, limit=count) if count else None


def _untaught(message: Item, cycle: Cycle) -> Item:
    return Item(id=make_id(_UNTAUGHT, message.id, cycle.id), kind=_UNTAUGHT, occurred_at=cycle.start, target=message.id)


def _figures(items: list[Item]) -> Counter[str]:
    told = [item for item in items if item.kind != "task" or TaskBody.of(item).rule]
    return Counter(_FIGURES[item.kind] for item in told if item.text and item.kind in _FIGURES)


STEPS: tuple[Step, ...] = (relearn, consolidate, consult_teacher)
