"""`correct`, `retract`, `merge` and `unmerge`. Each takes effect at once, and destroys nothing."""

from slowwave.knowledge import merges, revisions
from slowwave.knowledge.withdrawal import withdrawals
from slowwave.model.errors import BadInputError
from slowwave.model.item import SYSTEM, Item
from slowwave.model.kinds.knowledge import Merge
from slowwave.model.report import Done, counted, one_line
from slowwave.session import Session
from slowwave.text.names import name_key
from slowwave.warehouse.snapshot import Snapshot


class Revised(Done):
    target: str
    affected: list[str]  # what else was withdrawn, stated or flagged with it


def correct(session: Session, id: str, text: str) -> Revised:
    """Replaces a message, note, rule or insight with new words, or gives a claim another value."""
    if not (text := text.strip()):
        raise BadInputError("The correction is empty. To withdraw something, use: slowwave retract ID")
    with session.read(permission=_permission(session)) as snapshot:
        wrong = _still_active(snapshot, id)
        if wrong.kind not in revisions.CORRECTABLE:
            raise BadInputError(f'"{id}" is a {wrong.kind}. Correct the evidence under it: slowwave why {id}')
        right, *others = revisions.correction(snapshot, session.caller, wrong, text)
    session.record(_permission(session), right, *others)
    lines = [f"Corrected. It now says: {one_line(right.text)} [#{right.id}]"]
    lines += [f"  {item.kind}: {one_line(item.text)} [#{item.id}]" for item in others if item.text]
    return Revised(id=right.id, target=id, affected=[item.target or item.id for item in others], note="\n".join(lines))


def retract(session: Session, id: str, *, reason: str | None = None, actor: str | None = None) -> Revised:
    """Withdraws an item, and with it what was extracted from it. It stays on record; `forget` erases."""
    with session.read(permission=_permission(session)) as snapshot:
        item = _still_active(snapshot, id)
        if item.origin == SYSTEM and not item.derived:
            raise BadInputError(f'"{id}" is a record of kind {item.kind}, not a statement, so it cannot be retracted.')
        repeated = revisions.repetitions(snapshot, item)
        # A rule or a fact holds as long as any saying of it does, so they go together.
        targets = [item, *repeated] if item.kind in ("constraint", "fact") else [item]
        records = [revisions.retraction(snapshot, session.caller, target, reason, actor) for target in targets]
        resting = [each.id for each in snapshot.dependents([id]) if each.text and each.kind != "task"]
    session.record(_permission(session), *records)
    note = f"Retracted: {one_line(item.text) or id}"
    if resting:
        note += f"\nThat reaches {counted(len(resting), 'item')} that rested on it."
    if repeated and item.kind == "claim":
        note += f"\nThe same is still claimed by: {', '.join(claim.id for claim in repeated[:10])}"
    return Revised(id=records[0].id, target=id, affected=[*(each.id for each in targets[1:]), *resting], note=note)


def merge(session: Session, source: str, target: str) -> Done:
    """Treats two names as one entity, until `unmerge`."""
    with session.read(permission="merge") as snapshot:
        record = merges.merger(snapshot, source, target)
        unknown = [n for n in (source, target) if not snapshot.exists(kind="claim", key=name_key(n))]
    session.record("merge", record)
    lines = [f'"{source}" is now "{target}". To undo it: slowwave unmerge {record.id}']
    return Done(id=record.id, note="\n".join(lines + [f'Nothing is claimed about "{name}" yet.' for name in unknown]))


def unmerge(session: Session, id: str) -> Revised:
    """Withdraws a merge, and flags for review what was written about either name while it stood."""
    with session.read(permission="merge") as snapshot:
        merged = snapshot.get(id)
        record, *tasks = merges.withdrawal(snapshot, merged)
    session.record("merge", record, *tasks)
    note = f'The merge of "{Merge.of(merged).source}" into "{Merge.of(merged).target}" is withdrawn.'
    if tasks:
        note += f" {counted(len(tasks), 'item')} written meanwhile can be checked with: slowwave review"
    return Revised(id=record.id, target=id, affected=[task.target or "" for task in tasks], note=note)


def _permission(session: Session) -> str:
    return "maintain" if session.caller.can("maintain") else "observe"


def _still_active(snapshot: Snapshot, id: str) -> Item:
    item = snapshot.get(id)
    if cause := withdrawals(snapshot, [item]).get(id):
        fate = "retracted" if cause.kind == "retract" else "replaced"
        raise BadInputError(f'"{id}" was already {fate}, by {cause.id}.')
    return item
