"""The finished periods that no judge has summarised as they now stand."""

from slowwave.distill.summaries import JUDGED, finished_periods, latest_summaries
from slowwave.knowledge.validity import validities
from slowwave.model.kinds.distill import Summary
from slowwave.model.report import Report, counted
from slowwave.warehouse.snapshot import Snapshot


class Due(Report):
    weeks: list[str]
    months: list[str]

    def __str__(self) -> str:
        if not self.weeks and not self.months:
            return "No period is due."
        lines = [
            f"{counted(len(periods), tier)} due: {', '.join(periods)}"
            for tier, periods in (("week", self.weeks), ("month", self.months))
            if periods
        ]
        option = f"--week {self.weeks[0]}" if self.weeks else f"--month {self.months[0]}"
        return "\n".join([*lines, f"Judge the weeks before their month. Start with: slowwave distill {option}"])


def periods_due(snapshot: Snapshot) -> Due:
    latest = latest_summaries(snapshot)
    judged = [summary for summary in latest.values() if Summary.of(summary).method == JUDGED or not summary.text]
    validity = validities(snapshot, judged)
    settled = {summary.key for summary in judged if validity[summary.id] == "current"}
    return Due(
        weeks=[week for week in finished_periods(snapshot, "week") if week not in settled],
        months=[month for month in finished_periods(snapshot, "month") if month not in settled],
    )
