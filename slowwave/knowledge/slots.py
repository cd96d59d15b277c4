"""Loads the claims of a slot (one predicate of one entity) and works out their periods."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from datetime import datetime

from slowwave.knowledge.claims import Period, Verdict, judge, periods
from slowwave.knowledge.entities import Entities
from slowwave.knowledge.validity import validities
from slowwave.knowledge.withdrawal import withdrawn_outright
from slowwave.model.item import Item
from slowwave.model.kinds.knowledge import Claim
from slowwave.text.names import name_key
from slowwave.warehouse.scans import find_in_slot
from slowwave.warehouse.snapshot import Snapshot

SlotName = tuple[str, str]  # the entity's key, and the predicate


@dataclass(frozen=True)
class Slot:
    one_value: bool
    precedence: list[str]
    claims: list[Item]  # withdrawn ones too
    withdrawn: dict[str, Item]  # what ended each of those
    periods: list[Period]

    def judge(self, valid_at: datetime, context: Collection[str] = ()) -> Verdict:
        return judge(self.periods, self.one_value, valid_at, context, self.precedence)


def slot_name(entities: Entities, claim: Item) -> SlotName:
    return entities(claim.key or ""), Claim.of(claim).predicate


def slot_claims(
    snapshot: Snapshot, entities: Entities, names: Iterable[SlotName], values: Collection[str] | None = None
) -> dict[SlotName, list[Item]]:
    """With `values` (as keys), a many-value slot gives only the claims about them, and those that end all others."""
    found: dict[SlotName, list[Item]] = {name: [] for name in names}
    keys: defaultdict[str, list[str]] = defaultdict(list)
    for entity, predicate in found:
        keys[predicate] += entities.keys(entity)
    for predicate, subjects in keys.items():
        if values is None or predicate in snapshot.policy.beliefs.one_value:
            claims = find_in_slot(snapshot, subjects, predicate)
        else:
            near = find_in_slot(snapshot, subjects, predicate, values)
            claims = [claim for claim in near if Claim.of(claim).sole or name_key(Claim.of(claim).value) in values]
        for claim in claims:
            found[slot_name(entities, claim)].append(claim)
    return found


def load_slots(
    snapshot: Snapshot, entities: Entities, names: Iterable[SlotName], values: Collection[str] | None = None
) -> dict[SlotName, Slot]:
    return weigh_slots(snapshot, entities, slot_claims(snapshot, entities, names, values))


def weigh_slots(snapshot: Snapshot, entities: Entities, claims: dict[SlotName, list[Item]]) -> dict[SlotName, Slot]:
    everything = [claim for its_claims in claims.values() for claim in its_claims]
    entities.load(name_key(claim.actor or "") for claim in everything)
    gone = withdrawn_outright(snapshot, everything)
    resting = [claim for claim in everything if claim.id not in gone and (claim.needs_all or claim.needs_any)]
    unsound = {id for id, validity in validities(snapshot, resting).items() if validity != "current"}
    policy, slots = snapshot.policy.beliefs, {}
    for name, its_claims in claims.items():
        one_value = name[1] in policy.one_value
        slots[name] = Slot(
            one_value,
            [entities(actor) for actor in policy.precedence_for.get(name[1], policy.precedence)],
            its_claims,
            {claim.id: gone[claim.id] for claim in its_claims if claim.id in gone},
            periods((claim for claim in its_claims if claim.id not in gone), one_value, unsound, entities),
        )
    return slots
