"""One look at a space: what is asked for, how lists are cut into pages, and where links lead."""

import shlex
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Generic, TypeVar
from urllib.parse import urlencode

from slowwave.dashboard.desk import Desk, Held
from slowwave.knowledge.projects import canonical
from slowwave.model.errors import BadInputError
from slowwave.model.item import Item
from slowwave.review.agenda import EVERY_SORT
from slowwave.session import Session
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
    total: int | None = None  # where it is known without more reading

    def __iter__(self) -> Iterator[T]:
        return iter(self.rows)

    def __len__(self) -> int:
        return len(self.rows)


class Visit:
    """A request to the server. A report is a visit too, with longer lists and links within the file."""

    live = True

    def __init__(
        self,
        session: Session,
        snapshot: Snapshot,
        page: str,
        asked: Mapping[str, str],
        desk: Desk | None = None,
        held: Sequence[Held] = (),
    ):
        self.session, self.snapshot, self.page, self.asked = session, snapshot, page, asked
        self.desk, self.held = desk, held  # only for an address with the secret
        self.decided = {id for each in held for id in each.choice.ids}
        self._caller = session.caller

    def may_decide(self, sort: str) -> bool:
        return self.desk is not None and self._caller.can(EVERY_SORT[sort].permission)

    def wants(self, text: str) -> bool:
        """Whether the text holds every word in the page's filter."""
        return all(word in text.casefold() for word in self.asked.get("contains", "").casefold().split())

    @property
    def carried(self) -> dict[str, str]:
        """What every link and form passes on."""
        return {name: self.asked[name] for name in ("space", "key") if name in self.asked}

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

    def listed(self, name: str, size: int, rows: Sequence[T]) -> Paged[T]:
        return replace(self.paged(name, size, lambda _: rows), total=len(rows))

    def href(self, page: str, /, **asked: object) -> str | None:
        given = {**self.carried, **asked}
        query = urlencode({name: value for name, value in given.items() if value is not None})
        return f"/{page}?{query}" if query else f"/{page}"

    def item_href(self, id: str) -> str | None:
        return self.href("item", id=id)

    def turned(self, name: str, number: int) -> str | None:
        """This page, with one of its lists at another place."""
        return self.href(self.page, **{**self.asked, name: number})

    def projects(self, contexts: Iterable[str]) -> list[str]:
        return sorted({canonical(self.snapshot, name) for name in contexts})

    def command(self, *words: str) -> str:
        """A line that is safe to paste into a shell, whatever stored text it holds."""
        return shlex.join(["slowwave", *words]) + self.session.space.options()


def latest_first(find: Callable[..., list[Item]], limit: int) -> list[Item]:
    """Events and derived items together. `find` takes `order` and `limit`, as `Snapshot.find` does."""
    found = find(order="-occurred_at -seq", limit=limit)
    return sorted(found, key=lambda item: (item.occurred_at, item.derived, item.seq), reverse=True)[:limit]
