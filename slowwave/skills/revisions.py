"""A revision is one immutable behaviour of a named skill."""

from collections.abc import Iterable
from typing import Any

from slowwave.model.item import Item, make_id
from slowwave.model.kinds.skills import Behaviour, Revision
from slowwave.skills import records
from slowwave.skills.trials.lifecycle import BEHAVIOUR, checksum_of
from slowwave.warehouse.snapshot import Snapshot


def searchable(body: dict[str, Any]) -> str:
    skill = Behaviour.over(body)
    return f"{skill.name} ({skill.family}): " + "\n".join([*skill.applies, *skill.procedure, *skill.recovery])


def declared_revisions(snapshot: Snapshot, events: Iterable[Item]) -> list[Item]:
    """A revision for each skill event that changes its skill's behaviour."""
    newest: dict[str, Item] = {}
    made = []
    for event in events:
        name, checksum = event.key or "", checksum_of(event.body)
        before = newest.get(name) or records.latest(snapshot, "revision", name)
        if before is None or Revision.of(before).digest != checksum:
            body = {part: value for part, value in event.body.items() if part in BEHAVIOUR}
            newest[name] = Item(
                id=make_id("revision", checksum, event.id),
                kind="revision",
                occurred_at=event.occurred_at,
                text=searchable(body),
                context=event.context,
                key=name,
                replaces=before.id if before else None,
                needs_all=[event.id],
                body=Revision(**body, digest=checksum, declared_as=event.id).as_dict(),
            )
            made.append(newest[name])
    return made


def newest_revisions(snapshot: Snapshot) -> list[Item]:
    """One for each name. A skill that was declared since the last cycle counts at once."""
    waiting = [event for event in snapshot.of_kind("skill") if not snapshot.processed("declared_skills", event)]
    newest = {item.key or "": item for item in (*records.revisions(snapshot), *declared_revisions(snapshot, waiting))}
    lapsed = {
        each.replaces for each in snapshot.replacing(item.id for item in newest.values()) if each.kind == "retirement"
    }
    return [newest[name] for name in sorted(newest) if newest[name].id not in lapsed]
