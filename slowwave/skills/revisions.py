"""A revision is one immutable behaviour of a named skill."""

from collections.abc import Iterable, Mapping
from typing import Any

from slowwave.model.item import Item, make_id
from slowwave.skills import records
from slowwave.skills.trials.lifecycle import BEHAVIOUR, digest_of
from slowwave.warehouse.snapshot import Snapshot


def searchable(body: Mapping[str, Any]) -> str:
    parts = [*body.get("applies", ()), *body["procedure"], *body.get("recovery", ())]
    return f"{body['name']} ({body['family']}): " + "\n".join(parts)


def declared_revisions(snapshot: Snapshot, events: Iterable[Item]) -> list[Item]:
    """A revision for each skill event that changes its skill's behaviour."""
    newest: dict[str, Item] = {}
    made = []
    for event in events:
        name, digest = event.key or "", digest_of(event.body)
        before = newest.get(name) or records.latest(snapshot, "revision", name)
        if before is None or before.body["digest"] != digest:
            body = {part: event.body[part] for part in BEHAVIOUR if part in event.body}
            newest[name] = Item(
                id=make_id("revision", digest, event.id),
                kind="revision",
                occurred_at=event.occurred_at,
                text=searchable(body),
                context=event.context,
                key=name,
                replaces=before.id if before else None,
                needs_all=[event.id],
                body={**body, "digest": digest, "declared_as": event.id},
            )
            made.append(newest[name])
    return made


def newest_revisions(snapshot: Snapshot) -> list[Item]:
    """One for each name. A skill that was declared since the last cycle counts at once."""
    waiting = [event for event in snapshot.of_kind("skill") if not snapshot.processed("declared_skills", event)]
    newest = {item.key or "": item for item in (*records.revisions(snapshot), *declared_revisions(snapshot, waiting))}
    return [newest[name] for name in sorted(newest)]
