"""What a cycle leaves in Prefect's UI: ids, counts and figures only."""

import re

from prefect import get_run_logger
from prefect.artifacts import create_markdown_artifact, create_table_artifact

from slowwave.expectations.own_checks import checks_of
from slowwave.model.item import fingerprint
from slowwave.model.report import counted
from slowwave.model.times import second_in
from slowwave.tasks.history import CycleRecord, StageRecord
from slowwave.warehouse.snapshot import Snapshot
from slowwave.warehouse.space import Space

_GATE = """
    SELECT stage, check_name, severity, sum(checked)::BIGINT AS checked, sum(failed)::BIGINT AS failed
    FROM gate_results WHERE cycle = ? GROUP BY ALL ORDER BY failed DESC, stage, check_name"""
_REFUSED = """
    SELECT check_name AS "check", table_name AS "table", count(*) AS "rows",
        array_to_string(list(item ORDER BY item)[:20], ', ') AS ids
    FROM quarantine WHERE stage = ? AND cycle = (SELECT arg_max(id, commit_no) FROM cycle_log)
    GROUP BY ALL ORDER BY 1"""
_VERDICTS = """
    SELECT trial, revision_digest, result, attempts, successes, round(treatment_rate, 3) AS treatment_rate,
        round(baseline_rate, 3) AS baseline_rate, round(low, 3) AS low, round(high, 3) AS high, p
    FROM verdicts WHERE cycle = ? ORDER BY trial"""


def publish(space: Space, cycle: CycleRecord) -> None:
    key = _key(space)
    create_markdown_artifact(_report(space, cycle), key=f"report-{key}", description="What the cycle did")
    with Snapshot(space, with_inbox=False) as snapshot:
        for name, query in (("gate", _GATE), ("verdicts", _VERDICTS)):
            if rows := snapshot.sql(query, cycle.id):
                create_table_artifact(rows, key=f"{name}-{key}", description=f"The {name} of {cycle.id}")


def report_refusals(space: Space, stage: StageRecord) -> None:
    """Each reason is the check's own, because a row's may quote the row."""
    reasons = {check.name: check.reason for check in checks_of(space)}
    with Snapshot(space, with_inbox=False) as snapshot:
        rows = snapshot.sql(_REFUSED, "drain" if stage.name == "assess" else stage.name)
    for row in rows:
        ids = row.pop("ids")  # last, or the UI pushes the reason out of sight
        row |= {"reason": reasons.get(row["check"], ""), "ids": ids}
    named = ", ".join(row["check"] for row in rows) or "all were in the quarantine already"
    get_run_logger().warning(
        "The gate refused %s in %s: %s", counted(stage.figures["refused"], "row"), stage.name, named
    )
    if rows:
        create_table_artifact(rows, key=f"refused-{_key(space)}", description=f"What the gate refused in {stage.name}")


def figures_of(stage: StageRecord) -> str:
    return ", ".join(f"{name.replace('_', ' ')} {value:,}" for name, value in stage.figures.items())


def _key(space: Space) -> str:
    plain = re.fullmatch("[a-z0-9-]+", space.name)
    return space.name if plain else fingerprint(space.name)[:12]  # keys allow nothing else


def _report(space: Space, cycle: CycleRecord) -> str:
    lines = [
        f"# {cycle.id} of `{space.name}`: {cycle.status}",
        f"Clock {second_in(cycle.started_at, Snapshot(space).policy.zone)}. Events pending: {cycle.pending:,}.\n",
        "| Stage | Figures | Warnings |",
        "| --- | --- | --- |",
    ]
    for stage in cycle.stages:
        lines.append(f"| {stage.name} | {figures_of(stage)} | {len(stage.warnings) or ''} |")
    return "\n".join(lines)
