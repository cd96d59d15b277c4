"""A revision is one immutable behaviour of a named skill."""

from slowwave.model.item import Item, fingerprint

_BEHAVIOUR = ("name", "family", "procedure", "preconditions", "success", "recovery")


def revision_of(skill: Item) -> Item:
    behaviour = {name: skill.body[name] for name in _BEHAVIOUR}
    return Item(
        id=f"revision-{fingerprint(behaviour)[:14]}",
        kind="revision",
        occurred_at=skill.occurred_at,
        text=f"{skill.key}: {'; '.join(skill.body['procedure'])}",
        key=skill.key,
        needs_all=[skill.id],
        body={**behaviour, "status": "proposed"},
    )
