"""The gate: nothing reaches the tables except through `store`."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field

import pyarrow as pa

from slowwave.expectations.check import Check, GateError
from slowwave.expectations.frames import as_dicts, frame_of
from slowwave.expectations.own_checks import checks_of
from slowwave.expectations.validator import validate
from slowwave.model.access import Caller
from slowwave.model.item import Item, make_id
from slowwave.warehouse import keyed, parquet
from slowwave.warehouse.changes import Changes, Row
from slowwave.warehouse.commit import committing
from slowwave.warehouse.inbox import scrub
from slowwave.warehouse.scans import distinct
from slowwave.warehouse.snapshot import Snapshot


@dataclass(frozen=True)
class Refusal:
    table: str
    place: int
    check: str
    reason: str


@dataclass
class Stored:
    rows: Counter[str] = field(default_factory=Counter)  # by table
    refusals: list[Refusal] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


def store(snapshot: Snapshot, changes: Changes, caller: Caller, stage: str, cycle: str | None = None) -> Stored:
    """Checks the changes, quarantines what is refused, and commits the rest. No changes, no commit.

    Raises StaleError if the space has moved on since the snapshot.
    """
    proposed, units = _proposed(snapshot, changes, caller)
    stored = Stored()
    if not proposed and not changes.cursors:
        return stored
    results = [result for table, rows in proposed.items() for result in _check(snapshot, table, rows, stored)]
    stored.refusals += _refused_with_others(proposed, units, stored.refusals)
    kept = {table: _without(rows, table, stored.refusals) for table, rows in proposed.items()}
    stored.rows.update({table: len(rows) for table, rows in kept.items()})
    kept["gate_results"] = parquet.from_dicts("gate_results", [{"stage": stage, **result} for result in results])
    kept["quarantine"] = parquet.from_dicts("quarantine", _quarantined(snapshot, proposed, stored.refusals, stage))

    with committing(snapshot.space, expected=snapshot.manifest.commit) as manifest:
        stamps = {"principal": caller.name, "policy_version": snapshot.policy_version, "cycle": cycle}
        for table, rows in kept.items():
            if table == "derived":
                numbers = range(manifest.last_derived + 1, manifest.last_derived + 1 + len(rows))
                rows = rows.set_column(rows.schema.get_field_index("seq"), "seq", pa.array(numbers, pa.int64()))
                manifest.last_derived += len(rows)
            if len(rows):
                rows = parquet.filled(rows, commit_no=manifest.commit, **stamps)
                part = parquet.write_part(snapshot.space, table, manifest.commit, [rows])
                manifest.tables.setdefault(table, []).append(part)
        manifest.cursors |= changes.cursors
        manifest.watermark = changes.watermark or manifest.watermark
        refused = {refusal.place for refusal in stored.refusals if refusal.table == "events"}
        manifest.refused += [proposed["events"]["seq"][place].as_py() for place in sorted(refused)]
    return stored


def _proposed(
    snapshot: Snapshot, changes: Changes, caller: Caller
) -> tuple[dict[str, pa.Table], dict[str, list[str | None]]]:
    """Each table's rows, and the unit of each row."""
    tables, units = dict(changes.frames), {}
    for table, rows in changes.rows.items():
        if rows:
            tables[table] = parquet.from_dicts(table, [row for row, _ in rows])
            units[table] = [unit for _, unit in rows]
    known = distinct(snapshot, "id", id=[item.id for item, _ in changes.items], any_time=True)
    new: list[tuple[Item, str | None]] = []
    for item, unit in changes.items:
        if item.id not in known:
            known.add(item.id)
            scrub(item)
            item.received_at, item.principal, item.policy_version = snapshot.clock, caller.name, snapshot.policy_version
            new.append((item, unit))
    if new:
        tables["derived"] = parquet.from_keyed([keyed.to_row(item) for item, _ in new])
        units["derived"] = [unit for _, unit in new]
    return {table: rows for table, rows in tables.items() if len(rows)}, units


def _check(snapshot: Snapshot, table: str, rows: pa.Table, stored: Stored) -> list[Row]:
    kinds = Counter(rows["kind"].to_pylist()) if table in ("events", "derived") else Counter()
    suite = [check for check in checks_of(snapshot.space) if check.table == table]
    if not suite:
        raise GateError(f"The table {table} has no checks, so nothing may be stored in it.")
    checks = [check for check in suite if not check.kinds or kinds.keys() & check.kinds]
    failures = validate(table, checks, frame_of(snapshot, table, rows, checks))
    results = []
    for check in checks:
        failed = failures.get(check.name)
        if failed is None and check.severity == "block":
            raise GateError(f"The check {check.name} could not run. Nothing was stored; the work stays pending.")
        if failed and check.kinds:  # the others are null, which a user's suite may object to
            failed = {place: why for place, why in failed.items() if rows["kind"][place].as_py() in check.kinds}
        if check.severity == "block":
            stored.refusals += [Refusal(table, place, check.name, why) for place, why in (failed or {}).items()]
        elif failed:
            stored.warnings.append(f"{check.name}: {len(failed):,} of {len(rows):,} rows, because {check.reason}")
        checked = sum(kinds[kind] for kind in check.kinds) if check.kinds else len(rows)
        results.append(_result(check, checked, failed))
    return results


def _result(check: Check, checked: int, failed: dict[int, str] | None) -> Row:
    status = "error" if failed is None else "failed" if failed else "passed"
    figures = {"status": status, "checked": checked, "failed": len(failed or ())}
    return {"table_name": check.table, "check_name": check.name, "severity": check.severity, **figures}


def _refused_with_others(
    proposed: dict[str, pa.Table], units: dict[str, list[str | None]], refusals: list[Refusal]
) -> list[Refusal]:
    """Rows that share a unit with a refused row, or were derived from one."""
    if not refusals:
        return []
    links: defaultdict[tuple[str, str], list[tuple[str, int]]] = defaultdict(list)
    for table, table_units in units.items():
        for place, unit in enumerate(table_units):
            if unit is not None:
                links["unit", unit].append((table, place))
    derived = proposed["derived"].select(["id", "needs_all", "needs_any"]).to_pylist() if "derived" in proposed else []
    for place, row in enumerate(derived):
        for needed in row["needs_all"] + row["needs_any"]:
            links["input", needed].append(("derived", place))
    queue, seen = list(refusals), {(refusal.table, refusal.place) for refusal in refusals}
    for refusal in queue:
        unit = units[refusal.table][refusal.place] if refusal.table in units else None
        followers = links.pop(("unit", unit), []) if unit else []
        followers += links.pop(("input", derived[refusal.place]["id"]), []) if refusal.table == "derived" else []
        for row_at in followers:
            if row_at not in seen:
                seen.add(row_at)
                queue.append(Refusal(*row_at, refusal.check, "it depends on a row that was refused"))
    return queue[len(refusals) :]


def _without(rows: pa.Table, table: str, refusals: list[Refusal]) -> pa.Table:
    refused = {refusal.place for refusal in refusals if refusal.table == table}
    return rows.filter([place not in refused for place in range(len(rows))]) if refused else rows


def _quarantined(snapshot: Snapshot, proposed: dict[str, pa.Table], refusals: list[Refusal], stage: str) -> list[Row]:
    """One row a refusal, less those already there: a step may propose the same bad row every night."""
    rows = {}
    for refusal in refusals:
        [content] = as_dicts(refusal.table, proposed[refusal.table].slice(refusal.place, 1))
        id = make_id("refusal", refusal.table, refusal.check, {**content, "received_at": None})
        rows[id] = {
            "id": id,
            "stage": stage,
            "table_name": refusal.table,
            "item": content.get("id"),
            "check_name": refusal.check,
            "reason": refusal.reason,
            "content": content,
            "refused_at": snapshot.clock,
        }
    if rows:
        for row in snapshot.sql("SELECT DISTINCT id FROM quarantine WHERE list_contains(?, id)", list(rows)):
            del rows[row["id"]]
    return list(rows.values())
