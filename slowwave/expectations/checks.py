"""What holds for every event, every derived item and every cycle's record."""

from slowwave.expectations.check import Check, between, faultless, filled, none_of, not_after, one_of, unique
from slowwave.expectations.shapes import fits_its_kind
from slowwave.model.kinds import kinds
from slowwave.warehouse.changes import Row
from slowwave.warehouse.scans import distinct
from slowwave.warehouse.snapshot import Snapshot

ORIGINS = ("person", "agent", "tool", "teacher", "injected", "system")
_DATED = "if(origin = 'system', received_at, occurred_at)"  # a record such as a grant has no date of its own


def _missing_inputs(snapshot: Snapshot, rows: list[Row]) -> list[str | None]:
    inputs = [[*row["needs_all"], *row["needs_any"]] for row in rows]
    known = {row["id"] for row in rows}
    known |= distinct(snapshot, "id", id={id for ids in inputs for id in ids} - known, any_time=True)
    return [next((f'it cites "{id}", which does not exist' for id in ids if id not in known), None) for ids in inputs]


CHECKS = [
    Check("event_ids_are_unique", "events", "another event has the same id", [unique("id")]),
    Check(
        "events_are_attributed",
        "events",
        "it has no id, has no kind, or does not say who wrote it",
        [filled("id", "kind", "principal")],
    ),
    Check(
        "events_have_an_origin", "events", f"its origin is not one of {', '.join(ORIGINS)}", [one_of("origin", ORIGINS)]
    ),
    Check(
        "event_dates_are_plausible",
        "events",
        "it is dated before 1990, or over a year after it arrived",
        [not_after("'1990-01-01'::TIMESTAMPTZ", _DATED), not_after(_DATED, "received_at + INTERVAL 1 YEAR")],
        severity="warn",
    ),
    Check("kinds_are_declared", "derived", "its kind is not one that slowwave knows", [one_of("kind", kinds())]),
    Check(
        "bodies_fit_their_kind",
        "derived",
        "a field that its kind needs is missing, or has the wrong type",
        [fits_its_kind()],
    ),
    Check("derived_inputs_exist", "derived", "it cites something that does not exist", [faultless(_missing_inputs)]),
    Check(
        "derived_text_names_its_inputs",
        "derived",
        "it states something without citing any evidence",
        [between("if(text = '' OR target IS NOT NULL, 1, len(needs_all) + len(needs_any))", least=1)],
    ),
    Check(
        "derived_is_not_from_the_future",
        "derived",
        "it is dated later than the cycle that made it",
        [not_after("occurred_at", "clock()")],
    ),
    Check(
        "authority_is_never_derived",
        "derived",
        "a cycle made an item, such as an outcome or a grant, that only someone with permission may write",
        [none_of("kind", (name for name, kind in kinds().items() if not kind.derived and not name.startswith("app_")))],
    ),
    Check(
        "cycles_have_a_status",
        "cycle_log",
        "its status is not running, completed or failed",
        [one_of("status", ("running", "completed", "failed"))],
    ),
    Check(
        "the_clock_never_goes_back",
        "cycle_log",
        "the cycle is dated before a cycle that has already run",
        [not_after("coalesce((SELECT max(started_at) FROM cycle_log), started_at)", "started_at")],
    ),
]
