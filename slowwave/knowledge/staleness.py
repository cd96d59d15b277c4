"""Follows a withdrawal to everything that rests on it. A `recheck` record marks where that walk has got to."""

from collections.abc import Collection, Iterable

from slowwave.knowledge.validity import item_states, validities
from slowwave.model.item import Item, make_id
from slowwave.model.kinds.knowledge import Recheck
from slowwave.model.kinds.queue import Task as TaskBody
from slowwave.model.report import one_line
from slowwave.warehouse.snapshot import Snapshot

RECHECK = "recheck"
# Their authors are outside, so only a person can say whether they still hold. Stages rebuild what they made.
_DECLARED = ("insight", "claim", "constraint")


def rechecks(snapshot: Snapshot, events: Iterable[Item]) -> list[Item]:
    """Marks what these events withdraw, and those of them that arrive resting on something invalid."""
    events = list(events)
    withdrawn = {
        id: event.id for event in events if (id := event.target if event.kind == "retract" else event.replaces)
    }
    resting = [event for event in events if event.kind in _DECLARED and event.sources != [event.id]]
    invalid = [id for id, validity in validities(snapshot, resting).items() if validity != "current"]
    causes = {id: id for id in invalid}
    for dependent in snapshot.dependents(withdrawn) if withdrawn else ():
        causes[dependent.id] = next(withdrawn[id] for id in dependent.sources if id in withdrawn)
    return [_recheck(snapshot, id, cause) for id, cause in causes.items()]


def _recheck(snapshot: Snapshot, id: str, cause: str) -> Item:
    body = Recheck(item=id, cause=cause).as_dict()
    return Item(id=make_id(RECHECK, id, cause), kind=RECHECK, occurred_at=snapshot.clock, body=body)


def walk(snapshot: Snapshot, derived: Collection[Item], limit: int) -> tuple[list[Item], list[Item]]:
    """From marks and new versions: the invalid items found, and marks for whatever lies past the limit."""
    layer = {Recheck.of(item).item: Recheck.of(item).cause for item in derived if item.kind == RECHECK}
    layer |= {item.replaces: item.id for item in derived if item.replaces}
    seen, invalid = set(layer), list[Item]()
    while layer:
        items = snapshot.fetch(layer)
        shaken = {id for id, validity in validities(snapshot, items.values()).items() if validity != "current"}
        invalid += [item for id, item in items.items() if id in shaken]
        layer = {
            dependent.id: next(layer[id] for id in dependent.sources if id in shaken)
            for dependent in snapshot.dependents(shaken)
            if dependent.id not in seen
        }
        seen.update(layer)
        if len(seen) > limit:
            break
    return invalid, [_recheck(snapshot, id, cause) for id, cause in layer.items()]


def review_tasks(snapshot: Snapshot, invalid: Collection[Item]) -> list[Item]:
    declared = [item for item in invalid if item.kind in _DECLARED]
    liveness = item_states(snapshot, declared)
    return [
        Item(
            id=make_id("task", "review_derived", item.id),
            kind="task",
            occurred_at=snapshot.clock,
            text=f"This {item.kind} has lost its support: {one_line(item.text, 200)}",
            context=item.context,
            target=item.id,
            needs_all=[item.id],
            body=TaskBody(action="review_derived", priority=3 if item.kind == "constraint" else 1).as_dict(),
        )
        for item in declared
        if liveness[item.id] == "active"
    ]
