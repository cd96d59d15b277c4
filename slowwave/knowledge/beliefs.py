"""Beliefs as a snapshot holds them."""

from collections import defaultdict
from collections.abc import Collection
from datetime import datetime
from typing import Literal

from slowwave.knowledge.claims import State, Verdict
from slowwave.knowledge.conflicts import Conflict, conflicts
from slowwave.knowledge.entities import Entities
from slowwave.knowledge.slots import Slot, SlotName, load_slots, slot_name
from slowwave.knowledge.withdrawal import status_after
from slowwave.model.item import Item
from slowwave.model.kinds.knowledge import Claim
from slowwave.text.names import name_key
from slowwave.warehouse.snapshot import Snapshot

__all__ = ["ClaimStatus", "Conflict", "belief_of", "claim_statuses", "conflicts"]

ClaimStatus = Literal["accepted", "superseded", "contested", "uncertain", "retracted", "rejected"]
_STATUS: dict[State, ClaimStatus] = {
    "accepted": "accepted",
    "contested": "contested",
    "uncertain": "uncertain",
    "outranked": "superseded",
    "overruled": "rejected",
}


def belief_of(
    snapshot: Snapshot, subject: str, predicate: str, valid_at: datetime | None = None, context: Collection[str] = ()
) -> Verdict:
    entities = Entities(snapshot)
    [slot] = load_slots(snapshot, entities, [(entities(subject), predicate)]).values()
    return slot.judge(valid_at or snapshot.clock, context)


def claim_statuses(
    snapshot: Snapshot, claims: Collection[Item], context: Collection[str] = ()
) -> dict[str, ClaimStatus]:
    """How each claim fares at the clock, in its own context together with the one given.

    One that has ended is superseded, one that has yet to begin is uncertain, and one that lost to the policy's
    precedence is rejected. A denial that holds is accepted.
    """
    if not claims:
        return {}
    entities = Entities(snapshot)
    entities.load(claim.key or "" for claim in claims)
    asked: defaultdict[tuple[SlotName, frozenset[str]], list[Item]] = defaultdict(list)
    for claim in claims:
        asked[slot_name(entities, claim), frozenset((*claim.context, *context))].append(claim)
    values = {name_key(Claim.of(claim).value) for claim in claims}
    slots = load_slots(snapshot, entities, (name for name, _ in asked), values)
    found: dict[str, ClaimStatus] = {}
    for (name, request), its_claims in asked.items():
        statuses = slot_statuses(slots[name], snapshot.clock, request)
        found |= {claim.id: statuses.get(claim.id, "superseded") for claim in its_claims}
    return found


def slot_statuses(slot: Slot, at: datetime, context: Collection[str]) -> dict[str, ClaimStatus]:
    """Leaves out the claims that have ended."""
    statuses: dict[str, ClaimStatus] = {period.claim.id: "uncertain" for period in slot.periods if period.start > at}
    statuses |= {period.claim.id: _STATUS[state] for period, state in slot.judge(at, context).states.items()}
    for id, cause in slot.withdrawn.items():
        statuses[id] = "retracted" if status_after(cause) == "retracted" else "superseded"
    return statuses
