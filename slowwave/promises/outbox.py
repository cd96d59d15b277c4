"""What the webhook is to be told. A notice holds ids only, and its own id is its idempotency key."""

from collections.abc import Sequence
from datetime import datetime, timedelta

from slowwave.model.item import Item, make_id
from slowwave.model.kinds.promises import Delivery, Notice, WatchResult
from slowwave.promises.commitments import Commitment
from slowwave.warehouse.filters import Not
from slowwave.warehouse.scans import distinct, listed_in
from slowwave.warehouse.snapshot import Snapshot

_FIRST_WAIT, _LONGEST_WAIT = timedelta(minutes=1), timedelta(hours=12)


def firing_notice(firing: Item) -> Item:
    """Committed together with the firing, so that neither exists without the other."""
    result = WatchResult.of(firing)
    return Item(
        id=make_id("notice", firing.id, firing.occurred_at),
        kind="notice",
        occurred_at=firing.occurred_at,
        key="watch.fired",
        target=firing.target,
        body=Notice(generation=result.generation, event=result.event).as_dict(),
    )


def overdue_notices(snapshot: Snapshot, overdue: Sequence[Commitment]) -> list[Item]:
    """Once for each promise. Those that were overdue on arrival share one notice."""
    told = listed_in(snapshot, "notice", "commitments", among=(promise.id for promise in overdue))
    new = [promise for promise in overdue if promise.id not in told]
    groups = [("commitment.overdue", [promise.id]) for promise in new if not promise.imported]
    groups.append(("commitments.imported_overdue", [promise.id for promise in new if promise.imported]))
    return [
        Item(
            id=make_id("notice", ids, snapshot.clock),
            kind="notice",
            occurred_at=snapshot.clock,
            key=type,
            body=Notice(commitments=ids).as_dict(),
        )
        for type, ids in groups
        if ids
    ]


def undelivered(snapshot: Snapshot) -> list[tuple[Item, list[Item]]]:
    """Each waiting notice, oldest first, with its failed attempts."""
    ended = distinct(snapshot, "target", kind="delivery", key=("delivered", "dropped"), derived=True, any_time=True)
    notices = snapshot.find(kind="notice", id=Not(ended), derived=True)
    return [(notice, snapshot.targeting([notice.id], "delivery")) for notice in notices]


def is_due(failures: Sequence[Item], clock: datetime) -> bool:
    """The wait doubles with each failure. A notice is never given up."""
    if not failures:
        return True
    wait: timedelta = min(_FIRST_WAIT * 2 ** min(len(failures) - 1, 20), _LONGEST_WAIT)
    return failures[-1].occurred_at + wait <= clock


def delivery(notice: Item, attempt: int, status: str, clock: datetime, error: str | None = None) -> Item:
    """`status` is delivered, failed, or dropped when there is nothing left to tell."""
    id = make_id("delivery", notice.id, attempt)
    return Item(
        id=id, kind="delivery", occurred_at=clock, key=status, target=notice.id, body=Delivery(error=error).as_dict()
    )
