"""Whether what an item rests on still holds. Computed on reading; the view `validity` gives the same answers."""

from collections import defaultdict, deque
from collections.abc import Collection
from typing import Literal

from slowwave.knowledge.withdrawal import ItemState, item_states, withdrawals, withdrawn_outright
from slowwave.model.item import Item
from slowwave.model.kinds.distill import Coverage
from slowwave.model.kinds.evidence import SPEAKERS, SPOKEN
from slowwave.model.kinds.knowledge import Covering
from slowwave.model.kinds.playbook import FileCheck
from slowwave.model.times import parse_time
from slowwave.warehouse.filters import Range
from slowwave.warehouse.inbox import ERASED
from slowwave.warehouse.scans import distinct
from slowwave.warehouse.snapshot import Snapshot

__all__ = ["SUMMARISED", "ItemState", "Validity", "has_late_evidence", "item_states", "validities"]

Validity = Literal["current", "needs_review", "unverifiable"]
_WORST_LAST: tuple[Validity, ...] = ("current", "needs_review", "unverifiable")
_CURRENT, _NEEDS_REVIEW, _UNVERIFIABLE = range(3)

# What a summary of a period is made from, as a condition that SQLite and DuckDB both read.
SUMMARISED = "kind IN ('message', 'note') AND origin IN ('person', 'agent')"
_PLAIN = ("message", "note", "claim", "tool_call")
_FEW_EVENTS = 1000


def validities(snapshot: Snapshot, items: Collection[Item]) -> dict[str, Validity]:
    """The worst of an item's all-of inputs and the best of its any-of inputs, through any depth."""
    levels: dict[str, int] = {}
    resting: dict[str, Item] = {}  # items whose level depends on their inputs
    seen = {item.id for item in items}
    layer, plain = list(items), set[str]()
    while layer or plain:
        rules = [item for item in layer if item.kind == "constraint"]
        gone = withdrawn_outright(snapshot, layer, also=plain) | withdrawals(snapshot, rules)
        levels |= {id: _NEEDS_REVIEW if id in gone else _CURRENT for id in plain}
        inputs, bereft = set[str](), _naming_missing_files(snapshot, layer)
        for item in layer:
            if item.kind == ERASED:
                levels[item.id] = _UNVERIFIABLE
            elif item.id in gone or item.id in bereft or has_late_evidence(snapshot, item):
                levels[item.id] = _NEEDS_REVIEW
            else:
                resting[item.id] = item
                inputs.update(item.needs_all, item.needs_any)
        layer, plain = _fetch_inputs(snapshot, inputs - seen)
        seen |= inputs
    _settle(levels, resting)
    return {item.id: _WORST_LAST[levels[item.id]] for item in items}


def _naming_missing_files(snapshot: Snapshot, items: Collection[Item]) -> set[str | None]:
    entries = [item.id for item in items if item.kind in ("command", "fix", "finding")]
    latest = {check.target: check for check in snapshot.targeting(entries, "file_check")} if entries else {}
    return {id for id, check in latest.items() if FileCheck.of(check).missing}


def _fetch_inputs(snapshot: Snapshot, ids: set[str]) -> tuple[list[Item], set[str]]:
    """The inputs that need a closer look, and the ids of plain evidence, which is not read."""
    if not ids:
        return [], set()
    plain = distinct(snapshot, "id", id=ids, needs_all=None, needs_any=None, kind=_PLAIN, derived=False)
    others = ids - plain
    return list(snapshot.fetch(others).values()) if others else [], plain


def _settle(levels: dict[str, int], resting: dict[str, Item]) -> None:
    """Everything starts unverifiable and improves as its inputs do, so a loop never vouches for itself."""
    dependents: defaultdict[str, list[str]] = defaultdict(list)
    for item in resting.values():
        levels[item.id] = _UNVERIFIABLE
        for needed in (*item.needs_all, *item.needs_any):
            if needed in resting:
                dependents[needed].append(item.id)
    queue, queued = deque(reversed(resting)), set(resting)
    while queue:
        item = resting[queue.popleft()]
        queued.remove(item.id)
        best = min((levels.get(id, _UNVERIFIABLE) for id in item.needs_any), default=_CURRENT)
        level = max([best, *(levels.get(id, _UNVERIFIABLE) for id in item.needs_all)])
        if level < levels[item.id]:
            levels[item.id] = level
            queue.extend(id for id in dict.fromkeys(dependents[item.id]) if id not in queued)
            queued.update(dependents[item.id])


def has_late_evidence(snapshot: Snapshot, item: Item) -> bool:
    """A summary says which span it `covers`, and the last event that it saw."""
    if not item.derived or not (covers := Covering.of(item).covers):
        return False
    coverage = Coverage.over(covers)
    if coverage.last_event >= snapshot.last_seq:
        return False
    arrived = Range(after=coverage.last_event)
    span = Range(since=parse_time(coverage.from_), before=parse_time(coverage.until))
    # Search whichever is shorter: what has arrived since, or the span.
    if snapshot.last_seq - coverage.last_event <= _FEW_EVENTS:
        return snapshot.exists(seq=arrived, occurred_at=span, kind=SPOKEN, origin=SPEAKERS, derived=False)
    return snapshot.exists(occurred_at=span, seq=arrived, kind=SPOKEN, origin=SPEAKERS, derived=False)
