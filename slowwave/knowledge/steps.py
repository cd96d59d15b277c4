"""Evidence becomes claims, constraints and insights."""

from collections import Counter

from slowwave.cycle import Cycle, Step, step
from slowwave.knowledge.extraction import extracted, is_spoken, read_constraint
from slowwave.knowledge.staleness import rechecks
from slowwave.knowledge.withdrawal import item_states
from slowwave.model.item import Item, make_id
from slowwave.model.kinds.evidence import SPOKEN
from slowwave.warehouse.backlog import CONSOLIDATED
from slowwave.warehouse.changes import Changes
from slowwave.warehouse.snapshot import Batch, Snapshot

# The teacher's own cursors: over what people said, and over the messages that it must be asked about again.
TAUGHT, TAUGHT_AGAIN = "taught", "taught_again"
_UNTAUGHT = "untaught"
_FIGURES = {"claim": "claims", "constraint": "constraints", "insight": "insights", "task": "nominated_rules"}


@step(rederives=True)
def consolidate(snapshot: Snapshot, cycle: Cycle) -> Changes:
    """Reads every new event once, by the rules."""
    batch = snapshot.pending(CONSOLIDATED)
    found = extracted(batch.items, snapshot.policy)
    found += [item for event in batch.items if event.kind == "constraint" for item in read_constraint(event)]
    declared = [event for event in batch.items if event.kind in ("claim", "constraint", "insight")]
    changes = Changes().derive([*found, *rechecks(snapshot, batch.items)]).processed(batch)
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
    return Counter(_FIGURES[item.kind] for item in items if item.text and item.kind in _FIGURES)


STEPS: tuple[Step, ...] = (consolidate, consult_teacher)
