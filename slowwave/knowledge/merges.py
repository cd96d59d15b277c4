"""The records of a merge made by a person, and of its withdrawal."""

from slowwave.knowledge.entities import Entities, merge_record
from slowwave.knowledge.withdrawal import item_states
from slowwave.model.errors import BadInputError
from slowwave.model.item import Item, make_id
from slowwave.model.kinds.knowledge import Merge
from slowwave.model.kinds.queue import Task as TaskBody
from slowwave.model.report import one_line
from slowwave.text.names import name_key
from slowwave.warehouse.snapshot import Snapshot


def merger(snapshot: Snapshot, source: str, target: str) -> Item:
    if not name_key(source) or not name_key(target):
        raise BadInputError("A merge needs two names.")
    entities = Entities(snapshot)
    if entities(source) == entities(target):
        through = ", ".join(merge.id for merge in entities.merges(source))
        raise BadInputError(
            f'"{source}" and "{target}" are already one' + (f", through {through}." if through else ".")
        )
    return merge_record(make_id("merge", source, target, snapshot.clock), source, target, snapshot.clock)


def withdrawal(snapshot: Snapshot, merge: Item) -> list[Item]:
    """The record that undoes it, then a task for each thing that was written about either name meanwhile."""
    if merge.kind != "merge":
        raise BadInputError(f'"{merge.id}" is a {merge.kind}, not a merge. `slowwave history NAME` lists merges.')
    if item_states(snapshot, [merge])[merge.id] != "active":
        raise BadInputError(f'"{merge.id}" was already withdrawn.')
    record = Item(
        id=make_id("unmerge", merge.id), kind="unmerge", occurred_at=snapshot.clock, target=merge.id, replaces=merge.id
    )
    return [record, *(_task(snapshot, merge, item) for item in _written_since(snapshot, merge))]


def _written_since(snapshot: Snapshot, merge: Item) -> list[Item]:
    claims = snapshot.find(kind="claim", key=Entities(snapshot).keys(merge.key or ""))
    insights = [item for item in snapshot.dependents(claim.id for claim in claims) if item.kind == "insight"]
    # What was extracted dates from the arrival of its message, not from the cycle that read it.
    sources = snapshot.fetch(item.sources[0] for item in claims if item.derived)
    liveness = item_states(snapshot, [*claims, *insights])
    return [
        item
        for item in (*claims, *insights)
        if item.text
        and liveness[item.id] == "active"
        and (sources.get(item.sources[0], item) if item.derived else item).received_at > merge.received_at
    ]


def _task(snapshot: Snapshot, merge: Item, item: Item) -> Item:
    return Item(
        id=make_id("task", "review_unmerged", merge.id, item.id),
        kind="task",
        occurred_at=snapshot.clock,
        text=f'Written while "{Merge.of(merge).source}" was "{Merge.of(merge).target}": {one_line(item.text, 200)}',
        target=item.id,
        needs_all=[item.id, merge.id],
        body=TaskBody(action="review_unmerged", priority=1).as_dict(),
    )
