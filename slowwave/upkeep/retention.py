"""What the storage policy would move down the ladder, and what it must spare."""

from collections.abc import Collection, Sequence
from copy import copy
from datetime import timedelta

from slowwave.knowledge.archive import Tier, held, latest_marks, marked_at, policy_mark, tier_of
from slowwave.knowledge.beliefs import claim_statuses
from slowwave.model.item import Item, make_id
from slowwave.model.kinds import kinds, traits
from slowwave.model.kinds.upkeep import Signals, Spared
from slowwave.promises import commitments
from slowwave.upkeep.decay import faded
from slowwave.upkeep.salience import ORDINARY, salience_of
from slowwave.upkeep.strength import unexpected, uses_of
from slowwave.warehouse.backlog import CONSOLIDATED, PROMISES
from slowwave.warehouse.scans import distinct, tally_past_cursor
from slowwave.warehouse.snapshot import Snapshot

AGEING = tuple(name for name, kind in kinds().items() if kind.ages)
# The cursors of the three rungs, and of second looks.
ARCHIVED, TOMBSTONED, RECOMMENDED, RECHECKED = "archive", "tombstone", "purge", "retention_recheck"
UNPROCESSED = "unprocessed"
_NEXT: dict[Tier, Tier] = {"active": "archived", "archived": "tombstoned"}


def days_earlier(snapshot: Snapshot, days: float) -> Snapshot:
    """The same commit under an earlier clock: its pending items are those that have come of age."""
    earlier = copy(snapshot)
    earlier.__dict__.pop("engine", None)
    earlier.clock = snapshot.clock - timedelta(days=days)
    return earlier


def reasons_to_spare(snapshot: Snapshot, items: Collection[Item], tier: Tier) -> dict[str, str]:
    """The items that policy may not move to the tier, each with the reason."""
    ids = {item.id for item in items}
    reasons = {item.id: "counter-evidence" for item in items if _disagrees(item)}
    resting = snapshot.dependents(ids)
    statuses = claim_statuses(snapshot, [item for item in resting if item.kind == "claim"])
    promises = commitments.described(snapshot, [item for item in resting if item.kind == "commitment"])
    promised = {promise.id for promise in promises if promise.status in commitments.OPEN}
    for item in resting:
        if _disagrees(item) or statuses.get(item.id) in ("contested", "rejected"):
            reasons |= dict.fromkeys(ids.intersection(item.sources), "counter-evidence")
        elif item.id in promised or (tier == "tombstoned" and not traits(item.kind).dispensable):
            reasons = dict.fromkeys(ids.intersection(item.sources), "cited") | reasons
    if days := snapshot.policy.retention.archive_after_days:
        since, uses = snapshot.clock - timedelta(days=days), uses_of(snapshot, ids)
        reasons |= {id: "in use" for id in ids if any(time > since for time in uses[id].values())}
        reasons = dict.fromkeys(_still_striking(snapshot, items, days), "new or surprising") | reasons
    for item in items:
        read = snapshot.processed(CONSOLIDATED, item) and (
            item.kind == "tool_call" or snapshot.processed(PROMISES, item)
        )
        if not item.derived and not read:
            reasons[item.id] = UNPROCESSED
    return reasons | dict.fromkeys(held(snapshot, ids), "held")


def _still_striking(snapshot: Snapshot, items: Collection[Item], days: float) -> list[str]:
    """What was new or surprising starts stronger. It stays until it is as faint as an ordinary item of `days`."""
    half_life, reasons = snapshot.policy.decay.half_life_days, unexpected(snapshot, [item.id for item in items])
    faint = faded(ORDINARY, timedelta(days=days), half_life)
    return [
        item.id
        for item in items
        if item.id in reasons
        and faded(salience_of(reasons[item.id]), snapshot.clock - item.occurred_at, half_life) > faint
    ]


def _disagrees(item: Item) -> bool:
    """A denial, a correction, a retraction or a failure."""
    body = Signals.of(item)
    corrects = item.kind == "retract" or (item.kind == "message" and item.replaces is not None)
    return corrects or body.stance == "reject" or body.failed is True or body.outcome == "failure"


def step_down(snapshot: Snapshot, items: Sequence[Item], tier: Tier) -> tuple[list[Item], dict[str, str]]:
    """Marks for the items that may move down to the tier, and why each of the others stays."""
    marks = latest_marks(snapshot, (item.id for item in items))
    movable = [item for item in items if _NEXT.get(tier_of(marks.get(item.id))) == tier]
    # A person who restored an item has overruled the policy on it.
    movable = [item for item in movable if tier != "archived" or item.id not in marks]
    spared = reasons_to_spare(snapshot, movable, tier)
    moved = [
        policy_mark(item.id, tier, marks.get(item.id), snapshot.clock) for item in movable if item.id not in spared
    ]
    return moved, spared


def spared_note(snapshot: Snapshot, id: str, tier: Tier, reason: str) -> Item:
    """Records why an item stayed, and has it looked at again."""
    note = make_id("spared", id, tier, snapshot.clock)
    return Item(
        id=note, kind="spared", occurred_at=snapshot.clock, key=tier, target=id, body=Spared(reason=reason).as_dict()
    )


def stated_due(snapshot: Snapshot, tier: Tier, days: float) -> set[str]:
    """What a person put in the tier at least that long ago, and has been left there."""
    marks = latest_marks(snapshot, distinct(snapshot, "target", kind="archive", derived=False))
    before = snapshot.clock - timedelta(days=days)
    return {
        id for id, mark in marks.items() if not mark.derived and tier_of(mark) == tier and marked_at(mark) <= before
    }


def retention_backlog(snapshot: Snapshot) -> int:
    """How many items have come of age for a rung, and have yet to be looked at."""
    policy, total = snapshot.policy.retention, 0
    if (days := policy.archive_after_days) is not None:
        total += tally_past_cursor(days_earlier(snapshot, days), ARCHIVED, derived=False, kind=AGEING)
    for cursor, days, tier in (
        (TOMBSTONED, policy.tombstone_after_days, "archived"),
        (RECOMMENDED, policy.purge_after_days, "tombstoned"),
    ):
        if days is not None:
            total += tally_past_cursor(days_earlier(snapshot, days), cursor, derived=True, kind="archive", key=tier)
    return total
