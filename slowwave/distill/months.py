"""What the digests say of a month's own days."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from datetime import tzinfo

from slowwave.distill import signs
from slowwave.distill.extracts import compose, read
from slowwave.distill.grounds import ROUTINE
from slowwave.distill.lines import Line, clauses, signed, speakers
from slowwave.distill.quotations import unlabelled
from slowwave.distill.strands import Strand, strands_of
from slowwave.distill.summaries import EXTRACTIVE, entries_between, latest_summary, still_active
from slowwave.distill.work import talk_in
from slowwave.distill.worth import appraise
from slowwave.model.item import Item
from slowwave.model.kinds.distill import Summary
from slowwave.model.periods import MONTHS, span_of, weeks_of
from slowwave.text.citations import cited, prose, statements
from slowwave.text.passages import Passage
from slowwave.warehouse.snapshot import Snapshot

_DAY = rf"\d\d?(?:–\d\d?)? (?:{'|'.join(MONTHS)})"
_DATES = re.compile(rf"\s*\(?{_DAY}(?:–{_DAY})?\)?$")


@dataclass
class Month:
    lines: list[Line] = field(default_factory=list)  # what the digests say
    strands: list[Strand] = field(default_factory=list)  # those lines, amid the others of their entries
    coding: set[str | None] = field(default_factory=set)  # sessions, which are told by their work


def digests_under(month: str, latest: Mapping[str, Item], zone: tzinfo) -> list[str]:
    """The digests that the month's essential depends on.

    An extract of a shared week is only quoted, so that the other month's news leaves this one current.
    """
    start, end = span_of(month, zone)
    spans = {week: span_of(week, zone) for week in weeks_of(month) if week in latest and latest[week].text}
    return [
        latest[week].id
        for week, (first, last) in spans.items()
        if Summary.of(latest[week]).method != EXTRACTIVE or (start <= first and last <= end)
    ]


def read_month(snapshot: Snapshot, period: str) -> Month:
    zone, longest = snapshot.policy.zone, snapshot.policy.distill.digest_length
    start, end = span_of(period, zone)
    month, extracts, quoted = Month(), list[str](), dict[str, Item]()
    for week in weeks_of(period):
        if digest := latest_summary(snapshot, week):
            text = digest.text
        else:  # the month has ended, and its last week has not
            first, last = span_of(week, zone)
            days = entries_between(snapshot, max(first, start), min(last, end))
            text = compose(read(talk_in(snapshot, days, month.coding), longest), zone, longest)
        found = still_active(snapshot, list(snapshot.fetch(cited(text)).values()))
        entries = {entry.id: entry for entry in found if start <= entry.occurred_at < end}
        if digest and Summary.of(digest).method != EXTRACTIVE:
            month.strands += _judged(text, entries)
        else:
            extracts.append(text)
            [talk] = talk_in(snapshot, [list(entries.values())], month.coding)
            quoted |= {entry.id: entry for entry in talk}
    month.lines = signed([line for strand in month.strands for line in strand.lines if line is not strand.title])
    appraise(month.lines)
    lines, told = _extracted("\n".join(extracts), list(quoted.values()), longest)
    month.lines += told
    month.strands += strands_of(lines, zone)
    month.strands.sort(key=lambda strand: strand.lines[0].entry.occurred_at)
    return month


def _extracted(digests: str, entries: list[Item], longest: int) -> tuple[list[Line], list[Line]]:
    """The lines of the entries that the digests cite, and those of them that the digests quote."""
    said: defaultdict[str, str] = defaultdict(str)
    for written in digests.split("\n"):
        for id in cited(written):
            said[id] += written
    whole = read([entries], longest).lines
    parts = clauses([line for line in whole if line.text not in said[line.entry.id]], speakers(entries))
    lines = [part for line in whole for part in parts.get(line, [line])]
    return lines, [line for line in lines if line.text in said[line.entry.id]]


def _judged(digest: str, entries: Mapping[str, Item]) -> Iterator[Strand]:
    """A strand for each section of a judge's digest, of the statements that rest on the entries."""
    for section in re.split(r"(?m)^(?=#+ )", digest):
        heading = section.partition("\n")[0] if section.startswith("#") else ""
        lines: list[Line] = []
        for written in section.removeprefix(heading).split("\n"):
            for statement in statements(written) if not unlabelled(written).startswith(ROUTINE) else ():
                if statement.sources and entries.keys() >= set(statement.sources):
                    entry = entries[statement.sources[0]]
                    if text := unlabelled(statement.text, entry).rstrip(";"):
                        lines.append(_line(entry, Passage(text), statement.sources, len(lines)))
        if lines and (name := _DATES.sub("", unlabelled(prose(heading)))):
            title = _line(lines[0].entry, Passage(name, "heading", depth=2), lines[0].sources, 0)
            yield Strand([title, *lines], title)
        else:
            yield from (Strand([line]) for line in lines)


def _line(entry: Item, passage: Passage, sources: tuple[str, ...], place: int) -> Line:
    return Line(entry, passage, passage.text, 0, signs.content(passage.text), place, cites=sources)
