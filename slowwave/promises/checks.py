"""What holds for promises, watches and the working state."""

from slowwave.expectations.check import Check, faultless, one_of
from slowwave.model.item import make_id
from slowwave.model.kinds.promises import Arms, Watch
from slowwave.model.times import parse_time
from slowwave.warehouse.changes import Row
from slowwave.warehouse.snapshot import Snapshot


def _misquoted(snapshot: Snapshot, rows: list[Row]) -> list[str | None]:
    sources = snapshot.fetch((id for row in rows for id in row["needs_all"]), any_time=True)

    def quotes(row: Row) -> bool:
        quote = row["body"].get("quote")
        return bool(quote) and any(quote in sources[id].text for id in row["needs_all"] if id in sources)

    return [None if quotes(row) else "it does not quote the evidence that it cites" for row in rows]


def _out_of_turn(snapshot: Snapshot, rows: list[Row]) -> list[str | None]:
    live = Snapshot(snapshot.space, snapshot.clock)  # the watch, or its arming, may be in the inbox
    return [_fault_of_result(live, row) for row in rows]


def _fault_of_result(snapshot: Snapshot, row: Row) -> str | None:
    body, watch = row["body"], snapshot.fetch([row["target"]]).get(row["target"])
    if watch is None or watch.kind != "watch":
        return "it ends a watch that does not exist"
    if row["id"] != make_id("settled", watch.id, body.get("generation")):
        return "its id is not the one reserved for this watch's result, so the watch could end twice"
    armings = {Arms.of(each).generation: each for each in (watch, *snapshot.targeting([watch.id], "rearm"))}
    if body.get("generation") not in armings:
        return "it ends a round of the watch that was never armed"
    if (body.get("status") == "fired") != (bool(body.get("event")) == (Watch.of(watch).kind == "delta")):
        return "a watch for an event can fire only when one matches, and a watch for silence only when none does"
    due = Arms.of(armings[body.get("generation")]).due_at
    return (
        None
        if body.get("event") or (due and parse_time(due) <= snapshot.clock)
        else "the watch's deadline has not come, and no event has matched"
    )


def _cites_working_state(snapshot: Snapshot, rows: list[Row]) -> list[str | None]:
    cited = [[id for id in (*row["needs_all"], *row["needs_any"]) if id.startswith("state-")] for row in rows]
    found = snapshot.fetch(id for ids in cited for id in ids)
    states = {id for id, item in found.items() if item.kind == "working_state"}
    return [
        "it cites slowwave's own summary of open work, which is not evidence" if states.intersection(ids) else None
        for ids in cited
    ]


CHECKS = [
    Check(
        "promises_quote_their_evidence",
        "derived",
        "the words of the promise are not in the message that it cites",
        [faultless(_misquoted)],
        ("commitment", "resolve"),
    ),
    Check(
        "watches_end_in_a_known_way",
        "derived",
        "its status is not fired, expired or disarmed",
        [one_of("body->>'status'", ("fired", "expired", "disarmed"))],
        ("watch_result",),
    ),
    Check(
        "watches_end_once_and_in_turn",
        "derived",
        "it ends a watch too early, a second time, or in a way that does not fit what happened",
        [faultless(_out_of_turn)],
        ("watch_result",),
    ),
    Check(
        "the_working_state_is_never_evidence",
        "derived",
        "it cites slowwave's own summary of open work, which is not evidence",
        [faultless(_cites_working_state)],
    ),
]
