"""`archive`, `unarchive`, `hold` and `release`."""

from collections.abc import Sequence

from slowwave.forgetting.erasures import refuse_if_being_erased
from slowwave.knowledge.archive import archived, held, stated_mark
from slowwave.model.errors import BadInputError, NotFoundError
from slowwave.model.item import SYSTEM, Item, make_id
from slowwave.model.report import Report, counted, listed
from slowwave.model.times import EPOCH, now
from slowwave.session import Session
from slowwave.warehouse.filters import Not
from slowwave.warehouse.inbox import ERASED
from slowwave.warehouse.snapshot import Snapshot

# These stay in force until they are resolved or retracted, so hiding them would only mislead.
_IN_FORCE = {"commitment": "resolve", "watch": "resolve", "constraint": "retract"}


class Marked(Report):
    ids: list[str]
    unchanged: list[str]
    state: str

    def __str__(self) -> str:
        named = self.ids[0] if len(self.ids) == 1 else counted(len(self.ids), "item")
        lines = [f"Now {self.state}: {named}."] if self.ids else []
        if self.unchanged:
            lines.append(f"Already {self.state}: {listed(self.unchanged, 10)}.")
        return "\n".join(lines)


def archive(session: Session, *ids: str, conversation: str | None = None) -> Marked:
    """Takes items out of ordinary recall. They stay stored, and beliefs do not change."""
    snapshot = session.read(permission="maintain")
    items = _chosen(snapshot, ids, conversation)
    for item in items:
        if item.kind in _IN_FORCE and item.id in ids:
            raise BadInputError(f'"{item.id}" is a {item.kind}. End it with: slowwave {_IN_FORCE[item.kind]} {item.id}')
    chosen = [item.id for item in items if item.kind not in _IN_FORCE]
    if kept := held(snapshot, chosen):
        raise BadInputError(f'"{min(kept)}" is held, so nothing was archived. First run: slowwave release {min(kept)}')
    already, at = archived(snapshot, chosen), now()
    return _record(
        session, [stated_mark(id, "archived", at) for id in chosen if id not in already], already, "archived"
    )


def unarchive(session: Session, *ids: str, conversation: str | None = None) -> Marked:
    """Brings archived or tombstoned items back. The policy then leaves them alone."""
    snapshot = session.read(permission="maintain")
    chosen, at = [item.id for item in _chosen(snapshot, ids, conversation)], now()
    away = archived(snapshot, chosen)
    return _record(
        session, [stated_mark(id, "active", at) for id in chosen if id in away], set(chosen) - away, "active"
    )


def hold(session: Session, *ids: str, conversation: str | None = None, reason: str | None = None) -> Marked:
    """Keeps items from fading, from retention and from `forget`, until they are released."""
    snapshot = session.read(permission="maintain")
    chosen = [item.id for item in _chosen(snapshot, ids, conversation)]
    already = held(snapshot, chosen)
    records = [_hold_record("hold", id, reason) for id in chosen if id not in already]
    session.record("maintain", *records, guard=lambda db: refuse_if_being_erased(db, chosen))
    return Marked(ids=[id for id in chosen if id not in already], unchanged=sorted(already), state="held")


def release(session: Session, *ids: str, conversation: str | None = None) -> Marked:
    """Ends the hold on items."""
    snapshot = session.read(permission="maintain")
    chosen = [item.id for item in _chosen(snapshot, ids, conversation)]
    kept = held(snapshot, chosen)
    return _record(
        session, [_hold_record("release", id) for id in chosen if id in kept], set(chosen) - kept, "free of holds"
    )


def _hold_record(kind: str, id: str, reason: str | None = None) -> Item:
    # Dated at the epoch, because holds bind whatever the clock.
    body = {"reason": reason} if reason else {}
    return Item(id=make_id(kind, id, now()), kind=kind, occurred_at=EPOCH, target=id, body=body)


def _record(session: Session, records: list[Item], unchanged: set[str], state: str) -> Marked:
    session.record("maintain", *records)
    return Marked(ids=[record.target or "" for record in records], unchanged=sorted(unchanged), state=state)


def _chosen(snapshot: Snapshot, ids: Sequence[str], conversation: str | None) -> list[Item]:
    if not ids and not conversation:
        raise BadInputError("Name some ids, or a conversation.")
    items = {id: snapshot.get(id, any_time=True) for id in ids}
    if gone := [id for id, item in items.items() if item.kind == ERASED]:
        raise NotFoundError(f'"{gone[0]}" was forgotten.')
    if conversation:
        said = snapshot.find(conversation=conversation, origin=Not(SYSTEM), derived=False, any_time=True)
        if not said:
            raise NotFoundError(f'Space "{snapshot.space.name}" has no conversation "{conversation}".')
        items |= {item.id: item for item in said}
    return list(items.values())
