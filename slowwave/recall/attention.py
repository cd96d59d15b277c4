"""What comes first in every recall, whatever was asked."""

from collections.abc import Collection
from datetime import datetime

from slowwave.knowledge.constraints import rules_in_force
from slowwave.promises.commitments import open_commitments
from slowwave.promises.watches import fired_watches
from slowwave.recall.answer import Choice
from slowwave.recall.hits import Hit
from slowwave.recall.memo import remembered
from slowwave.recall.scope import applies
from slowwave.warehouse.snapshot import Snapshot


def urgent(snapshot: Snapshot, context: Collection[str] | None, kinds: Collection[str]) -> list[list[Choice]]:
    """Standing rules, overdue promises and fired watches, each the most pressing first."""
    scope = None if context is None else frozenset(context)
    found = []
    if not kinds or "constraint" in kinds:
        found.append(remembered(snapshot, ("rules", scope), lambda: _rules(snapshot, scope)))
    if not kinds or "commitment" in kinds:
        dated = remembered(snapshot, ("promises", scope), lambda: _dated_promises(snapshot, scope))
        found.append([choice for due, choice in dated if due < snapshot.clock])
    if not kinds or "watch" in kinds:
        found.append(remembered(snapshot, ("firings", scope), lambda: _firings(snapshot, scope)))
    return found


def _rules(snapshot: Snapshot, context: Collection[str] | None) -> list[Choice]:
    return [
        Choice(
            "constraint",
            Hit(said[0], 0, said[0].text, "active", [id for rule in said for id in rule.sources]),
            frozenset(rule.id for rule in said),
        )
        for said in rules_in_force(snapshot, context)
    ]


def _dated_promises(snapshot: Snapshot, context: Collection[str] | None) -> list[tuple[datetime, Choice]]:
    """Those that were late already when they were imported come last."""
    promises = [promise for promise in open_commitments(snapshot) if applies(promise.context, context)]
    items = snapshot.fetch(promise.id for promise in promises if promise.due_at)
    return [
        (promise.due_at, Choice("overdue", Hit(items[promise.id], 0, promise.text, "overdue", promise.sources)))
        for promise in sorted(promises, key=lambda promise: promise.imported)
        if promise.due_at
    ]


def _firings(snapshot: Snapshot, context: Collection[str] | None) -> list[Choice]:
    fired = [watch for watch in fired_watches(snapshot) if applies(watch.context, context)]
    items = snapshot.fetch(watch.watch_id for watch in fired)
    return [
        Choice("warning", Hit(items[watch.watch_id], 0, watch.text, "fired", [watch.event or watch.watch_id]))
        for watch in fired
        if watch.watch_id in items
    ]
