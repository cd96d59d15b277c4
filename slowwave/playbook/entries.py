"""The playbook as it now stands. Light to import, since a hook asks before and after every command."""

from collections.abc import Collection, Sequence

from slowwave.knowledge.validity import validities
from slowwave.model.item import Item
from slowwave.warehouse.filters import Prefix
from slowwave.warehouse.snapshot import Snapshot


def key_in(project: str, name: str = "") -> str:
    """An entry's key. With no name, what the keys of all the project's entries begin with."""
    return f"{project}\t{name}"


def latest(snapshot: Snapshot, kind: str, projects: Collection[str] | None, limit: int = -1) -> list[Item]:
    """The last version of each entry, the latest first. None stands for every project, and "" for no project."""
    filters = [{}] if projects is None else [{"key": Prefix(key_in(project))} for project in sorted(projects)]
    found = [item for each in filters for item in snapshot.newest(kind, order="-occurred_at", limit=limit, **each)]
    return sorted(found, key=lambda item: item.occurred_at, reverse=True)


def holding(snapshot: Snapshot, entries: Sequence[Item]) -> list[Item]:
    """Those that may be put before an agent: not retired, retracted, or waiting for review."""
    entries = [entry for entry in entries if entry.text]
    validity = validities(snapshot, entries)
    return [entry for entry in entries if validity[entry.id] == "current"]
