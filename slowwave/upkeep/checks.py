"""What holds for scores and for retention."""

from slowwave.expectations.check import Check, between, faultless, one_of
from slowwave.model.kinds.governance import Granted
from slowwave.model.kinds.upkeep import Decision
from slowwave.warehouse.changes import Row
from slowwave.warehouse.snapshot import Snapshot


def _must_stay(snapshot: Snapshot, rows: list[Row]) -> list[str | None]:
    ids = [row["target"] for row in rows]
    items, holds = snapshot.fetch(ids), {each.target: each.kind for each in snapshot.targeting(ids, "hold", "release")}
    unread = {id for id, item in items.items() if not item.derived and not snapshot.processed("consolidated", item)}
    return [
        "the item is on hold, so it may not be archived"
        if holds.get(id) == "hold"
        else "no cycle has learned from the item yet, so it may not be archived"
        if id in unread
        else None
        for id in ids
    ]


def _ungraded(snapshot: Snapshot, rows: list[Row]) -> list[str | None]:
    inputs = snapshot.fetch(id for row in rows for id in row["needs_all"])
    independent = {grant.id for grant in snapshot.of_kind("grant") if Granted.of(grant).independent}

    def fault(row: Row) -> str | None:
        cited = [inputs[id] for id in row["needs_all"] if id in inputs]
        if not any(item.kind == "decision" and row["target"] in Decision.of(item).used for item in cited):
            return "it cites no decision that used the memory"
        graded = any(item.kind == "outcome" and item.grant_id in independent for item in cited)
        return None if graded or row["kind"] == "use" else "it cites no outcome from an independent observer"

    return list(map(fault, rows))


CHECKS = [
    Check(
        "salience_is_a_share",
        "salience",
        "its salience, which says how much it stands out, is not between 0 and 1",
        [between("salience", 0, 1)],
    ),
    Check(
        "use_and_utility_rest_on_a_decision",
        "derived",
        "it counts a memory as used or useful without citing the decision or the outcome that shows it",
        [faultless(_ungraded)],
        ("use", "credit"),
    ),
    Check(
        "cycles_never_purge",
        "derived",
        "a cycle may archive an item or hide its words, but only `forget` may erase it",
        [one_of("coalesce(body->>'tier', 'archived')", ("archived", "tombstoned"))],
        ("archive",),
    ),
    Check(
        "held_and_unread_items_stay",
        "derived",
        "it would archive an item that is on hold, or that no cycle has learned from yet",
        [faultless(_must_stay)],
        ("archive",),
    ),
]
