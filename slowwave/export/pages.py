"""The pages of digests and essentials."""

from slowwave.distill.summaries import AMENDED, JUDGED, still_active
from slowwave.export.blocks import inert
from slowwave.model.item import Item
from slowwave.model.kinds.distill import Summary
from slowwave.model.periods import days_name, days_of, last_day, tier_of, weeks_of
from slowwave.text.citations import cited
from slowwave.warehouse.snapshot import Snapshot


def page_name(period: str) -> str:
    return f"{'digests' if tier_of(period) == 'week' else 'essential'}/{period}.md"


def active_lines(snapshot: Snapshot, summary: Item) -> list[str]:
    """Its lines, less those that cite what has been retracted or replaced since it was made."""
    holding = {item.id for item in still_active(snapshot, list(snapshot.fetch(cited(summary.text)).values()))}
    return [inert(line) for line in summary.text.split("\n") if holding.issuperset(cited(line))]


def summary_page(snapshot: Snapshot, summary: Item, periods: set[str]) -> str:
    period, method = summary.key or "", Summary.of(summary).method
    checked = "and checked against its sources"
    if "support" not in Summary.of(summary).checks:
        checked = "with its numbers and quotations checked, but not its meaning"
    how = {
        JUDGED: f"Written by {Summary.of(summary).judge}, {checked}.",
        AMENDED: f"Written by {Summary.of(summary).judge}, and brought up to date since.",
    }.get(method, "Extracted word for word; no judge has read it yet.")
    lines = [f"# {period}: {days_name(days_of(period)[0], last_day(period))}", ""]
    lines += [f"{inert(how)} `slowwave expand {period}` opens it down to the raw text.", ""]
    if tier_of(period) == "month" and (weeks := [week for week in weeks_of(period) if week in periods]):
        lines += ["Its weeks: " + ", ".join(f"[{week}](../{page_name(week)})" for week in weeks), ""]
    return "\n".join([*lines, *active_lines(snapshot, summary)])
