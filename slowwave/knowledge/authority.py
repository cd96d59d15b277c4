"""Whose word counts for what. The owner takes in many people's events, so the writer alone settles nothing."""

from collections.abc import Collection

from slowwave.model.item import OWNER, SYSTEM, Item
from slowwave.model.kinds.knowledge import Extracted
from slowwave.text.names import name_key


def is_extracted(item: Item) -> bool:
    """Whether it only restates the quoted words of one piece of evidence."""
    return Extracted.of(item).quote is not None and len(item.needs_all) == 1


def writer(item: Item) -> str:
    """The principal that stored it, or that stored the evidence from which it was extracted."""
    return Extracted.of(item).writer or item.principal


def may_retract(retraction: Item, target: Item) -> bool:
    """A maintainer may, and so may the target's own actor, through the same writer or a trusted one."""
    if target.origin == SYSTEM and not target.derived:
        return False  # a merge, a hold or a decision is undone by its own command, under its own permission
    if retraction.trusted and (retraction.principal != OWNER or retraction.actor == OWNER):
        return True
    own = target.actor is not None and name_key(retraction.actor or "") == name_key(target.actor)
    return own and (retraction.trusted or retraction.principal == writer(target))


def speaks_with_authority(evidence: Item, owners: Collection[str]) -> bool:
    """Whether these are the owner's own words, or those of a principal with maintain."""
    if not evidence.trusted or evidence.origin not in ("person", "agent"):
        return False
    if evidence.principal != OWNER and evidence.actor == evidence.principal:
        return True
    return evidence.origin == "person" and name_key(evidence.actor or "") in {OWNER, *map(name_key, owners)}
