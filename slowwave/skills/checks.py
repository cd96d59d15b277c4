"""Revisions, trials, verdicts and moves. The gate works out each ruling again and takes no step's word for it."""

from slowwave.expectations.check import Check, faultless
from slowwave.model.kinds.skills import Revision
from slowwave.skills import records
from slowwave.skills.judge import rulings
from slowwave.skills.trials.lifecycle import MOVES, checksum_of, may_move
from slowwave.warehouse.changes import Row
from slowwave.warehouse.snapshot import Snapshot

_RULED = ("trial", "verdict", "move")


def _wrong_digests(snapshot: Snapshot, rows: list[Row]) -> list[str | None]:
    return [
        None
        if row["body"].get("digest") == checksum_of(row["body"]) and row["key"] == row["body"].get("name")
        else "the skill's checksum or name does not match its contents"
        for row in rows
    ]


def _unfounded(snapshot: Snapshot, rows: list[Row]) -> list[str | None]:
    return [_lacks_evidence(snapshot, row) for row in rows]


def _lacks_evidence(snapshot: Snapshot, row: Row) -> str | None:
    body, sources = row["body"], snapshot.fetch([*row["needs_all"], *row["needs_any"]]).values()
    if not body.get("compiled"):
        declared = any(item.kind == "skill" and checksum_of(item.body) == checksum_of(body) for item in sources)
        return None if declared else "no skill event declares these steps"
    experiences = [item.id for item in sources if item.kind == "experience"]
    if len(experiences) < snapshot.policy.trials.experiences:
        return "too few recorded tasks followed these steps"
    called = {call.key for call in snapshot.targeting(experiences, "tool_call")}
    tools = body.get("tools", [])
    if len(tools) != len(body.get("procedure", ())) or not called.issuperset(tools):
        return "it has a step that none of the tasks that it cites took"
    return None


def _in_mid_trial(snapshot: Snapshot, rows: list[Row]) -> list[str | None]:
    def on_trial(name: str) -> bool:
        current = records.latest(snapshot, "revision", name)
        return current is not None and records.status_of(snapshot, Revision.of(current).digest) == "trialed"

    return [
        "a cycle may not change a skill while it is on trial"
        if row["body"].get("compiled") and on_trial(row["key"])
        else None
        for row in rows
    ]


def _illegal_moves(snapshot: Snapshot, rows: list[Row]) -> list[str | None]:
    faults: list[str | None] = []
    for place, row in enumerate(rows):
        status, before, after = records.status_of(snapshot, row["key"]), row["body"].get("from"), row["body"].get("to")
        if before != status or any(earlier["key"] == row["key"] for earlier in rows[:place]):
            faults.append(f"the skill's status is no longer {before}")
        else:
            faults.append(
                None if may_move(before, after) else f"a skill's status cannot change from {before} to {after}"
            )
    return faults


def _apart(snapshot: Snapshot, rows: list[Row]) -> list[str | None]:
    """A move, its verdict and the trial that it opens are proposed together."""
    verdicts = {row["id"]: row["body"] for row in rows if row["kind"] == "verdict"}
    moved = {row["body"].get("verdict") for row in rows if row["kind"] == "move"}
    trials = {row["id"] for row in rows if row["kind"] == "trial"}
    whole = {
        id: body.get("trial") if body.get("result") == "opened" else None
        for id, body in verdicts.items()
        if (body.get("result") in MOVES) == (id in moved)
        and (body.get("result") != "opened" or body.get("trial") in trials)
    }

    def belongs(row: Row) -> bool:
        if row["kind"] == "trial":
            return row["id"] in whole.values()
        return row["body"].get("verdict", row["id"]) in whole

    return [
        None if belongs(row) else "a skill's status can change only together with the verdict that justifies it"
        for row in rows
    ]


def _not_due(snapshot: Snapshot, rows: list[Row]) -> list[str | None]:
    """One wrong row refuses all that are about its revision, so that no ruling is stored in part."""
    due = {i.id: (i.kind, i.key, i.occurred_at, i.body) for ruling in rulings(snapshot) for i in ruling.items(snapshot)}
    wrong = {r["key"] for r in rows if due.get(r["id"]) != (r["kind"], r["key"], r["occurred_at"], r["body"])}
    return [
        "the recorded attempts and outcomes do not lead to this verdict" if row["key"] in wrong else None
        for row in rows
    ]


CHECKS = [
    Check(
        "revisions_match_their_digest",
        "derived",
        "the skill's checksum or name does not match its contents",
        [faultless(_wrong_digests)],
        ("revision",),
    ),
    Check(
        "revisions_have_evidence",
        "derived",
        "the skill's steps were neither declared nor seen in enough recorded tasks",
        [faultless(_unfounded)],
        ("revision",),
    ),
    Check(
        "compile_waits_for_the_trial",
        "derived",
        "a cycle may not change a skill while it is on trial",
        [faultless(_in_mid_trial)],
        ("revision",),
    ),
    Check(
        "moves_follow_the_lifecycle",
        "derived",
        "the skill cannot go from its present status to that one",
        [faultless(_illegal_moves)],
        ("move",),
    ),
    Check(
        "moves_come_with_their_evaluation",
        "derived",
        "a skill's status can change only together with the verdict that justifies it",
        [faultless(_apart)],
        _RULED,
    ),
    Check(
        "verdicts_follow_from_outcomes",
        "derived",
        "the recorded attempts and outcomes do not lead to this verdict",
        [faultless(_not_due)],
        _RULED,
    ),
]
