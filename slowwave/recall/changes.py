"""What has arrived since the last cycle."""

from collections.abc import Collection
from datetime import tzinfo

from slowwave.knowledge.archive import archived
from slowwave.knowledge.beliefs import claim_statuses
from slowwave.knowledge.validity import item_states
from slowwave.model.item import Item
from slowwave.model.kinds import traits
from slowwave.model.kinds.evidence import SPEAKERS, SPOKEN
from slowwave.model.kinds.promises import Resolve, WorkingState
from slowwave.model.report import counted, one_line
from slowwave.model.times import day_in, parse_time
from slowwave.warehouse.selections import events_since
from slowwave.warehouse.snapshot import Snapshot

_LOOK_BACK = 200  # events
_MOST = 5  # lines of each sort
_THREADS = 3
_RECORDED = ("claim", "insight", "retract", "resolve")


def changes_since(snapshot: Snapshot, state: Item | None, context: Collection[str] | None) -> list[str]:
    seq, clock = 0, None
    if state:  # also what had arrived by then, but was dated later
        basis = WorkingState.of(state).basis
        seq, clock = basis["last_event"], parse_time(basis["clock"])
    said, messages = events_since(snapshot, seq, clock, context, _LOOK_BACK, kind=SPOKEN, origin=SPEAKERS)
    stored, records = events_since(snapshot, seq, clock, context, _LOOK_BACK, kind=_RECORDED)
    threads, recorded = _threads(snapshot, _latest_first(said)), _served(snapshot, _latest_first(stored))
    lines = [*_recorded_lines(snapshot, recorded[:_MOST], context), *threads]
    left = {"message": messages - len(threads), "record": records - len(recorded[:_MOST])}
    rest = [counted(count, noun) for noun, count in left.items() if count]
    return [*lines, f"Also new: {', '.join(rest)}."] if rest else lines


def _recorded_lines(snapshot: Snapshot, items: list[Item], context: Collection[str] | None) -> list[str]:
    statuses = claim_statuses(snapshot, [item for item in items if item.kind == "claim"], context or ())
    lines = []
    for item in items:
        if item.kind not in ("resolve", "retract"):
            lines.append(f"{one_line(item.text, 200)} ({statuses.get(item.id, item.kind)}) [#{item.id}]")
        elif target := snapshot.fetch([item.target or ""]).get(item.target or ""):
            if item.kind == "resolve" and _served(snapshot, [target]):
                lines.append(f"Now {Resolve.of(item).status}: {one_line(target.text, 200)} [#{target.id}]")
            elif item.kind == "retract" and item_states(snapshot, [target])[target.id] == "retracted":
                lines.append(_retracted(target, snapshot.policy.zone))
    return lines


def _retracted(item: Item, zone: tzinfo) -> str:
    """Says which item it was without its words, which are never shown again."""
    speaker = f" from {one_line(item.actor, 40)}" if item.actor and item.kind in SPOKEN else ""
    what = traits(item.kind).label or item.kind.replace("_", " ")
    return f"The {what}{speaker} of {day_in(item.occurred_at, zone)} was retracted; do not rely on it. [#{item.id}]"


def _threads(snapshot: Snapshot, latest: list[Item]) -> list[str]:
    """From each of the latest conversations, the last thing of substance that a person said; else the last said."""
    threads: dict[str, list[Item]] = {}
    for item in _served(snapshot, latest):
        threads.setdefault(item.conversation or item.id, []).append(item)
    best = [max(said, key=lambda i: (len(i.text.encode()) > 24, i.origin == "person")) for said in threads.values()]
    zone = snapshot.policy.zone
    return [f"{day_in(item.occurred_at, zone)} {one_line(item.text, 160)} [#{item.id}]" for item in best[:_THREADS]]


def _latest_first(found: list[Item]) -> list[Item]:
    return sorted(found, key=lambda item: (item.occurred_at, item.seq), reverse=True)


def _served(snapshot: Snapshot, items: list[Item]) -> list[Item]:
    states, hidden = item_states(snapshot, items), archived(snapshot, [item.id for item in items])
    return [item for item in items if states[item.id] == "active" and item.id not in hidden]
