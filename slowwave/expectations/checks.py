"""What holds for every event, every derived item and every cycle's record."""

from slowwave.expectations.check import Check, one_of, unique
from slowwave.warehouse.changes import Row
from slowwave.warehouse.snapshot import Snapshot

ORIGINS = ("person", "agent", "tool", "teacher", "injected", "system")


def _missing_inputs(snapshot: Snapshot, rows: list[Row]) -> list[str | None]:
    inputs = [[*row["needs_all"], *row["needs_any"]] for row in rows]
    known = snapshot.fetch({id for ids in inputs for id in ids}, any_time=True).keys() | {row["id"] for row in rows}
    return [next((f'it cites "{id}", which does not exist' for id in ids if id not in known), None) for ids in inputs]


CHECKS = [
    unique("event_ids_are_unique", "events", "id"),
    Check(
        "events_are_attributed", "events", "it lacks an id, a kind or a principal", "'' NOT IN (id, kind, principal)"
    ),
    one_of("events_have_an_origin", "events", "origin", ORIGINS),
    Check(
        "event_dates_are_plausible",
        "events",
        "it is dated before 1990, or over a year after it arrived",
        "origin = 'system' OR year(occurred_at) >= 1990 AND occurred_at <= received_at + INTERVAL 1 YEAR",
        severity="warn",
    ),
    Check("derived_inputs_exist", "derived", "it cites something that does not exist", _missing_inputs),
    Check(
        "derived_text_names_its_inputs",
        "derived",
        "it has text, but neither inputs nor a target",
        "text = '' OR target IS NOT NULL OR len(needs_all) + len(needs_any) > 0",
    ),
    Check("derived_is_not_from_the_future", "derived", "it is dated after the clock", "occurred_at <= clock()"),
    Check(
        "authority_is_never_derived",
        "derived",
        "outcomes, grants and policies come only from a principal that may write them",
        "kind NOT IN ('outcome', 'grant', 'policy')",
    ),
    one_of("cycles_have_a_status", "cycle_log", "status", ("running", "completed", "failed")),
    Check(
        "the_clock_never_goes_back",
        "cycle_log",
        "its clock is earlier than an earlier cycle's",
        "started_at >= coalesce((SELECT max(started_at) FROM cycle_log), started_at)",
    ),
]
