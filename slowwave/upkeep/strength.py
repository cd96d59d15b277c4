"""Salience, strength and utility: three separate scores, computed on reading. None of them touches belief."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field
from datetime import datetime

from slowwave.distill.lessons import current_lessons
from slowwave.knowledge.archive import held
from slowwave.knowledge.validity import item_states
from slowwave.model.item import Item
from slowwave.model.kinds.awareness import StoredFrame, Surprise
from slowwave.model.kinds.knowledge import Claim
from slowwave.model.kinds.upkeep import Credit, Decision, Use
from slowwave.promises import commitments
from slowwave.skills.records import status_of
from slowwave.skills.trials.lifecycle import checksum_of
from slowwave.upkeep.decay import NEVER_FADES, strength_at, utility_of
from slowwave.upkeep.salience import reasons_for, salience_of
from slowwave.warehouse.snapshot import Snapshot

# The cursor past which decisions have no `use` items yet.
METABOLIZED = "metabolized"


@dataclass(slots=True)
class Scores:
    reasons: dict[str, float]  # for salience, each from 0 to 1
    uses: dict[str, datetime] = field(default_factory=dict)  # by decision
    credits: list[Item] = field(default_factory=list)  # the graded outcomes of those decisions
    resists: str | None = None  # why it does not fade
    strength: float = 0

    @property
    def salience(self) -> float:
        return salience_of(self.reasons)

    @property
    def utility(self) -> float:
        return utility_of([Credit.of(credit).reward or 0 for credit in self.credits])


def strengths(snapshot: Snapshot, items: Collection[Item]) -> dict[str, float]:
    return {id: found.strength for id, found in scores(snapshot, items).items()}


def scores(snapshot: Snapshot, items: Collection[Item]) -> dict[str, Scores]:
    found = {item.id: Scores(dict.fromkeys(reasons_for(item), 1.0)) for item in items}
    for id, reasons in unexpected(snapshot, found).items():
        found[id].reasons = reasons | found[id].reasons
    marks = snapshot.targeting(found, "first", "credit")
    replaced = {newer.replaces for newer in snapshot.replacing(mark.id for mark in marks)} if marks else set()
    for mark in (mark for mark in marks if mark.derived and mark.id not in replaced):
        scored = found[mark.target or ""]
        if mark.kind == "first":
            scored.reasons["first"] = 1.0
        elif Credit.of(mark).reward is not None:
            scored.credits.append(mark)
    uses, lasting, decay = uses_of(snapshot, found), resisting(snapshot, items), snapshot.policy.decay
    for item in items:
        scored = found[item.id]
        scored.uses, scored.resists = uses[item.id], lasting.get(item.id)
        half_life = NEVER_FADES if scored.resists else decay.half_life_days
        scored.strength = strength_at(
            snapshot.clock, item.occurred_at, scored.salience, scored.uses.values(), half_life, decay.reinforcement
        )
    return found


def unexpected(snapshot: Snapshot, ids: Collection[str]) -> dict[str, dict[str, float]]:
    """How new or surprising each item was, to the frame that took it in or to the cycle that replayed it."""
    marks = (mark for mark in snapshot.targeting(ids, "surprise") if mark.derived)
    noticed = [(mark.target, "surprise", Surprise.of(mark).error) for mark in marks]
    for frame in snapshot.find(kind="frame", key=list(ids), derived=False):
        felt = StoredFrame.of(frame)
        noticed += [(frame.key, "novelty", felt.novelty), (frame.key, "surprise", felt.surprise)]
    found: defaultdict[str, dict[str, float]] = defaultdict(dict)
    for id, reason, degree in noticed:
        if id and degree > 0:
            found[id][reason] = max(found[id].get(reason, 0), min(degree, 1))
    return found


def uses_of(snapshot: Snapshot, ids: Collection[str]) -> defaultdict[str, dict[str, datetime]]:
    """When each decision used each item. A decision counts at once, before a cycle has seen it."""
    found: defaultdict[str, dict[str, datetime]] = defaultdict(dict)
    for use in snapshot.targeting(ids, "use"):
        found[use.target or ""][Use.of(use).decision] = use.occurred_at
    for decision in snapshot.pending(METABOLIZED, ("decision",)).items:
        for id in Decision.of(decision).used:
            found[id][decision.id] = decision.occurred_at
    return found


def resisting(snapshot: Snapshot, items: Collection[Item]) -> dict[str, str]:
    """The items that do not fade, each with the reason."""
    by_kind = defaultdict(list)
    for item in items:
        by_kind[item.kind].append(item)
    identity = [claim for claim in by_kind["claim"] if Claim.of(claim).predicate in snapshot.policy.decay.identity]
    rules = [rule for rule in by_kind["constraint"] if rule.trusted]
    found = {item.id: "identity" for item in identity} | {rule.id: "a standing rule" for rule in rules}
    if found:
        liveness = item_states(snapshot, [*identity, *rules])
        found = {id: reason for id, reason in found.items() if liveness[id] == "active"}
    if by_kind["commitment"]:
        promises = commitments.described(snapshot, by_kind["commitment"])
        found |= {promise.id: "an open promise" for promise in promises if promise.status in commitments.OPEN}
    if by_kind["lesson"]:
        permanent = current_lessons(snapshot, "permanent", keys=[lesson.key or "" for lesson in by_kind["lesson"]])
        found |= {lesson.id: "a permanent lesson" for lesson in permanent}
    for skill in (*by_kind["skill"], *by_kind["revision"]):
        if status_of(snapshot, checksum_of(skill.body)) == "adopted":
            found[skill.id] = "an adopted skill"
    return found | dict.fromkeys(held(snapshot, (item.id for item in items)), "held")
