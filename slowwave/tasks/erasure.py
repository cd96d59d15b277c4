"""Carries out erasures: the order first, then every copy, then the check. An interrupted one is simply run again."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from slowwave.cycle import Cycle, step
from slowwave.forgetting.erasures import RECEIPT, Order, receipt, refuse_if_held_since, unfinished_erasures
from slowwave.forgetting.plan import Plan, order_for, plan_erasure, plan_stragglers
from slowwave.forgetting.selection import everything
from slowwave.knowledge.archive import tombstoned
from slowwave.model.access import CYCLE, Caller
from slowwave.model.errors import SlowwaveError
from slowwave.model.item import Item
from slowwave.model.kinds.knowledge import Review
from slowwave.model.kinds.queue import Task
from slowwave.model.kinds.upkeep import ErasureReceipt
from slowwave.model.report import counted
from slowwave.session import Progress, read_settings, silent
from slowwave.upkeep.retention import reasons_to_spare
from slowwave.warehouse import inbox
from slowwave.warehouse.changes import Changes
from slowwave.warehouse.files import sha256
from slowwave.warehouse.locks import cycle_lock
from slowwave.warehouse.principals import caller_named
from slowwave.warehouse.snapshot import Snapshot
from slowwave.warehouse.space import Space

_OWN_WORDS = ("views.sql", "manifest.json", "manifest.json.spare")  # written from code and numbers alone


def erase(snapshot: Snapshot, plan: Plan, caller: Caller, progress: Progress = silent) -> list[str]:
    """Returns what remains, which is nothing when the erasure is complete. The cycle lock must be held."""
    order = order_for(snapshot, plan)
    record = order.record()
    inbox.append(snapshot.space, [record], caller, lambda db: refuse_if_held_since(db, order.ids, snapshot.last_seq))
    return _carry_out(snapshot.space, record, plan.probes, caller, progress)


def resume(space: Space, caller: Caller, progress: Progress = silent) -> list[str]:
    """Finishes the erasures that were interrupted or left something, and returns what still remains."""
    with cycle_lock(space):
        orders = unfinished_erasures(Snapshot(space))
        return [left for order in orders for left in _carry_out(space, order, [], caller, progress)]


def _carry_out(space: Space, record: Item, probes: Sequence[str], caller: Caller, progress: Progress) -> list[str]:
    from slowwave.recall.index import rebuild_index
    from slowwave.tasks.rebuild import rebuild
    from slowwave.warehouse import erasure
    from slowwave.warehouse.reply_cache import cache_path

    order, remaining = Order.model_validate(record.body), []
    items = order.replacements(everything(space), record)
    progress("Erasing from the tables and the inbox")
    erasure.overwrite(space, items, order.ids, order.refusals)
    # All of it: a reply can hold words that none of the items which it was asked about had.
    for path in space.folder.glob(f"{cache_path(space).name}*"):
        path.unlink(missing_ok=True)
    with everything(space) as snapshot:
        stragglers = plan_stragglers(snapshot, order)
        if stragglers.held:
            remaining.append(f"{stragglers.held[0]} was made from an erased item, and is held")
        elif stragglers.items or stragglers.refusals:
            remaining += erase(snapshot, stragglers, caller, progress)
    progress("Rebuilding from what remains")
    try:
        rebuild(space, order)
    except Exception as error:  # the index and the exports must lose the words even so; a message might quote them
        remaining.append(f"what rested on the erased items could not be rebuilt ({type(error).__name__})")
    with Snapshot(space, with_inbox=False) as snapshot:
        rebuild_index(snapshot)
    remaining += rewrite_exports(space)
    progress("Checking")
    files = dict(_files_with_traces(space, record, probes))
    remaining += [*erasure.left_behind(space, items), *(f"{path} still holds erased words" for path in files)]
    earlier = Snapshot(space).targeting([record.id], RECEIPT)
    if not earlier or ErasureReceipt.of(earlier[-1]).remaining != remaining:
        inbox.append(space, [receipt(record, remaining, files)], caller)
    return remaining


def exported_files(space: Space) -> list[Path]:
    from slowwave.export.ledger import OWN_FOLDER, read_ledger

    folders = read_ledger(space).folders
    return [(space.folder.resolve() if at == OWN_FOLDER else Path(at)) / name for at in folders for name in folders[at]]


def rewrite_exports(space: Space) -> list[str]:
    """Says which exported files are still as they were."""
    from slowwave.export.folders import refresh_exports

    try:
        with Snapshot(space) as snapshot:
            fresh = set(refresh_exports(snapshot, read_settings(space)))
    except (OSError, SlowwaveError) as error:
        return [f"the exports could not be rewritten: {error}"]
    stale = (path for path in exported_files(space) if path not in fresh and path.exists())
    return [f"{path} could not be rewritten: delete it, or see why with slowwave export" for path in stale]


def _files_with_traces(space: Space, order: Item, probes: Sequence[str]) -> Iterator[tuple[str, str]]:
    """Each file of the space that holds a probe, or held one at the last check and has not changed, with its digest."""
    from slowwave.warehouse.traces import files_holding

    for path in files_holding(space.folder, probes):
        if path.name not in _OWN_WORDS:
            yield path.relative_to(space.folder).as_posix(), _version(path)
    for checked in Snapshot(space).targeting([order.id], RECEIPT)[-1:]:
        for name, digest in ErasureReceipt.of(checked).files.items():
            if (path := space.folder / name).exists() and _version(path) == digest:
                yield name, digest


def _version(path: Path) -> str:
    return str(path.stat().st_mtime_ns) if path.suffix == ".sqlite" else sha256(path)


@step("files")
def finish_erasures(snapshot: Snapshot, cycle: Cycle) -> Changes:
    """Before a cycle reads anything. The order was given under a purge grant, so finishing it needs none."""
    if not (orders := unfinished_erasures(Snapshot(snapshot.space))):
        return Changes()
    left = resume(snapshot.space, CYCLE)
    warnings = ["An erasure is unfinished. See what remains with: slowwave forget --yes"] if left else []
    return Changes(warnings=warnings).count(erasures_resumed=len(orders))


@step("files", in_backfill=False)
def purge_approved(snapshot: Snapshot, cycle: Cycle) -> Changes:
    """Purges what a recommendation named, once someone with the purge permission has accepted it."""
    if snapshot.policy.retention.purge_after_days is None:
        return Changes()
    batch = snapshot.pending("purge_reviews", ("review",))
    changes, tasks = Changes().processed(batch), snapshot.fetch(review.target or "" for review in batch.items)
    for review in (review for review in batch.items if Review.of(review).decision == "accept"):
        task = tasks.get(review.target or "")
        if task is None or not task.derived or task.kind != "task" or Task.of(task).action != "review_retention":
            continue
        if (approver := caller_named(snapshot.space, review.principal)).can("purge"):
            changes.figures["purged"] += _purge(snapshot.space, Task.of(task).items, approver, changes.warnings)
        else:
            changes.warnings.append(
                "A purge was accepted without the purge permission. Run: slowwave forget --tombstoned"
            )
    return changes


def _purge(space: Space, ids: list[str], approver: Caller, warnings: list[str]) -> int:
    with everything(space) as snapshot:
        items = snapshot.fetch(tombstoned(snapshot, ids)).values()
        spared = reasons_to_spare(snapshot, items, "tombstoned")
        plan = plan_erasure(snapshot, (item for item in items if item.id not in spared))
        if plan.held:
            warnings.append(
                f"An accepted purge was not done, because it would erase {counted(len(plan.held), 'held item')}."
            )
        elif plan.items and erase(snapshot, plan, approver):
            warnings.append("A purge is unfinished. See what remains with: slowwave forget --yes")
        return 0 if plan.held else len(plan.named)
