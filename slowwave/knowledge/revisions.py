"""The records that retract, correct or re-found an item. Nothing is edited: each is a new event."""

from dataclasses import replace

from slowwave.knowledge.authority import is_extracted, may_retract
from slowwave.knowledge.claims import claim_text
from slowwave.knowledge.constraints import rules_in_force
from slowwave.knowledge.entities import Entities
from slowwave.knowledge.slots import load_slots, slot_name
from slowwave.knowledge.validity import validities
from slowwave.model.access import Caller
from slowwave.model.errors import BadInputError, NotAllowedError
from slowwave.model.item import Item, make_id
from slowwave.model.kinds.facts import Fact
from slowwave.model.kinds.knowledge import Claim, Constraint, Extracted, Retract
from slowwave.model.report import one_line
from slowwave.text.names import name_key
from slowwave.warehouse.inbox import scrub
from slowwave.warehouse.snapshot import Snapshot

CORRECTABLE = ("message", "note", "claim", "constraint", "insight")
_OF_EXTRACTION = tuple(Extracted.__annotations__)


def retraction(snapshot: Snapshot, caller: Caller, target: Item, reason: str | None, actor: str | None = None) -> Item:
    """Raises NotAllowedError for one that would have no effect."""
    actor = actor or caller.name
    record = Item(
        id=make_id("retract", target.id, actor, caller.name, snapshot.clock),
        kind="retract",
        occurred_at=snapshot.clock,
        actor=actor,
        origin="agent",
        target=target.id,
        body=Retract(reason=reason).as_dict() if reason else {},
        principal=caller.name,
        trusted=caller.can("maintain"),
    )
    if not may_retract(record, target):
        raise NotAllowedError(
            f'"{actor}" cannot withdraw this {target.kind}. Only a maintainer can, '
            f'or its own actor ("{target.actor}") through the principal that wrote it.'
        )
    return record


def repetitions(snapshot: Snapshot, item: Item) -> list[Item]:
    """The other times that the same rule was given, or that the same actor said the same with no change between."""
    if item.kind == "constraint":
        sayings = next((said for said in rules_in_force(snapshot, None) if item.id in [r.id for r in said]), [])
        return [rule for rule in sayings if rule.id != item.id]
    if item.kind == "fact":
        same_words = snapshot.find(kind="fact", key=item.key, body={"gist": Fact.of(item).gist})
        return [fact for fact in same_words if fact.id != item.id and fact.context == item.context]
    if item.kind != "claim":
        return []
    entities = Entities(snapshot)
    [slot] = load_slots(snapshot, entities, [slot_name(entities, item)]).values()
    own = [period for period in slot.periods if period.claim.id == item.id]
    same = {
        other.claim.id: other.claim
        for period in own
        for other in slot.periods
        if (other.actor, other.value, other.supports, other.context)
        == (period.actor, period.value, period.supports, period.context)
        and other.start < period.end
        and period.start < other.end
    }
    return [claim for id, claim in same.items() if id != item.id]


def correction(snapshot: Snapshot, caller: Caller, wrong: Item, text: str) -> list[Item]:
    """The new version first. It takes the old one's place in time, so correcting the past displaces nothing later."""
    from slowwave.knowledge.extraction import extracted
    from slowwave.knowledge.statements.positions import positions

    if wrong.kind == "constraint" and wrong.trusted:
        caller.require("maintain")
    actor = caller.name if caller.can("maintain") else wrong.actor
    retraction(snapshot, caller, wrong, None, actor)  # whoever may withdraw it may correct it
    repeated = repetitions(snapshot, wrong)
    first = min([wrong, *repeated], key=lambda item: item.occurred_at) if wrong.kind == "claim" else wrong
    right = _successor(snapshot, caller, wrong, first, text)
    if wrong.kind == "claim":
        Claim.of(right).value = _value_in(snapshot, wrong, text)
        right.text = claim_text(right.body)
    elif wrong.kind == "constraint":
        Constraint.of(right).positions = positions(text)
    elif wrong.kind == "insight" and not is_extracted(wrong):
        right.needs_all, right.needs_any = wrong.needs_all, wrong.needs_any
    if right.text == wrong.text:
        raise BadInputError(f'"{wrong.id}" already says that: {one_line(wrong.text)}')
    scrub(right)
    # A nomination can wait for the cycle; what is believed cannot.
    stated = [item for item in extracted([right], snapshot.policy) if item.kind in CORRECTABLE]
    return [
        right,
        *stated,
        *(retraction(snapshot, caller, item, f"corrected by {right.id}", actor) for item in repeated),
    ]


def _successor(snapshot: Snapshot, caller: Caller, old: Item, like: Item, text: str) -> Item:
    return replace(
        like,
        id=make_id(old.kind, "replaces", old.id, text),
        text=text,
        origin="agent" if like.origin in ("teacher", "system") else like.origin,
        key=None if old.kind == "note" else like.key,  # a note's key ties it to its file, which does not hold this
        replaces=old.id,
        needs_all=[],
        needs_any=[],
        body={name: value for name, value in like.body.items() if name not in _OF_EXTRACTION},
        source=None,
        derived=False,
        principal=caller.name,
        trusted=caller.can("maintain"),
    )


def _value_in(snapshot: Snapshot, claim: Item, text: str) -> str:
    """The text may be the bare value, a sentence that states it, or the claim's own wording with another value."""
    from slowwave.knowledge.statements import statements

    for statement in statements(text, snapshot.clock):
        if statement.predicate == Claim.of(claim).predicate and not statement.denied:
            return statement.value
    lead = claim_text(claim.body | {"value": ""})
    return text[len(lead) :].strip(" .") if name_key(text).startswith(name_key(lead) + " ") else text


def refounded(snapshot: Snapshot, caller: Caller, stale: Item) -> Item:
    """A copy that rests on the newest version of each input, less those that do not hold."""
    copy = _successor(snapshot, caller, stale, stale, stale.text)
    newest = {id: _newest(snapshot, id) for id in stale.sources if id != stale.id}
    validity = validities(snapshot, snapshot.fetch(newest.values()).values())
    copy.needs_all, copy.needs_any = (
        [newest[id] for id in group if validity.get(newest.get(id, "")) == "current"]
        for group in (stale.needs_all, stale.needs_any)
    )
    return copy


def _newest(snapshot: Snapshot, id: str) -> str:
    seen = {id}
    while (newer := [item for item in snapshot.replacing([id]) if item.text]) and newer[-1].id not in seen:
        seen.add(id := newer[-1].id)
    return id
