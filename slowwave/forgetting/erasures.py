"""The durable record of each erasure: an order before anything is touched, and a receipt once it is checked."""

from collections.abc import Sequence
from dataclasses import replace

from slowwave.model.errors import StaleError
from slowwave.model.item import Item, make_id
from slowwave.model.kinds.knowledge import Review
from slowwave.model.kinds.promises import Resolve
from slowwave.model.kinds.upkeep import ErasureReceipt
from slowwave.model.report import Record
from slowwave.model.times import EPOCH, now
from slowwave.warehouse.filters import Not, Range
from slowwave.warehouse.inbox import ERASED
from slowwave.warehouse.scans import LiveInbox, find_live, live_inbox
from slowwave.warehouse.snapshot import Snapshot

ORDER, RECEIPT = "erasure", "erasure_checked"
# A decision about something that will be rebuilt is kept, and loses its words.
DECISIONS = ("review", "resolve")


class Row(Record):
    """What takes the place of one stored row."""

    seq: int
    derived: bool
    was: str  # its id
    id: str  # another when the row may be derived again
    replaces: str | None = None
    stripped: bool = False  # a decision that stays, without its words


class Order(Record):
    """Ids and numbers only."""

    rows: list[Row]
    refusals: list[str]  # rows of the quarantine
    revisit: list[str]  # what the erased derived items also rested on
    spans: list[tuple[int, int]]  # that erased summaries covered, in microseconds

    @property
    def ids(self) -> list[str]:
        return [row.was for row in self.rows if not row.stripped]

    def record(self) -> Item:
        body = self.model_dump(mode="json", exclude_defaults=True)
        return Item(id=make_id(ORDER, now(), self.ids), kind=ORDER, occurred_at=EPOCH, body=body)

    def replacements(self, snapshot: Snapshot, order: Item) -> list[Item]:
        stripped = snapshot.fetch((row.was for row in self.rows if row.stripped), any_time=True)
        return [_stripped(stripped[row.was]) if row.stripped else _marker(row, order) for row in self.rows]


def _marker(row: Row, order: Item) -> Item:
    """It has no checksum, which could confirm a guess, and only the time and author of the erasure."""
    return Item(
        id=row.id,
        kind=ERASED,
        occurred_at=EPOCH,
        replaces=row.replaces,
        seq=row.seq,
        derived=row.derived,
        received_at=order.received_at,
        principal=order.principal,
        policy_version=order.policy_version,
    )


def _stripped(decision: Item) -> Item:
    if decision.kind == ERASED:
        return decision
    if decision.kind == "review":
        body = Review(decision=Review.of(decision).decision).as_dict()
    else:
        body = Resolve(status=Resolve.of(decision).status).as_dict()
    kept = replace(decision, text="", body=body)
    kept.digest = kept.content_hash()
    return kept


def receipt(order: Item, remaining: Sequence[str], files: dict[str, str]) -> Item:
    """`files` still held erased words; each has its checksum, since the words cannot be kept to search for again."""
    body = ErasureReceipt(remaining=list(remaining), files=files).as_dict()
    status = "partial" if remaining else "completed"
    return Item(
        id=make_id(RECEIPT, order.id, now()), kind=RECEIPT, occurred_at=EPOCH, key=status, target=order.id, body=body
    )


def _completed(db: LiveInbox) -> set[str | None]:
    return {receipt.target for receipt in find_live(db, kind=RECEIPT, key="completed")}


def unfinished_erasures(snapshot: Snapshot) -> list[Item]:
    return snapshot.find(kind=ORDER, id=Not(_completed(live_inbox(snapshot))), derived=False)


def refuse_if_being_erased(db: LiveInbox, ids: Sequence[str]) -> None:
    """A guard for holds. With `refuse_if_held_since`, whichever of a hold and an order is written first wins."""
    orders = find_live(db, kind=ORDER, id=Not(_completed(db)))
    ordered = {row.was for order in orders for row in Order.model_validate(order.body).rows}
    if going := [id for id in ids if id in ordered]:
        raise StaleError(f'"{going[0]}" is being forgotten, so it can no longer be held.')


def refuse_if_held_since(db: LiveInbox, ids: Sequence[str], seq: int) -> None:
    if holds := find_live(db, seq=Range(after=seq), kind="hold", target=ids):
        raise StaleError(f'"{holds[0].target}" has just been held. Nothing was erased.')
