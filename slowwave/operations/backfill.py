"""Runs the cycles that would have run over a span of history."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

from slowwave.model.access import CYCLE, Caller
from slowwave.model.errors import BadInputError
from slowwave.model.item import SYSTEM, Item, make_id
from slowwave.model.times import EPOCH, minute_in, now
from slowwave.session import Progress
from slowwave.tasks.history import CycleRecord
from slowwave.tasks.policies import changed_policy, policy_item
from slowwave.warehouse import inbox, ledger_file
from slowwave.warehouse.clock import clock_fault
from slowwave.warehouse.filters import Not, Range
from slowwave.warehouse.locks import cycle_lock
from slowwave.warehouse.snapshot import Snapshot
from slowwave.warehouse.space import Space

_MOST_CYCLES = 100_000
# What people decided about the evidence travels with it. Grants, policy and the work of cycles do not.
_DECISIONS = ("merge", "unmerge", "hold", "release", "archive", "unarchive", inbox.ERASED)


@dataclass(frozen=True)
class Backfilled:
    cycles: int
    ran: int
    error: str | None = None


def clocks(start: datetime, end: datetime, every: timedelta) -> list[datetime]:
    """One at the start, then one every step, up to and including the end."""
    if end < start:
        raise BadInputError("--to is earlier than --from.")
    if (steps := (end - start) // every) >= _MOST_CYCLES:
        raise BadInputError(f"That would be {steps + 1:,} cycles. Use a longer --every; the most is {_MOST_CYCLES:,}.")
    if start + steps * every > now():
        raise BadInputError("--to is in the future; a backfill replays the past.")
    return [start + step * every for step in range(steps + 1)]


def still_to_run(space: Space, wanted: list[datetime]) -> list[datetime]:
    """Those that have not completed. Refuses one that would have to go between cycles that exist."""
    with Snapshot(space) as snapshot:
        existing = snapshot.sql("SELECT started_at, status FROM cycles")
        zone = snapshot.policy.zone
    done = {cycle["started_at"] for cycle in existing if cycle["status"] == "completed"}
    missing = [clock for clock in wanted if clock not in done]
    if missing and existing and missing[0] < (last := max(cycle["started_at"] for cycle in existing)):
        raise BadInputError(
            f'Space "{space.name}" has already slept up to {minute_in(last, zone)}, and a backfill never rewrites '
            "cycles. Replay the evidence into a new space with --into NAME."
        )
    return missing


def run_backfill(
    space: Space, wanted: list[datetime], run_cycle: Callable[[datetime], CycleRecord], progress: Progress
) -> Backfilled:
    # Held throughout: a scheduled cycle in between would move the clock past the rest.
    with cycle_lock(space, lambda: progress("Waiting for another cycle on this space")):
        missing, zone = still_to_run(space, wanted), Snapshot(space).policy.zone
        for ran, clock in enumerate(missing):
            progress(f"Cycle {len(wanted) - len(missing) + ran + 1:,} of {len(wanted):,}: {minute_in(clock, zone)}")
            if (cycle := run_cycle(clock)).status == "failed":
                return Backfilled(len(wanted), ran, cycle.error)
    return Backfilled(len(wanted), len(missing))


def begin_replay(source: Space, target: Space, changes: Mapping[str, Any], caller: Caller, progress: Progress) -> None:
    """The replay is paused before it has evidence, or a trigger would put a cycle with today's clock into it."""
    target.refresh()
    check_target(source, target)
    before = Snapshot(target)
    inherited = changed_policy(Snapshot(source).policy, {"enabled.cycles": False})
    wanted = changed_policy(before.policy if before.policy_version else inherited, changes)
    if wanted != before.policy:
        inbox.append(target, [policy_item(wanted, before.policy_version + 1)], caller)
    replay_evidence(source, target, caller, progress)


def check_target(source: Space, target: Space) -> None:
    if source == target:
        raise BadInputError("--into must name another space.")
    with Snapshot(target) as snapshot:
        is_replay = snapshot.of_kind("replay_of", key=source.name)
        if not is_replay and snapshot.exists(origin=Not(SYSTEM), derived=False, any_time=True):
            raise BadInputError(f'Space "{target.name}" already holds other memory. Give --into a new name.')


def replay_evidence(source: Space, target: Space, caller: Caller, progress: Progress) -> None:
    """Copies the events in their order of arrival. Run again, it adds only what is new."""
    mark = Item(id=make_id("replay", source.name), kind="replay_of", occurred_at=EPOCH, key=source.name)
    inbox.append(target, [mark], caller)
    note_copy(source, "space", target.name, caller)
    snapshot, after = Snapshot(source), 0
    while events := snapshot.find(seq=Range(after=after), derived=False, any_time=True, limit=5000):
        after = events[-1].seq
        inbox.replay(target, list(filter(_travels, events)))
        progress(f"Copying event {after:,} of {snapshot.last_seq:,}")
    if clock_fault(snapshot):  # the new space is to take this one's place
        ledger_file.hand_over(source, target)


def _travels(event: Item) -> bool:
    decided = event.kind in _DECISIONS or event.replaces is not None
    return event.origin != SYSTEM or (decided and event.principal != CYCLE.name)


def note_copy(space: Space, what: str, where: str, caller: Caller) -> None:
    """Leaves word of a copy, so that `forget` can list it."""
    body = {"what": what, "where": where}
    inbox.append(space, [Item(id=make_id("copy", body), kind="copy", occurred_at=EPOCH, body=body)], caller)
