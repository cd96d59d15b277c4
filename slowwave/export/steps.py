"""Markdown out."""

from slowwave.cycle import Cycle, Step, step
from slowwave.export.folders import cycle_folders, export_to
from slowwave.warehouse.changes import Changes
from slowwave.warehouse.snapshot import Snapshot


@step("files", in_backfill=False)
def export_markdown(snapshot: Snapshot, cycle: Cycle) -> Changes:
    report = export_to(snapshot, cycle_folders(snapshot.space, cycle.settings))
    changes = Changes().count(exported=len(report.written), edits=len(report.corrections))
    if report.skipped:  # a skill's name is memory text, so the files are counted and not named
        changes.warnings.append(f"Files of Markdown left alone: {len(report.skipped):,}. See why with: slowwave export")
    return changes


STEPS: tuple[Step, ...] = (export_markdown,)
