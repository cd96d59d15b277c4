"""What is promised, what is due, and what was watched for."""

from slowwave.cycle import Cycle, Step, step
from slowwave.model.kinds.evidence import SPOKEN
from slowwave.model.kinds.promises import WatchResult
from slowwave.promises import outbox
from slowwave.promises.commitments import open_commitments
from slowwave.promises.extraction import found_completions, found_promises
from slowwave.promises.watches import armed_watches, marks_after_settling, settle
from slowwave.promises.working_state import rebuilt_state
from slowwave.warehouse.backlog import PROMISES
from slowwave.warehouse.changes import Changes
from slowwave.warehouse.snapshot import Snapshot


@step(rederives=True)
def find_promises(snapshot: Snapshot, cycle: Cycle) -> Changes:
    batch = snapshot.pending(PROMISES, SPOKEN)
    if not batch.items:
        return Changes().processed(batch)
    made = found_promises(snapshot, batch.items)
    kept = found_completions(snapshot, batch.items, made)
    return Changes().derive([*made, *kept]).processed(batch).count(promises_found=len(made), promises_kept=len(kept))


@step()
def settle_watches(snapshot: Snapshot, cycle: Cycle) -> Changes:
    # With the inbox: an answer that came in while the cycle ran must still prevent a silence.
    settlement = settle(Snapshot(snapshot.space, cycle.start))
    changes = Changes(unfinished=bool(settlement.waiting)).derive(settlement.results)
    if _posts(cycle):
        changes.derive(outbox.firing_notice(result) for result in settlement.results if result.key == "fired")
    if settlement.armed:
        marks = marks_after_settling(snapshot)
        changes.cursors = {name: mark for name, mark in marks.items() if mark != snapshot.manifest.cursors.get(name)}
    if settlement.waiting:
        changes.warnings.append("A watch on claims or promises is past its deadline, and waits for consolidation.")
    changes.figures.update(WatchResult.of(result).status for result in settlement.results)
    return changes


@step(rederives=True)
def refresh_working_state(snapshot: Snapshot, cycle: Cycle) -> Changes:
    promises = open_commitments(snapshot)
    state = rebuilt_state(snapshot, promises, armed_watches(snapshot))
    changes = Changes().derive([state] if state else [])
    overdue = [promise for promise in promises if promise.overdue]
    if _posts(cycle):
        changes.derive(outbox.overdue_notices(snapshot, overdue))
    return changes.count(open=len(promises), overdue=len(overdue))


@step("network", in_backfill=False)
def deliver(snapshot: Snapshot, cycle: Cycle) -> Changes:
    """Posts what the outbox holds. A crash before the commit posts it again, under the same idempotency key."""
    if not _posts(cycle) or not snapshot.policy.enabled.webhooks:
        return Changes()
    from slowwave.promises.webhook import post_due

    return post_due(snapshot, cycle.settings.webhook)


def _posts(cycle: Cycle) -> bool:
    return cycle.settings.webhook.url is not None and not cycle.backfill


STEPS: tuple[Step, ...] = (find_promises, settle_watches, refresh_working_state, deliver)
