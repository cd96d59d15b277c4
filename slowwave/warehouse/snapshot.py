"""A consistent, read-only view of a space: one commit, the inbox after it, and a clock."""

import json
import sqlite3
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, Any, Self

from slowwave.model.errors import DamagedError, NotFoundError
from slowwave.model.item import Item, to_json
from slowwave.model.times import minute_in, now, to_micros
from slowwave.warehouse import frontier, keyed, lookup
from slowwave.warehouse.filters import condition, ordering
from slowwave.warehouse.manifest import Manifest, read_manifest
from slowwave.warehouse.space import Space

if TYPE_CHECKING:
    import pyarrow as pa
    from duckdb import DuckDBPyConnection

    from slowwave.model.policy import Policy
    from slowwave.model.report import Basis
    from slowwave.warehouse.engine import Engine

ANY_OF = "IN (SELECT value FROM json_each(?))"
_BATCH_CHARACTERS = 40_000_000  # bounds a batch's memory when its items are long


@dataclass(frozen=True, slots=True)
class Batch:
    """Items that a step has not processed. Pass it to `Changes.processed` to move the cursor past them."""

    items: list[Item]
    cursor: str
    frontier: frontier.Frontier | None  # None when the cursor need not move
    more: bool


class Snapshot:
    """Look-ups by key go to SQLite and take microseconds; `sql` goes to DuckDB. Both hide what is after the clock."""

    def __init__(
        self,
        space: Space,
        clock: datetime | None = None,
        *,
        with_inbox: bool = True,
        database: "DuckDBPyConnection | None" = None,
    ):
        self.space = space
        self._database = database  # to share with other snapshots
        self.manifest = _current_manifest(space)
        self._events = lookup.connection(space.inbox)
        self._derived = lookup.derived_store(space, self.manifest)
        received = keyed.last_seq(self._events)
        if received < self.manifest.watermark:
            raise DamagedError(f"{space.inbox} has lost events. Run: slowwave verify --repair")
        self.last_seq = received if with_inbox else self.manifest.watermark
        self.clock = clock or now()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if "engine" in self.__dict__:
            self.engine.db.close()

    def rewind(self, commit: int, watermark: int, last_derived: int) -> Self:
        """Turns this unused snapshot into the one that an earlier commit gave."""
        self.manifest = replace(self.manifest, commit=commit, watermark=watermark, last_derived=last_derived)
        self.last_seq = watermark
        return self

    @cached_property
    def _stored_policy(self) -> tuple[int, "Policy"]:
        query = "SELECT body FROM items WHERE kind = 'policy' AND seq <= ? ORDER BY seq"
        versions = self._events.execute(query, [self.last_seq]).fetchall()
        return len(versions), _policy(versions[-1][0] if versions else "{}")

    @property
    def policy(self) -> "Policy":
        return self._stored_policy[1]

    @property
    def policy_version(self) -> int:
        return self._stored_policy[0]

    def basis(self, context: Iterable[str] = ()) -> "Basis":
        from slowwave.model.report import Basis

        return Basis(
            commit=self.manifest.commit,
            last_event=self.last_seq,
            clock=self.clock,
            policy_version=self.policy_version,
            context=list(context),
        )

    # Look-ups by key.

    def find(
        self,
        *,
        derived: bool | None = None,
        order: str | None = "seq",
        limit: int = -1,
        any_time: bool = False,
        **filters: Any,
    ) -> list[Item]:
        """Events, then derived items, that pass the filters (see filters.py). `order` and `limit` apply to each.

        Lead with an indexed column: id, seq, kind (with key), occurred_at, conversation, target or replaces.
        """
        where, parameters = condition(filters)
        by = ordering(order, filters)
        return self.select(where, *parameters, derived=derived, order=by, limit=limit, any_time=any_time)

    def exists(self, *, derived: bool | None = None, any_time: bool = False, **filters: Any) -> bool:
        return bool(self.find(derived=derived, order=None, limit=1, any_time=any_time, **filters))

    def tally(self, *, derived: bool | None = None, any_time: bool = False, **filters: Any) -> int:
        where, parameters = condition(filters)
        stores = (False, True) if derived is None else (derived,)
        return sum(self.count(where, *parameters, derived=store, any_time=any_time) for store in stores)

    def newest(self, kind: str, *, order: str | None = "seq", limit: int = -1, **filters: Any) -> list[Item]:
        """The last derived item of each key, among those of this kind that pass the filters."""
        (where, parameters), (visible, bounds) = condition({"kind": kind, **filters}), self._visible(True, False)
        last = f"seq IN (SELECT max(seq) FROM items WHERE {where} AND {visible} GROUP BY key)"
        return self.select(last, *parameters, *bounds, derived=True, order=ordering(order, {}), limit=limit)

    def select(
        self,
        where: str,
        *parameters: object,
        derived: bool | None = None,
        order: str = "seq",
        limit: int = -1,
        any_time: bool = False,
    ) -> list[Item]:
        """Events, then derived items, that meet an SQLite condition. `order` and `limit` apply to each of the two.

        Indexed: id, seq, (kind, key), occurred_at (in microseconds), conversation, target and replaces.
        """
        found: list[Item] = []
        for is_derived in (False, True) if derived is None else (derived,):
            visible, bounds = self._visible(is_derived, any_time)
            clauses = f"WHERE ({where}) AND {visible} ORDER BY {order} LIMIT {limit}"
            found += keyed.select(self._store(is_derived), clauses, (*parameters, *bounds), is_derived)
        return found

    def count(self, where: str, *parameters: object, derived: bool = False, any_time: bool = False) -> int:
        visible, bounds = self._visible(derived, any_time)
        query = f"SELECT count(*) FROM items WHERE ({where}) AND {visible}"
        return int(self._store(derived).execute(query, (*parameters, *bounds)).fetchone()[0])

    def _store(self, derived: bool) -> sqlite3.Connection:
        return self._derived if derived else self._events

    def _visible(self, derived: bool, any_time: bool) -> tuple[str, list[int]]:
        """A condition and its parameters, which are bound so that SQLite can reuse the statement."""
        # The unary plus keeps SQLite from choosing its index by these conditions.
        visible, bounds = "+seq <= ?", [self.manifest.last_derived if derived else self.last_seq]
        if self.manifest.refused and not derived:
            visible += f" AND +seq NOT IN ({','.join(map(str, self.manifest.refused))})"
        return (visible, bounds) if any_time else (f"{visible} AND +occurred_at <= ?", [*bounds, to_micros(self.clock)])

    def fetch(self, ids: Iterable[str], any_time: bool = False) -> dict[str, Item]:
        return {item.id: item for item in self.select(f"id {ANY_OF}", to_json(list(ids)), any_time=any_time)}

    def get(self, id: str, any_time: bool = False) -> Item:
        if item := self.fetch([id], any_time).get(id):
            return item
        if later := self.fetch([id], any_time=True).get(id):
            raise NotFoundError(f'"{id}" is dated {minute_in(later.occurred_at, self.policy.zone)}, after the clock.')
        if (bare := id.strip("[#]")) != id and self.fetch([bare], any_time):
            raise NotFoundError(f'"{id}" is a citation. Give the id alone: {bare}')
        raise NotFoundError(f'Space "{self.space.name}" has nothing with the id "{id}".')

    def of_kind(self, *kinds: str, key: str | None = None, any_time: bool = False) -> list[Item]:
        if key is None:
            return self.select(f"kind {ANY_OF}", to_json(kinds), any_time=any_time)
        return self.select(f"kind {ANY_OF} AND key = ?", to_json(kinds), key, any_time=any_time)

    def targeting(self, ids: Iterable[str], *kinds: str, any_time: bool = False) -> list[Item]:
        """Items of these kinds that are about one of the ids: retractions, resolutions, holds and so on."""
        where = f"target {ANY_OF} AND target IS NOT NULL AND +kind {ANY_OF}"
        return self.select(where, to_json(list(ids)), to_json(kinds), any_time=any_time)

    def replacing(self, ids: Iterable[str]) -> list[Item]:
        return self.select(f"replaces {ANY_OF} AND replaces IS NOT NULL", to_json(list(ids)))

    def dependents(self, ids: Iterable[str], any_time: bool = False) -> list[Item]:
        """Items that name one of the ids as an input."""
        return self.select(
            f"id IN (SELECT item FROM needs WHERE input {ANY_OF})", to_json(list(ids)), any_time=any_time
        )

    # Cursors: what each step has yet to process.

    def pending(
        self, cursor: str, kinds: Collection[str] = (), *, limit: int | None = None, derived: bool = False
    ) -> Batch:
        """The next items, in order of arrival, that are dated up to the clock and lie past the named cursor."""
        limit = limit or self.policy.budget.rows
        done = self.manifest.cursors.get(cursor, [])
        last, clock = self.manifest.last_derived if derived else self.last_seq, to_micros(self.clock)
        items: list[Item] = []
        characters = 0
        for item in self._uncovered(done, last, kinds, derived):
            if len(items) == limit or characters > _BATCH_CHARACTERS:
                return Batch(items, cursor, frontier.advance(done, (item.seq - 1, clock)), more=True)
            items.append(item)
            characters += len(item.text)
        # An idle cursor still moves now and then, or each cycle would search ever further.
        idle = not items and last - max((seq for seq, _ in done), default=0) < self.policy.budget.rows
        return Batch(items, cursor, None if idle else frontier.advance(done, (last, clock)), more=False)

    def _uncovered(self, done: frontier.Frontier, last: int, kinds: Collection[str], derived: bool) -> Iterator[Item]:
        clock = to_micros(self.clock)
        wanted, parameters = (f"AND +kind {ANY_OF}", [to_json(list(kinds))]) if kinds else ("", [])
        visible, bounds = self._visible(derived, any_time=False)
        for after, through, time in frontier.gaps(done, last):
            if time < clock:
                where = _gap(after, through, time, clock)
                query = f"SELECT * FROM items WHERE {where} {wanted} AND {visible} ORDER BY seq"
                for row in self._store(derived).execute(query, (*parameters, *bounds)):
                    yield keyed.from_row(row, derived)

    def count_pending(self, cursor: str) -> int:
        """Evidence past the cursor, with whatever is dated after the clock."""
        total = 0
        for after, through, time in frontier.gaps(self.manifest.cursors.get(cursor, []), self.last_seq):
            by_place = time == frontier.BEFORE_ALL
            where = (
                "seq > ? AND seq <= ? AND +occurred_at > ?"
                if by_place
                else "+seq > ? AND +seq <= ? AND occurred_at > ?"
            )
            # Two counts that indexes answer: in a backfill, reading each future row's origin would take seconds.
            total += self.count(where, after, through, time, any_time=True)
            total -= self.count(f"{where} AND origin = 'system'", after, through, time, any_time=True)
        return total

    def processed(self, cursor: str, item: Item) -> bool:
        return frontier.covers(self.manifest.cursors.get(cursor, []), item.seq, to_micros(item.occurred_at))

    # Set-wise queries.

    @cached_property
    def engine(self) -> "Engine":
        from slowwave.warehouse.engine import Engine

        return Engine(self.space, self.manifest, self.clock, self.undrained, self._database)

    def sql(self, query: str, *parameters: object) -> list[dict[str, Any]]:
        """Rows of a DuckDB query over the views. JSON columns come back parsed."""
        result = self.engine.run(query, parameters)
        columns = [(name, str(type) == "JSON") for name, type, *_ in result.description]
        return [
            {
                name: json.loads(value) if is_json and value else value
                for (name, is_json), value in zip(columns, row, strict=True)
            }
            for row in result.fetchall()
        ]

    def value(self, query: str, *parameters: object) -> Any:
        """The first column of the first row, or None."""
        return next((value for row in self.sql(query, *parameters) for value in row.values()), None)

    def arrow(self, query: str, *parameters: object) -> "pa.Table":
        return self.engine.arrow(query, parameters)

    def undrained(self, limit: int = -1) -> "pa.Table | None":
        """The inbox's events that no commit holds yet."""
        if self.last_seq == self.manifest.watermark:
            return None
        from slowwave.warehouse.parquet import from_keyed

        query = "SELECT * FROM items WHERE seq > ? AND seq <= ? ORDER BY seq LIMIT ?"
        return from_keyed(self._events.execute(query, [self.manifest.watermark, self.last_seq, limit]).fetchall())


def _gap(after: int, through: int, after_time: int, through_time: int) -> str:
    if after_time == frontier.BEFORE_ALL:
        return f"seq > {after} AND seq <= {through}"
    dated = (
        f"SELECT seq FROM items INDEXED BY by_time WHERE occurred_at > {after_time} AND occurred_at <= {through_time}"
    )
    return f"seq IN ({dated} AND +seq > {after} AND +seq <= {through})"


@lru_cache(maxsize=32)
def _policy(stored: str) -> "Policy":
    from slowwave.model.policy import Policy  # on first use, since pydantic loads too slowly for a hook

    return Policy.model_validate_json(stored)


def _current_manifest(space: Space) -> Manifest:
    manifest = read_manifest(space)
    if manifest.outdated:
        from slowwave.warehouse.migrations import migrate

        return migrate(space)
    return manifest
