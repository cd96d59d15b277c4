"""One look at a space: what is asked for, how lists are cut into pages, and where links lead."""

import shlex
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar
from urllib.parse import urlencode

from slowwave.model.errors import BadInputError
from slowwave.model.item import Item
from slowwave.session import Session
from slowwave.warehouse import keyed
from slowwave.warehouse.snapshot import Snapshot

T = TypeVar("T")
Context = dict[str, Any]  # what a page hands to its template


@dataclass(frozen=True)
class Paged(Generic[T]):
    name: str  # the query parameter that holds the page's number, and the list's name for people
    rows: Sequence[T]
    number: int
    skipped: int
    more: bool

    def __iter__(self) -> Iterator[T]:
        return iter(self.rows)

    def __len__(self) -> int:
        return len(self.rows)


class Visit:
    """A request to the server. A report is a visit too, with longer lists and links within the file."""

    live = True

    def __init__(self, session: Session, snapshot: Snapshot, page: str, asked: Mapping[str, str]):
        self.session, self.snapshot, self.page, self.asked = session, snapshot, page, asked

    def number(self, name: str, default: int = 1, most: int = 1_000_000) -> int:
        given = self.asked.get(name, str(default))
        if not (given.isdecimal() and len(given) <= len(str(most)) and 1 <= int(given) <= most):
            raise BadInputError(f'"{name}" must be a whole number from 1 to {most:,}.')
        return int(given)

    def paged(self, name: str, size: int, first: Callable[[int], Sequence[T]]) -> Paged[T]:
        """One page of a list. `first` gives that many rows from the list's start, or more."""
        number = self.number(name)
        skipped = (number - 1) * size
        rows = first(skipped + size + 1)
        return Paged(name, rows[skipped : skipped + size], number, skipped, len(rows) > skipped + size)

    def href(self, page: str, /, **asked: object) -> str | None:
        given = {"space": self.asked.get("space"), **asked}
        query = urlencode({name: value for name, value in given.items() if value is not None})
        return f"/{page}?{query}" if query else f"/{page}"

    def item_href(self, id: str) -> str | None:
        return self.href("item", id=id)

    def turned(self, name: str, number: int) -> str | None:
        """This page, with one of its lists at another place."""
        return self.href(self.page, **{**self.asked, name: number})

    def command(self, *words: str) -> str:
        """A line that is safe to paste into a shell, whatever stored text it holds."""
        space = self.session.space.name
        return shlex.join(["slowwave", *words, *(["--space", space] if space != "default" else [])])

    def newest(self, limit: int, where: str, *parameters: object) -> list[Item]:
        """The latest items that meet an indexed condition, events and derived items together."""
        found = self.snapshot.select(where, *parameters, order="+occurred_at DESC, seq DESC", limit=limit)
        return sorted(found, key=lambda item: (item.occurred_at, item.derived, item.seq), reverse=True)[:limit]

    def views_of(self, kinds: str) -> Snapshot:
        """For SQL over views that read only some kinds. Of the inbox, which may be huge, only those are loaded."""
        from slowwave.warehouse.engine import Engine
        from slowwave.warehouse.parquet import from_keyed

        seen = self.snapshot
        waiting = seen.select(f"({kinds}) AND +seq > ?", seen.manifest.watermark, derived=False, any_time=True)
        rows = from_keyed([keyed.to_row(item) for item in waiting]) if waiting else None
        narrowed = Snapshot(seen.space, seen.clock)
        narrowed.manifest, narrowed.last_seq = seen.manifest, seen.last_seq
        narrowed.engine = Engine(seen.space, seen.manifest, seen.clock, lambda: rows)
        return narrowed
