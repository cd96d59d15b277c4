"""Which names are one entity. A merge is a record beside the claims, so withdrawing it restores them as they were."""

from collections.abc import Iterable
from datetime import datetime

from slowwave.knowledge.withdrawal import withdrawn_outright
from slowwave.model.item import Item
from slowwave.model.kinds.knowledge import Merge
from slowwave.text.names import name_key
from slowwave.warehouse.filters import Not
from slowwave.warehouse.snapshot import Snapshot


def merge_record(id: str, source: str, target: str, at: datetime, inputs: Iterable[str] = ()) -> Item:
    body = Merge(source=source, target=target, into=name_key(target)).as_dict()
    return Item(id=id, kind="merge", occurred_at=at, key=name_key(source), body=body, needs_all=list(inputs))


class Entities:
    """Follows the merges in force, looking each name up once."""

    def __init__(self, snapshot: Snapshot):
        self._snapshot = snapshot
        self._any = snapshot.exists(kind="merge")
        self._groups: dict[str, list[str]] = {}
        self._merges: dict[str, Item] = {}

    def __call__(self, name: str) -> str:
        """The key of the entity that has this name."""
        return self.keys(name)[0] if self._any else name_key(name)

    def keys(self, name: str) -> list[str]:
        """The keys of all its names. The one that the others were merged into comes first."""
        key = name_key(name)
        self.load([key])
        return self._groups.get(key, [key])

    def merges(self, name: str) -> list[Item]:
        keys = self.keys(name)
        return [merge for merge in self._merges.values() if merge.key in keys]

    def _naming(self, keys: set[str]) -> list[Item]:
        """The merges from or into one of the keys, in order of arrival."""
        found = self._snapshot.find(kind="merge", key=keys)
        found += self._snapshot.find(kind="merge", key=Not(keys), body={"into": keys})
        return sorted(found, key=lambda merge: (merge.derived, merge.seq))

    def load(self, keys: Iterable[str]) -> None:
        """Looks up many names at once."""
        reached = {key for key in keys if key not in self._groups} if self._any else set()
        touched = set(reached)
        self._groups |= {key: [key] for key in reached}
        while reached:
            found = [merge for merge in self._naming(reached) if merge.id not in self._merges]
            # A merge made on a strong key lasts as long as the two claims that gave it.
            gone = withdrawn_outright(self._snapshot, found, also=[id for merge in found for id in merge.needs_all])
            reached = set()
            for merge in (merge for merge in found if gone.keys().isdisjoint([merge.id, *merge.needs_all])):
                self._merges[merge.id] = merge
                ends = [merge.key or "", Merge.of(merge).into]
                reached.update(key for key in ends if key not in self._groups)
                joined = list({key for end in ends for key in self._groups.get(end, [end])})
                self._groups |= dict.fromkeys(joined, joined)
            touched |= reached
        if touched:
            sources = {merge.key for merge in self._merges.values()}
            for key in touched:
                self._groups[key].sort(key=lambda member: (member in sources, member))
