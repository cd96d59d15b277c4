"""Arming and listing watches."""

from collections.abc import Mapping, Sequence
from datetime import datetime

from slowwave.model.errors import BadInputError
from slowwave.model.item import Item, make_id
from slowwave.model.report import Done, Report, one_line, table
from slowwave.model.times import When, minute_in, now
from slowwave.promises.declarations import due_time, state_event
from slowwave.promises.watches import Watch, all_watches, settle, states
from slowwave.session import Session


class Watches(Report):
    watches: list[Watch]

    def __str__(self) -> str:
        rows = [
            (
                each.watch_id,
                each.kind,
                f"{each.status}, seen" if each.acknowledged else each.status,
                one_line(each.text, 90),
            )
            for each in self.watches
        ]
        return table(("id", "kind", "status", "what"), rows) if rows else "No watches."


def watch(
    session: Session,
    kind: str,
    match: Mapping[str, str],
    *,
    due: When = None,
    id: str | None = None,
    context: Sequence[str] = (),
) -> Done:
    """Arms a watch. A `delta` fires on a matching event; a `silence` fires if none comes by the deadline.

    `match` holds any of type, actor, subject, predicate and contains.
    """
    if not match:
        raise BadInputError("Say what to match: any of type, actor, subject, predicate and contains.")
    due_at = _deadline(session, kind, due)
    id = state_event(session, "watch", id=id, kind=kind, match=dict(match), due_at=due_at, context=context)
    return Done(id=id, note=f"Armed {id}{_until(session, due_at)}.")


def watches(session: Session, *, ended: bool = False, at: When = None) -> Watches:
    """Watches that are armed, or fired and not yet resolved. `ended` adds the others."""
    found = all_watches(session.read(at))
    live = [each for each in found if each.status in ("armed", "fired") and not each.acknowledged]
    return Watches(watches=found if ended else live)


def rearm(session: Session, id: str, *, due: When = None) -> Done:
    """Starts the watch's next generation, which sees events from now on and may fire once more."""
    snapshot = session.read()
    if (item := snapshot.get(id)).kind != "watch":
        raise BadInputError(f'"{id}" is not a watch; its kind is {item.kind}.')
    [state] = states(snapshot, [id])
    settlement = settle(snapshot, [id])
    if settlement.waiting or any(result.key == "fired" for result in settlement.results):
        raise BadInputError(f'"{id}" may be about to fire, and arming it again would lose that. Run: slowwave sleep')
    due_at, generation = _deadline(session, state.arming.kind, due), state.arming.generation + 1
    body = {"generation": generation, "due_at": due_at and due_at.isoformat()}
    # The id is the version guard: two callers cannot both make the same generation.
    session.record(
        "observe", Item(id=make_id("rearm", id, generation), kind="rearm", occurred_at=now(), target=id, body=body)
    )
    return Done(id=id, note=f"Armed {id} again{_until(session, due_at)}, as generation {generation}.")


def _deadline(session: Session, kind: str, due: When) -> datetime | None:
    due_at = due_time(session, due)
    if due_at is None and kind == "silence":
        raise BadInputError("A silence watch needs a deadline.")
    if due_at and due_at <= now():
        raise BadInputError(f"The deadline {minute_in(due_at, session.policy.zone)} has passed.")
    return due_at


def _until(session: Session, due_at: datetime | None) -> str:
    return f" until {minute_in(due_at, session.policy.zone)}" if due_at else ""
