"""The records that a person's decision on a review entry adds."""

from collections.abc import Callable
from dataclasses import dataclass

from slowwave.knowledge.entities import Entities
from slowwave.knowledge.merges import merger
from slowwave.knowledge.revisions import refounded, retraction
from slowwave.model.access import Caller
from slowwave.model.errors import BadInputError
from slowwave.model.item import Item, make_id
from slowwave.model.kinds.knowledge import Claim, Constraint, Review
from slowwave.model.kinds.queue import Task as TaskBody
from slowwave.model.times import EPOCH
from slowwave.review.entries import Waiting
from slowwave.text.names import name_key
from slowwave.warehouse.snapshot import Snapshot


@dataclass(frozen=True)
class Ruling:
    caller: Caller
    decision: str  # accept or reject
    note: str | None = None
    keep: str | None = None  # in a conflict: a value, "not VALUE", an actor or a claim's id
    wording: str | None = None  # a rule's or a lesson's new words


def records_of(snapshot: Snapshot, waiting: Waiting, ruling: Ruling) -> list[Item]:
    """The decision, which ignores the clock, and whatever it does at once."""
    item = waiting.item
    body = Review(decision=ruling.decision, note=ruling.note).as_dict()
    if ruling.wording and waiting.group == "lesson":
        body["wording"] = ruling.wording
    decision = Item(
        id=make_id("review", item.id),
        kind="review",
        occurred_at=EPOCH,
        actor=ruling.caller.name,
        target=item.id,
        body=body,
    )
    effect = _EFFECTS.get((waiting.group, ruling.decision))
    unfiled = [item] if not snapshot.fetch([item.id], any_time=True) else []  # a conflict that no cycle has seen
    effects = effect(snapshot, item, ruling) if effect else []
    # A settled conflict is gone by itself. Left undecided, it shows again if the losing side says it anew.
    return effects if waiting.group == "conflict" and effects else [*unfiled, decision, *effects]


def _settle(snapshot: Snapshot, task: Item, ruling: Ruling) -> list[Item]:
    claims = list(snapshot.fetch(task.sources).values())

    def side(claim: Item) -> str:
        return ("not " if Claim.of(claim).stance == "reject" else "") + name_key(Claim.of(claim).value)

    wanted = name_key(ruling.keep or "")
    kept = [c for c in claims if side(c) == wanted] or [
        c for c in claims if wanted in (name_key(c.id), name_key(c.actor or ""))
    ]
    if not kept:
        sides = ", ".join(f'"{each}"' for each in dict.fromkeys(map(side, claims)))
        raise BadInputError(f"To settle {task.id}, name the side that is right with --keep: {sides}.")
    one_value = Claim.of(claims[0]).predicate in snapshot.policy.beliefs.one_value

    def contradicts(claim: Item, winner: Item) -> bool:
        stances = Claim.of(claim).stance, Claim.of(winner).stance
        if name_key(Claim.of(claim).value) == name_key(Claim.of(winner).value):
            return len(set(stances)) > 1
        return one_value and stances == ("support", "support")

    reason = ruling.note or f"settled in review for {kept[0].id}"
    return [retraction(snapshot, ruling.caller, c, reason) for c in claims if any(contradicts(c, k) for k in kept)]


def _retract(snapshot: Snapshot, task: Item, ruling: Ruling) -> list[Item]:
    return [retraction(snapshot, ruling.caller, snapshot.get(task.target or ""), ruling.note or "rejected in review")]


def _refound(snapshot: Snapshot, task: Item, ruling: Ruling) -> list[Item]:
    return [refounded(snapshot, ruling.caller, snapshot.get(task.target or ""))]


def _merge(snapshot: Snapshot, task: Item, ruling: Ruling) -> list[Item]:
    ruling.caller.require("merge")
    entities, names = Entities(snapshot), (TaskBody.of(task).source, TaskBody.of(task).into)
    return [] if entities(names[0]) == entities(names[1]) else [merger(snapshot, *names)]


def _enact(snapshot: Snapshot, task: Item, ruling: Ruling) -> list[Item]:
    from slowwave.knowledge.statements.positions import positions

    wording = ruling.wording or TaskBody.of(task).rule
    rule = Item(
        id=make_id("constraint", task.id),
        kind="constraint",
        occurred_at=task.occurred_at,  # when it was asked for, so that accepting many keeps their order
        text=wording,
        actor=ruling.caller.name,
        origin="agent",
        context=task.context,
        needs_all=task.needs_all,
        body=Constraint(positions=positions(wording)).as_dict(),
    )
    return [rule]


def _outdate(snapshot: Snapshot, task: Item, ruling: Ruling) -> list[Item]:
    from slowwave.knowledge.facts.links import link

    earlier, later = map(snapshot.get, task.needs_all)
    return [link(earlier, "outdated", later)]


_EFFECTS: dict[tuple[str, str], Callable[[Snapshot, Item, Ruling], list[Item]]] = {
    ("conflict", "accept"): _settle,
    ("stale", "accept"): _refound,
    ("stale", "reject"): _retract,
    ("unmerged", "reject"): _retract,
    ("merge", "accept"): _merge,
    ("rule", "accept"): _enact,
    ("change", "accept"): _outdate,
}
