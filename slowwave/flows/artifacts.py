"""What a cycle leaves in Prefect's UI: ids, counts and figures only."""

import re

from prefect.artifacts import create_markdown_artifact, create_table_artifact

from slowwave.model.item import fingerprint
from slowwave.tasks.history import CycleRecord
from slowwave.warehouse.snapshot import Snapshot
from slowwave.warehouse.space import Space

_GATE = """
    SELECT stage, check_name, severity, sum(checked)::BIGINT AS checked, sum(failed)::BIGINT AS failed
    FROM gate_results WHERE cycle = ? GROUP BY ALL ORDER BY failed DESC, stage, check_name"""
_VERDICTS = """
    SELECT trial, revision_digest, result, attempts, successes, round(treatment_rate, 3) AS treatment_rate,
        round(baseline_rate, 3) AS baseline_rate, round(low, 3) AS low, round(high, 3) AS high, p
    FROM verdicts WHERE cycle = ? ORDER BY trial"""


def publish(space: Space, cycle: CycleRecord) -> None:
    plain = re.fullmatch("[a-z0-9-]+", space.name)
    key = space.name if plain else fingerprint(space.name)[:12]  # keys allow nothing else
    create_markdown_artifact(_report(space, cycle), key=f"report-{key}", description="What the cycle did")
    with Snapshot(space, with_inbox=False) as snapshot:
        for name, query in (("gate", _GATE), ("verdicts", _VERDICTS)):
            if rows := snapshot.sql(query, cycle.id):
                create_table_artifact(rows, key=f"{name}-{key}", description=f"The {name} of {cycle.id}")


def _report(space: Space, cycle: CycleRecord) -> str:
    lines = [
        f"# {cycle.id} of `{space.name}`: {cycle.status}",
        f"Clock {cycle.started_at:%Y-%m-%d %H:%M:%S} UTC. Events pending: {cycle.pending:,}.\n",
        "| Stage | Figures | Warnings |",
        "| --- | --- | --- |",
    ]
    for stage in cycle.stages:
        figures = ", ".join(f"{name.replace('_', ' ')} {value:,}" for name, value in stage.figures.items())
        lines.append(f"| {stage.name} | {figures} | {len(stage.warnings) or ''} |")
    return "\n".join(lines)
