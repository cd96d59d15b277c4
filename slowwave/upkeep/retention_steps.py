"""Move what the policy calls stale down the ladder. By default nothing moves."""

from collections.abc import Iterable

from slowwave.cycle import Cycle, Step, step
from slowwave.knowledge.archive import Tier, latest_marks, tombstoned
from slowwave.model.item import Item
from slowwave.model.kinds.queue import Task as TaskBody
from slowwave.model.report import counted
from slowwave.queue.tasks import finished_tasks, new_task
from slowwave.upkeep import retention
from slowwave.upkeep.retention import AGEING, UNPROCESSED, days_earlier
from slowwave.warehouse.changes import Changes
from slowwave.warehouse.snapshot import Batch, Snapshot

_REFUSED = "SELECT check_name, count(*) AS rows FROM quarantine GROUP BY ALL ORDER BY ALL"


@step()
def archive_stale(snapshot: Snapshot, cycle: Cycle) -> Changes:
    if (days := snapshot.policy.retention.archive_after_days) is None:
        return Changes()
    batch = days_earlier(snapshot, days).pending(retention.ARCHIVED, AGEING)
    return _step_down(snapshot, batch.items, "archived", batch)


@step()
def tombstone_archived(snapshot: Snapshot, cycle: Cycle) -> Changes:
    if (days := snapshot.policy.retention.tombstone_after_days) is None:
        return Changes()
    batch = days_earlier(snapshot, days).pending(retention.TOMBSTONED, ("archive",), derived=True)
    stated = retention.stated_due(snapshot, "archived", days)
    # One that was spared comes up again through its note.
    stated -= {note.target or "" for note in snapshot.targeting(stated, "spared") if note.key == "tombstoned"}
    items = snapshot.fetch([*_still_marked(snapshot, batch.items, "archived"), *sorted(stated)]).values()
    return _step_down(snapshot, [item for item in items if item.kind in AGEING], "tombstoned", batch)


@step()
def recheck_spared(snapshot: Snapshot, cycle: Cycle) -> Changes:
    """A hold may have been released, or a conflict settled."""
    policy = snapshot.policy.retention
    rungs: dict[Tier, float | None] = {"archived": policy.archive_after_days, "tombstoned": policy.tombstone_after_days}
    if not any(rungs.values()):
        return Changes()
    batch = days_earlier(snapshot, policy.recheck_days).pending(retention.RECHECKED, ("spared",), derived=True)
    changes = Changes().processed(batch)
    for tier in (tier for tier, days in rungs.items() if days):
        items = snapshot.fetch(note.target or "" for note in batch.items if note.key == tier).values()
        moved = _step_down(snapshot, [item for item in items if item.kind in AGEING], tier)
        changes.items += moved.items
        changes.figures += moved.figures
    return changes


@step()
def recommend_purge(snapshot: Snapshot, cycle: Cycle) -> Changes:
    """A cycle never holds the purge permission, so it asks someone who does."""
    if (days := snapshot.policy.retention.purge_after_days) is None:
        return Changes()
    batch = days_earlier(snapshot, days).pending(retention.RECOMMENDED, ("archive",), derived=True)
    changes = Changes().processed(batch)
    if ids := sorted(tombstoned(snapshot, _still_marked(snapshot, batch.items, "tombstoned"))):
        text = f"Purge {counted(len(ids), 'item')}, tombstoned for over {days:g} days. This cannot be undone."
        policy = f"policy-{snapshot.policy_version}"
        task = new_task(snapshot, "review_retention", policy, text, items=ids, cycle=cycle.id)
        changes.derive([task]).count(purge_recommended=len(ids))
    return changes


@step()
def flag_quarantine(snapshot: Snapshot, cycle: Cycle) -> Changes:
    """One open task for each check that has refused rows since its last task."""
    if not snapshot.manifest.tables.get("quarantine"):
        return Changes()
    refused = {row["check_name"]: row["rows"] for row in snapshot.sql(_REFUSED)}
    last = {task.target: task for task in snapshot.targeting(refused, "task") if task.derived}
    finished, changes = finished_tasks(snapshot, [task.id for task in last.values()]), Changes()
    for check, rows in refused.items():
        if check not in last or (last[check].id in finished and rows > TaskBody.of(last[check]).rows):
            text = f"The check {check} has refused {counted(rows, 'row')}. See why: slowwave sql 'from quarantine'"
            changes.derive([new_task(snapshot, "inspect_quarantine", check, text, rows=rows)])
    return changes


def _still_marked(snapshot: Snapshot, marks: Iterable[Item], tier: Tier) -> list[str]:
    wanted = {mark.id: mark.target or "" for mark in marks if mark.key == tier}
    return [id for id, mark in latest_marks(snapshot, wanted.values()).items() if mark.id in wanted]


def _step_down(snapshot: Snapshot, items: list[Item], tier: Tier, batch: Batch | None = None) -> Changes:
    # With the inbox, so that a hold placed while the cycle runs counts.
    marks, spared = retention.step_down(Snapshot(snapshot.space, snapshot.clock), items, tier) if items else ([], {})
    changes = Changes().derive(marks).count(**{tier: len(marks)})
    if batch and UNPROCESSED in spared.values():
        changes.unfinished = True  # the cursor stays, so the next cycle comes back to them
        return changes
    changes.derive(retention.spared_note(snapshot, id, tier, reason) for id, reason in spared.items())
    return (changes.processed(batch) if batch else changes).count(spared=len(spared))


STEPS: tuple[Step, ...] = (archive_stale, tombstone_archived, recheck_spared, recommend_purge)
