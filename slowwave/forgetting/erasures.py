"""The durable record of each erasure: an order before anything is touched, and a receipt once it is checked."""

import sqlite3
from collections.abc import Sequence
from dataclasses import replace

from slowwave.model.errors import StaleError
from slowwave.model.item import Item, make_id, to_json
from slowwave.model.report import Record
from slowwave.model.times import EPOCH, now
from slowwave.warehouse.inbox import ERASED
from slowwave.warehouse.snapshot import ANY_OF, Snapshot

ORDER, RECEIPT = "erasure", "erasure_checked"
# A decision about something that will be rebuilt keeps these fields, and loses its words.
DECISIONS = {"review": "decision", "resolve": "status"}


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
    """It has no digest, which could confirm a guess, and only the time and author of the erasure."""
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
    field = DECISIONS[decision.kind]
    kept = replace(decision, text="", body={field: decision.body[field]})
    kept.digest = kept.content_digest()
    return kept


def receipt(order: Item, remaining: Sequence[str], files: dict[str, str]) -> Item:
    """`files` still held erased words; each has its digest, since the words cannot be kept to search for again."""
    body = {"remaining": list(remaining), "files": files}
    status = "partial" if remaining else "completed"
    return Item(
        id=make_id(RECEIPT, order.id, now()), kind=RECEIPT, occurred_at=EPOCH, key=status, target=order.id, body=body
    )


_UNFINISHED = f"""kind = '{ORDER}' AND id NOT IN (
    SELECT target FROM items WHERE kind = '{RECEIPT}' AND key = 'completed')"""


def unfinished_erasures(snapshot: Snapshot) -> list[Item]:
    return snapshot.select(_UNFINISHED, derived=False)


def refuse_if_being_erased(db: sqlite3.Connection, ids: Sequence[str]) -> None:
    """A guard for holds. With `refuse_if_held_since`, whichever of a hold and an order is written first wins."""
    ordered = f"""SELECT json_extract(value, '$.was') AS was FROM (SELECT body FROM items WHERE {_UNFINISHED}),
        json_each(body, '$.rows') WHERE was {ANY_OF}"""
    if row := db.execute(ordered, [to_json(list(ids))]).fetchone():
        raise StaleError(f'"{row[0]}" is being forgotten, so it can no longer be held.')


def refuse_if_held_since(db: sqlite3.Connection, ids: Sequence[str], seq: int) -> None:
    query = f"SELECT target FROM items WHERE seq > ? AND +kind = 'hold' AND +target {ANY_OF}"
    if row := db.execute(query, [seq, to_json(list(ids))]).fetchone():
        raise StaleError(f'"{row[0]}" has just been held. Nothing was erased.')
