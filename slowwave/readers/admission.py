"""Carries what readers keep into the right space, under the right caller, and accounts for each item."""

import re
from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace

from slowwave.model.access import Caller
from slowwave.model.errors import BadInputError
from slowwave.model.item import SYSTEM, Item, fingerprint
from slowwave.model.kinds.evidence import Experience, Message
from slowwave.readers.reading import Reading
from slowwave.readers.report import IngestReport
from slowwave.readers.storage import store, stored
from slowwave.warehouse.space import Space

_ITEMS, _CHARACTERS = 2000, 8_000_000  # small files share a transaction, since each costs a sync


def space_for(base: Space, customer: str) -> Space:
    """Two customers never share a space, nor does one get the space of the owner or a path outside the home."""
    spaces = base.home / "spaces"
    try:
        Space.at(base.home, customer)
        taken = customer.casefold() in ("default", base.name.casefold()) or customer.endswith(".")
        # Where the file system ignores case, "Ana" would open the folder of "ana".
        if not taken and customer != customer.swapcase() and (spaces / customer.swapcase()).exists():
            taken = (spaces / customer).exists() and customer not in (each.name for each in spaces.iterdir())
    except (BadInputError, OSError):
        taken = True
    stem = re.sub(r"[^\w@-]+", "-", customer).strip("-@")[:40] or "customer"
    space = Space.at(base.home, f"{stem}-{fingerprint(customer)[:10]}" if taken else customer)
    # A rehearsal runs on a copy outside the home, and its customers must stay there too.
    return space if base.folder.parent == spaces else replace(space, folder=base.folder / "customers" / space.name)


class Admission:
    def __init__(self, space: Space, caller_in: Callable[[Space], Caller], report: IngestReport):
        self._space, self._caller_in, self._report = space, caller_in, report
        self._waiting: defaultdict[str | None, list[tuple[Item, Reading]]] = defaultdict(list)
        self._items = self._characters = 0
        self._written: set[str] = set()

    def add(self, reading: Reading) -> None:
        for item, customer in reading.drain():
            self._waiting[customer].append((item, reading))
            self._items += 1
            self._characters += len(item.text)

    @property
    def full(self) -> bool:
        return self._items >= _ITEMS or self._characters >= _CHARACTERS

    def flush(self) -> None:
        """Items leave only once stored, so after a failed write no file can be noted as read."""
        for customer, entries in list(self._waiting.items()):
            self._admit(self._space if customer is None else space_for(self._space, customer), entries)
            del self._waiting[customer]
        self._items = self._characters = 0

    def _admit(self, space: Space, entries: list[tuple[Item, Reading]]) -> None:
        caller, report = self._caller_in(space), self._report
        if not caller.can("observe"):
            entries = [entry for entry in entries if _permitted(caller, space, *entry)]
        if not entries:
            return
        readings = {id(item): reading for item, reading in entries}
        appended = store(space, [item for item, _ in entries], caller)
        for item in appended.added:
            report.superseded += item.replaces is not None and item.kind != "tool_call"
            if item.origin != SYSTEM:
                report.added += 1
                report.admitted[item.kind] = report.admitted.get(item.kind, 0) + 1
                report.origins[item.origin] = report.origins.get(item.origin, 0) + 1
                readings[id(item)].items += 1
        if appended.added and space.name not in self._written:
            self._written.add(space.name)
            report.spaces.append(space.name)
        report.forgotten += len(appended.forgotten)
        first = {item.id: item for item in stored(space, (item.id for item in appended.conflicting))}
        for item in (*appended.duplicate, *appended.conflicting):
            reading = readings[id(item)]
            if item.id in first and (reason := _conflict(item, first[item.id], reading)):
                reading.reject(item.position, reason)
            elif item.origin != SYSTEM and not (reading.seen and (item.position or 0) <= reading.seen):
                reading.known += 1


def _permitted(caller: Caller, space: Space, item: Item, reading: Reading) -> bool:
    if not caller.can("record_outcome"):
        reading.reject(item.position, f'"{caller.name}" may not write to the space "{space.name}"')
    elif item.kind != "outcome":
        reading.reject(item.position, "this token may record outcomes only")
    return caller.can("record_outcome") and item.kind == "outcome"


def _conflict(item: Item, first: Item, reading: Reading) -> str | None:
    """A reader's own id names the same words wherever they were copied to, and the first copy stands."""
    if item.kind == "experience" and Experience.of(item).outcome not in (None, Experience.of(first).outcome):
        return "this run was taken in before with another outcome, or none. Give it a new id to record it again."
    if not reading.given_ids or item.id.startswith("injected-"):
        return None
    # How much boilerplate is cut depends on what else was read with it.
    trimmed = Message.of(item).trimmed or Message.of(first).trimmed
    if trimmed and item.actor == first.actor and (item.text in first.text or first.text in item.text):
        return None
    return f'the id "{item.id}" already names different content'
