"""What a cursor has yet to cover, as conditions for the keyed stores."""

from datetime import datetime

from slowwave.model.times import to_micros
from slowwave.warehouse import frontier
from slowwave.warehouse.snapshot import Snapshot

# The cursor that moves once everything in the consolidate stage has seen an event.
CONSOLIDATED = "consolidated"
PROMISES = "promises"


def uncovered(snapshot: Snapshot, cursor: str, derived: bool = False) -> list[str]:
    last = snapshot.manifest.last_derived if derived else snapshot.last_seq
    return [
        f"seq > {after} AND seq <= {through}"
        if time == frontier.BEFORE_ALL
        else f"seq IN (SELECT seq FROM items INDEXED BY by_time WHERE occurred_at > {time} "
        f"AND occurred_at <= {to_micros(snapshot.clock)} AND +seq > {after} AND +seq <= {through})"
        for after, through, time in frontier.gaps(snapshot.manifest.cursors.get(cursor, []), last)
    ]


def oldest_unread(snapshot: Snapshot, cursor: str) -> datetime | None:
    """The earliest date among the texts past the cursor, up to the clock."""
    where = "{} AND +kind IN ('message', 'note')"
    firsts = [
        item.occurred_at
        for span in uncovered(snapshot, cursor)
        for item in snapshot.select(where.format(span), derived=False, order="+occurred_at", limit=1)
    ]
    return min(firsts, default=None)


def waiting_since(snapshot: Snapshot) -> datetime | None:
    """Since when the first evidence of the backlog could have been processed."""
    for span in uncovered(snapshot, CONSOLIDATED):
        for item in snapshot.select(f"{span} AND origin <> 'system'", derived=False, limit=1):
            return max(item.received_at, item.occurred_at)
    return None
