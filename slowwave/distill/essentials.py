"""The next version of a month's essential, made from the digests of its weeks."""

import math
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from slowwave.distill.arcs import Strand, find_arcs
from slowwave.distill.digests import amend, grounded
from slowwave.distill.extracting import compose, read
from slowwave.distill.lessons import Lesson, Status, current_lessons
from slowwave.distill.lines import Line
from slowwave.distill.summaries import EXTRACTIVE, entries_between, latest_summary, new_version, standing, unindexed
from slowwave.distill.telling import Section, day_of, name_sections, speaker_of, tell
from slowwave.distill.worth import appraise, fitted, ranked
from slowwave.model.item import Item
from slowwave.model.times import to_micros
from slowwave.rules import signs
from slowwave.rules.citations import Statement, cited, prose, statements
from slowwave.rules.grounding import ROUTINE
from slowwave.rules.passages import Passage, width
from slowwave.rules.periods import MONTHS, day_name, span_of, week_of, weeks_of
from slowwave.warehouse.snapshot import Snapshot

_DAY = rf"\d\d?(?:–\d\d?)? (?:{'|'.join(MONTHS)})"
_DATES = re.compile(rf"\s*\(?{_DAY}(?:–{_DAY})?\)?$")
_LABEL = re.compile(rf"^\s*(?:#+ |[-*+] |\d+\. )?(?:{_DAY}[:,] )?")
_SHARE_OF_LESSONS, _SHARE_OF_DECISIONS = 0.22, 0.18
_BEHIND = 1500  # characters of each cited entry that help to tell which arc a line is in
_ALIKE, _BARE_TITLE, _DETAIL = 0.15, 0.02, 0.5
_ACROSS_WEEKS = 1.3  # how much more a line is worth in an arc that spans weeks


@dataclass
class Month:
    """What the digests say of a month's own days."""

    strands: list[Strand] = field(default_factory=list)
    digests: list[str] = field(default_factory=list)  # those that it depends on

    @property
    def lines(self) -> list[Line]:
        return [line for strand in self.strands for line in strand.lines]


def essential_of(snapshot: Snapshot, month: str) -> Item:
    earlier = latest_summary(snapshot, month)
    if earlier and (amended := amend(snapshot, earlier)):
        return amended
    told, longest = read_month(snapshot, month), snapshot.policy.distill.essential_length
    lessons = _listed("Lessons nominated", month_lessons(snapshot, month), int(longest * _SHARE_OF_LESSONS))
    repeated = {line for line in told.lines if not line.is_title and any(_bare(line.text) in said for said in lessons)}
    decided = [line for line in told.lines if line.signs & (signs.DECISION | signs.SPEECH) and line not in repeated]
    decided.sort(key=lambda line: -line.worth * (1.5 if line.signs & signs.DECISION else 1))
    said = {line: _dated(snapshot, line) for line in decided if not line.is_title and width(line.text) < longest / 20}
    fitting = _fitting(list(said.values()), int(longest * _SHARE_OF_DECISIONS))
    chosen = sorted((line for line in said if said[line] in fitting), key=lambda line: line.entry.occurred_at)
    decisions = _listed("Decisions", [said[line] for line in chosen], longest)
    room = longest - width(prose("\n".join([*decisions, *lessons])))
    arcs = _arcs(snapshot, told, {*repeated, *chosen}, room)
    text = grounded(snapshot, month, "\n".join([*arcs, *decisions, *lessons]).strip(), 0)
    needs = [*cited(text), *told.digests]
    return new_version(snapshot, month, text, needs, EXTRACTIVE)


def _bare(text: str) -> str:
    return re.split("[:：]", text, maxsplit=1)[-1].strip() or text


def read_month(snapshot: Snapshot, month: str) -> Month:
    zone, longest = snapshot.policy.zone, snapshot.policy.distill.digest_length
    start, end = span_of(month, zone)
    told = Month()
    for week in weeks_of(month):
        first, last = span_of(week, zone)
        if digest := latest_summary(snapshot, week):
            text = digest.text
            # An extract of a shared week is only quoted, so that the other month's news leaves this one current.
            if text and (digest.body.get("method") != EXTRACTIVE or (start <= first and last <= end)):
                told.digests.append(digest.id)
        else:  # the month has ended, and its last week has not
            text = compose(read(entries_between(snapshot, max(first, start), min(last, end)), longest), zone, longest)
        found = standing(snapshot, list(snapshot.fetch(cited(text)).values()))
        told.strands += _strands(text, {item.id: item for item in found if start <= item.occurred_at < end})
    for strand in (strand for strand in told.strands if strand.title):
        entries = {line.entry.id: line.entry for line in strand.lines}.values()
        strand.behind = [signs.content(entry.text[:_BEHIND]) for entry in entries]
    lines = told.lines
    for line, shown in zip(lines, signs.signs_of([line.text for line in lines]), strict=True):
        line.signs = shown & ~signs.DECISION if shown & (signs.CARRIED | signs.QUESTION) else shown
    appraise(lines)
    return told


def _strands(digest: str, entries: dict[str, Item]) -> Iterator[Strand]:
    """A strand for each heading or title of a digest, with the statements under it that rest on the entries."""
    strand = Strand()
    for place, written in enumerate(digest.split("\n")):
        body = _LABEL.sub("", written)
        titled = written.startswith("#") or bool(re.fullmatch(r"\*\*.+\*\*", prose(body)))
        if titled:
            yield from [strand] if strand.lines else []
            strand = Strand()
        for statement in statements(body) if not body.startswith(ROUTINE) else ():
            if statement.sources and entries.keys() >= set(statement.sources):
                entry = entries[statement.sources[0]]
                text = statement.text.removeprefix(f"{speaker_of(entry)}: ").rstrip(";")
                text = _DATES.sub("", text).strip("*") if titled else text
                passage = Passage(text, "heading" if titled else "prose", depth=int(titled))
                if text:
                    strand.lines.append(
                        Line(entry, passage, text, 0, signs.content(text), 2 * place, cites=statement.sources)
                    )
                    strand.title = strand.lines[-1] if titled else strand.title
    yield from [strand] if strand.lines else []


def _arcs(snapshot: Snapshot, told: Month, elsewhere: set[Line], room: int) -> list[str]:
    zone = snapshot.policy.zone
    sections = name_sections(find_arcs(told.strands, alike=_ALIKE), told.strands)

    def spans_weeks(lines: Iterable[Line]) -> bool:
        return len({week_of(line.entry.occurred_at, zone) for line in lines}) > 1

    offered = []
    for section in sections:
        across = spans_weeks(strand.lines[0] for strand in section.strands)
        for strand in section.strands:
            # A title comes with its lines. What the digests told at length, or came back to, mattered more.
            lines = [line for line in strand.lines if line is not strand.title]
            weight = math.sqrt(min(len(lines), 6) * len(section.strands)) * (_ACROSS_WEEKS if across else 1)
            for line in lines or strand.lines:
                line.worth *= weight * (_DETAIL if line.signs & signs.HASH else 1) if lines else _BARE_TITLE
                if lines and strand.title:  # beside its title, only what it adds counts
                    line.worth *= (len(line.words - strand.title.words) / max(1, len(line.words))) ** 3
                offered += [line] * (line not in elsewhere)

    def lines_of(chosen: list[Line]) -> list[str]:
        wanted = set(chosen)
        across = [
            s for s in sections if spans_weeks(line for strand in s.strands for line in strand.lines if line in wanted)
        ]
        rest = [strand for section in sections if section not in across for strand in section.strands]
        rest.sort(key=lambda strand: strand.lines[0].entry.occurred_at)
        spanning, others = tell(across, chosen, zone, "###"), tell([Section("", rest)], chosen, zone, "")
        heading = "## Also this month" if spanning else "## What happened"
        return ["## Arcs across weeks", "", *spanning] * bool(spanning) + ["", heading, *others] * bool(others)

    order = ranked(offered, room, heavy=True)

    def fits(chosen: list[Line]) -> bool:
        return width(prose("\n".join(lines_of(chosen)))) < room

    # An arc is named after what is told of it, so it is named again once that is known.
    chosen = fitted(order, fits, 4)
    arcs = [[strand for strand in section.strands if not set(chosen).isdisjoint(strand.lines)] for section in sections]
    sections = name_sections([arc for arc in arcs if arc], told.strands)
    return lines_of(fitted(chosen, fits, 0))


def _dated(snapshot: Snapshot, line: Line) -> Statement:
    label = ", ".join(filter(None, (day_name(day_of(line, snapshot.policy.zone)), speaker_of(line.entry))))
    return Statement(f"{label}: {line.text}", line.sources)


def lessons_within(
    snapshot: Snapshot, period: str, most: int = 40, status: Status | None = None
) -> list[tuple[Lesson, Statement]]:
    """The weightiest lessons that have a root in the period, each in the words of that root."""
    start, end = map(to_micros, span_of(period, snapshot.policy.zone))
    where = f"occurred_at >= ? AND occurred_at < ? AND {unindexed('kind = ?')}"
    found = snapshot.select(where, start, end, "nomination", derived=True)
    found = [item for item in found if not item.body["outside"]]
    lessons = current_lessons(snapshot, status, keys={item.key or "" for item in found})
    chosen = []
    for lesson in [lesson for lesson in lessons if lesson.status != "rejected"][:most]:
        own = [item for item in found if item.key == lesson.key and item.needs_all[0] in lesson.sources]
        if best := max(own, key=lambda item: item.body["wording"] == lesson.text, default=None):
            chosen.append((lesson, Statement(best.body["wording"], (best.needs_all[0],))))
    return chosen


def month_lessons(snapshot: Snapshot, month: str) -> list[Statement]:
    said = [statement for _, statement in lessons_within(snapshot, month)]
    holding = {item.id for item in standing(snapshot, list(snapshot.fetch(s.sources[0] for s in said).values()))}
    return [statement for statement in said if statement.sources[0] in holding]


def _fitting(said: Sequence[Statement], room: int) -> list[Statement]:
    kept = []
    for statement in said:
        if (cost := width(statement.text) + 3) <= room:
            kept.append(statement)
            room -= cost
    return kept


def _listed(title: str, said: Sequence[Statement], room: int) -> list[str]:
    return ["", f"## {title}", *(f"- {statement}" for statement in kept)] if (kept := _fitting(said, room)) else []
