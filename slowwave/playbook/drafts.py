"""What an entry should say, and the versions that bring what is stored into line with that."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime

from slowwave.knowledge.validity import item_states
from slowwave.model.item import Item, make_id
from slowwave.model.kinds.kind import Body
from slowwave.playbook.entries import key_in
from slowwave.warehouse.snapshot import Snapshot


@dataclass(frozen=True)
class Draft:
    name: str  # what it is about, within its project and its kind
    at: datetime
    text: str
    body: Body
    quoted: Sequence[str]  # the evidence whose words it holds
    support: Sequence[str] = ()


def versions(snapshot: Snapshot, project: str, drafts: Iterable[Draft], stored: Sequence[Item]) -> Iterator[Item]:
    """A new version of each entry that has changed, and one with no text for each stored entry that has no draft.

    What its owner has retracted stays so.
    """
    states = item_states(snapshot, stored)
    earlier = {(item.kind, item.key or ""): item for item in stored}
    for draft in drafts:
        item = _item(project, draft)
        if (old := earlier.pop((item.kind, item.key or ""), None)) is None:
            yield item
        elif states[old.id] != "retracted" and (old.text, old.body, old.needs_all) != (
            item.text,
            item.body,
            item.needs_all,
        ):
            yield replace(item, id=make_id(item.kind, old.id), replaces=old.id)
    for old in earlier.values():
        if old.text and states[old.id] != "retracted":
            yield retired(old, snapshot.clock)


def retired(item: Item, at: datetime) -> Item:
    return Item(
        id=make_id(item.kind, item.id),
        kind=item.kind,
        occurred_at=at,
        context=item.context,
        key=item.key,
        replaces=item.id,
    )


def _item(project: str, draft: Draft) -> Item:
    kind, key = draft.body.KIND.name, key_in(project, draft.name)
    return Item(
        id=make_id(kind, key),
        kind=kind,
        occurred_at=draft.at,
        text=draft.text,
        context=[project] if project else [],
        key=key,
        needs_all=list(dict.fromkeys(draft.quoted)),
        needs_any=list(dict.fromkeys(draft.support)),
        body=draft.body.as_dict(),
    )
