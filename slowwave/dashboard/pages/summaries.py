"""The digest tiers: each month's essential, over the digests of its weeks."""

import re
from dataclasses import dataclass
from datetime import timedelta

from slowwave.dashboard.quotes import Quote, quotes
from slowwave.dashboard.visit import Context, Visit
from slowwave.distill.summaries import latest_summaries
from slowwave.knowledge.validity import validities
from slowwave.model.periods import MONTHS, days_name, days_of, last_day, tier_of
from slowwave.model.report import one_line
from slowwave.text.citations import cited, prose

_LINE = re.compile(r"(?P<indent> *)(?:(?P<heading>#+) |(?P<bullet>[-*]) )?(?P<text>.*)")
_TITLE = re.compile(r"(?<!\S)\*\*([^*\s](?:[^*]*[^*\s])?)\*\*")


@dataclass(frozen=True)
class Line:
    """Only a summary's outline is read as Markdown. Its words are stored text, and stay text."""

    style: str  # heading, bullet, inner or plain
    parts: list[str]  # those at odd places are titles
    sources: list[str]


@dataclass(frozen=True)
class Summary:
    period: str
    days: str
    quote: Quote
    validity: str
    lines: list[Line]

    @property
    def opening(self) -> str:
        return one_line(" · ".join("".join(line.parts) for line in self.lines if line.style != "heading"), 130)


def read(visit: Visit) -> Context:
    snapshot = visit.snapshot
    latest = latest_summaries(snapshot)
    by_month: dict[str, list[str]] = {}
    for period in sorted(latest, key=lambda period: (tier_of(period) == "month", period), reverse=True):
        middle = days_of(period)[0] + timedelta(days=3)
        by_month.setdefault(f"{middle.year:04}-{middle.month:02}", []).append(period)
    months = visit.listed("months", 3, sorted(by_month, reverse=True))
    items = [latest[period] for month in months for period in by_month[month]]
    quoted, validity = quotes(snapshot, items), validities(snapshot, items)

    def summary(period: str) -> Summary:
        return summary_of(quoted[latest[period].id], validity[latest[period].id])

    tiers = {f"{MONTHS[int(month[5:]) - 1]} {month[:4]}": list(map(summary, by_month[month])) for month in months}
    return {"months": months, "tiers": tiers}


def summary_of(quote: Quote, validity: str) -> Summary:
    period = quote.item.key or ""
    return Summary(period, days_name(days_of(period)[0], last_day(period)), quote, validity, _lines(quote.text))


def _lines(text: str) -> list[Line]:
    lines = []
    for line in text.split("\n"):
        if line.strip() and (parts := _LINE.fullmatch(prose(line).rstrip())):
            listed = "inner" if parts["indent"] else "bullet"
            style = "heading" if parts["heading"] else listed if parts["bullet"] else "plain"
            lines.append(Line(style, _TITLE.split(parts["text"]), cited(line)))
    return lines
