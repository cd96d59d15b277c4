"""Look-ups that pass over many rows and load few: distinct values, slots, and what lies past a cursor."""

import json
import re
import sqlite3
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from datetime import datetime
from typing import Any

from slowwave.model.item import Item, to_json
from slowwave.model.times import to_micros
from slowwave.warehouse import keyed
from slowwave.warehouse.backlog import uncovered
from slowwave.warehouse.filters import ANY_OF, Condition, condition
from slowwave.warehouse.snapshot import Snapshot

# The inbox as it is now, whatever the clock. The guard of an append is given it.
LiveInbox = sqlite3.Connection
# Pairs of a column and a folded text, all of which a row must hold.
Texts = Sequence[tuple[str, str]]

_PAGE = 5000
_MOST_ALTERNATIVES = 200  # SQLite limits the depth of an expression
# Spelt as the index by_slot is.
_IN_SLOT = f"kind = 'claim' AND key {ANY_OF} AND json_extract(body, '$.predicate') = ?"


def live_inbox(snapshot: Snapshot) -> LiveInbox:
    return snapshot._store(derived=False)


def find_live(inbox: LiveInbox, **filters: Any) -> list[Item]:
    where, parameters = condition(filters)
    return list(keyed.select(inbox, f"WHERE {where}", tuple(parameters), False))


def distinct(
    snapshot: Snapshot, column: str, *, derived: bool | None = None, any_time: bool = False, **filters: Any
) -> set[str]:
    """The values of one column, without loading the rows."""
    where, parameters = condition(filters)
    found: set[str] = set()
    for store in (False, True) if derived is None else (derived,):
        visible, bounds = snapshot._visible(store, any_time)
        query = f"SELECT json_group_array({column}) FROM items WHERE {where} AND {visible}"
        found |= _gathered(snapshot, store, query, *parameters, *bounds)
    return found


def targets_of_latest(
    snapshot: Snapshot, kind: str, *, derived: bool, doubted: Collection[str], **filters: Any
) -> set[str]:
    """The targets whose latest item of this kind passes the filters, and neither is nor rests on a doubted one."""
    (where, parameters), (visible, bounds) = condition(filters), snapshot._visible(derived, False)
    query = f"""SELECT json_group_array(target) FROM (
            SELECT *, row_number() OVER (PARTITION BY target ORDER BY occurred_at DESC, seq DESC) AS place
            FROM items WHERE kind = ? AND {visible})
        WHERE place = 1 AND {where} AND NOT id {ANY_OF} AND id NOT IN (SELECT item FROM needs WHERE input {ANY_OF})"""
    ids = to_json(list(doubted))
    return _gathered(snapshot, derived, query, kind, *bounds, *parameters, ids, ids)


def listed_in(snapshot: Snapshot, kind: str, field: str, among: Iterable[str]) -> set[str]:
    """Those of the values that a derived item of this kind has in a list in its body."""
    visible, bounds = snapshot._visible(True, False)
    query = f"""SELECT json_group_array(value)
        FROM (SELECT body FROM items WHERE kind = ? AND {visible}), json_each(body, '$.{field}') WHERE value {ANY_OF}"""
    return _gathered(snapshot, True, query, kind, *bounds, to_json(list(among)))


def _gathered(snapshot: Snapshot, derived: bool, query: str, *parameters: object) -> set[str]:
    return set(json.loads(snapshot._store(derived).execute(query, parameters).fetchone()[0])) - {None}


def find_in_context(snapshot: Snapshot, context: Collection[str], **filters: Any) -> list[Item]:
    """Items that have no tag outside the context."""
    where, parameters = condition(filters)
    inside = f"NOT EXISTS (SELECT 1 FROM json_each(context) tag WHERE NOT tag.value {ANY_OF})"
    return snapshot.select(f"{where} AND {inside}", *parameters, to_json(list(context)))


def find_in_slot(
    snapshot: Snapshot, keys: Sequence[str], predicate: str, values: Collection[str] | None = None
) -> list[Item]:
    """Claims, in no order. With `values` (as keys), at least those about them and those that are `sole`."""
    if values is None:
        return snapshot.select(_IN_SLOT, to_json(keys), predicate, order="NULL")
    value = "json_extract(body, '$.value')"
    # SQLite can compute the key of a plain ASCII value only, so every other value passes.
    near = f"lower(trim({value})) {ANY_OF} OR {value} GLOB '*[^ -~]*' OR {value} GLOB '*  *'"
    where = f"{_IN_SLOT} AND ({near} OR json_extract(body, '$.sole'))"
    return snapshot.select(where, to_json(keys), predicate, to_json(list(values)), order="NULL")


def slot_has_other_actor(snapshot: Snapshot, keys: Sequence[str], predicate: str, actor: str | None) -> bool:
    """Two ranges, which the index answers however often the one actor has spoken."""
    where = f"{_IN_SLOT} AND (actor < ? OR actor > ?)"
    return bool(snapshot.select(where, to_json(keys), predicate, actor, actor, order="NULL", limit=1))


def tally_past_cursor(snapshot: Snapshot, cursor: str, *, derived: bool, **filters: Any) -> int:
    where, parameters = _unindexed(filters)
    spans = uncovered(snapshot, cursor, derived)
    return sum(snapshot.count(f"{span} AND {where}", *parameters, derived=derived) for span in spans)


def scan_past_cursor(
    snapshot: Snapshot, cursor: str, *, derived: bool, holding: Iterable[Texts], **filters: Any
) -> Iterator[Item]:
    """In order of arrival. Most rows that hold none of the alternatives are left unread."""
    (tests, parameters), likely = _unindexed(filters), _may_hold_any(holding)
    for span in uncovered(snapshot, cursor, derived):
        where, after = f"seq > ? AND {span} AND {tests} AND {likely}", 0
        while page := snapshot.select(where, after, *parameters, derived=derived, limit=_PAGE):
            yield from page
            after = page[-1].seq


def scan_between(
    snapshot: Snapshot, since: datetime, through: datetime, *, derived: bool, holding: Iterable[Texts], **filters: Any
) -> Iterator[Item]:
    """As `scan_past_cursor`, but in order of time."""
    tests, parameters = _unindexed(filters)
    where = f"(occurred_at, seq) > (?, ?) AND occurred_at <= ? AND {tests} AND {_may_hold_any(holding)}"
    after, end = (to_micros(since), 0), to_micros(through)
    while page := snapshot.select(
        where, *after, end, *parameters, derived=derived, order="occurred_at, seq", limit=_PAGE
    ):
        yield from page
        after = (to_micros(page[-1].occurred_at), page[-1].seq)


def _unindexed(filters: Mapping[str, Any]) -> Condition:
    """An empty test of the body leads, so that no filter chooses the index."""
    return condition({"body": {}, **filters})


def _may_hold_any(alternatives: Iterable[Texts]) -> str:
    each = {" AND ".join(_may_hold(*pair) for pair in texts) or "TRUE" for texts in alternatives}
    return f"({' OR '.join(sorted(each))})" if len(each) <= _MOST_ALTERNATIVES else "TRUE"


def _may_hold(column: str, wanted: str) -> str:
    """LIKE folds ASCII only, so any other text passes."""
    beyond_ascii = f"length({column}) <> length(CAST({column} AS BLOB))"
    words = "%".join(re.findall("[a-z0-9]+", wanted[:200]))
    return f"({column} LIKE '%{words}%' OR {beyond_ascii})" if wanted.isascii() else beyond_ascii
