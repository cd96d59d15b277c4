"""The next version of a month's essential, made from the digests of its weeks."""

import math
from collections.abc import Iterable, Sequence
from datetime import tzinfo

from slowwave.distill import signs
from slowwave.distill.digests import amend, grounded
from slowwave.distill.layout import Telling, Told
from slowwave.distill.lessons import lessons_within
from slowwave.distill.lines import Line
from slowwave.distill.months import Month, digests_under, read_month
from slowwave.distill.quotations import dated
from slowwave.distill.selection import fitted, ranked, reads_alone
from slowwave.distill.summaries import EXTRACTIVE, latest_summaries, new_version, still_active
from slowwave.distill.work import work_digest
from slowwave.model.item import Item
from slowwave.model.periods import span_of, week_of
from slowwave.text.citations import Statement, cited, prose
from slowwave.text.passages import width
from slowwave.warehouse.snapshot import Snapshot

LESSONS = "## Lessons nominated"
_SHARE_OF_LESSONS, _SHARE_OF_DECISIONS = 0.18, 0.18
_LONGEST_LINE = 200  # a longer one is detail

# What a line's worth is multiplied by.
_ACROSS_WEEKS, _BARE_TITLE, _DETAIL, _DECIDED, _BEST_OF_ARC = 1.5, 0.06, 0.4, 3, 2.5


def essential_of(snapshot: Snapshot, period: str) -> Item:
    latest, zone, longest = latest_summaries(snapshot), snapshot.policy.zone, snapshot.policy.distill.essential_length
    if period in latest and (amended := amend(snapshot, latest[period])):
        return amended
    month = read_month(snapshot, period)
    lessons = _fitting(_lessons(snapshot, period), int(longest * _SHARE_OF_LESSONS))
    lines = [line for line in month.lines if _lasts(line) and not any(_tells(line, lesson) for lesson in lessons)]
    decisions = _decisions(lines, zone, int(longest * _SHARE_OF_DECISIONS))
    closing = [*_listed("## Decisions", decisions.values()), *_listed(LESSONS, lessons)]
    room = longest - width(prose("\n".join(closing)))
    work = work_digest(snapshot, month.coding, span_of(period, zone), room * 2 // 3 if lines else room)
    arcs = _arcs(month, [line for line in lines if line not in decisions], zone, room - width(prose(work)))
    text = grounded(snapshot, period, "\n".join([work, "", *arcs, *closing]).strip())
    return new_version(snapshot, period, text, [*cited(text), *digests_under(period, latest, zone)], EXTRACTIVE)


def _lessons(snapshot: Snapshot, period: str) -> list[Statement]:
    said = [statement for _, statement in lessons_within(snapshot, period)]
    holding = {item.id for item in still_active(snapshot, list(snapshot.fetch(s.sources[0] for s in said).values()))}
    return [statement for statement in said if statement.sources[0] in holding]


def _lasts(line: Line) -> bool:
    """Questions, and what was said of the listener, mean little a month later."""
    return reads_alone(line) and (bool(line.signs & signs.VERBATIM) or not line.signs & (signs.QUESTION | signs.OTHER))


def _tells(line: Line, lesson: Statement) -> bool:
    return bool(line.signs & signs.MARKED) and (lesson.text in line.text or line.text in lesson.text)


def _decisions(lines: Sequence[Line], zone: tzinfo, room: int) -> dict[Line, Statement]:
    """What was decided, and then how people said that things must be done, in the order of time."""
    orders = {line for line in lines if line.signs & signs.ORDER and line.signs & (signs.ADVICE | signs.NEGATIVE)}
    decided = [line for line in lines if (line.signs & signs.DECISION or line in orders) and not line.is_title]
    decided.sort(key=lambda line: -line.worth * (_DECIDED if line.signs & signs.DECISION else 1))
    said = {line: dated(line, zone) for line in decided if width(line.text) < room / 4}
    fitting = _fitting(said.values(), room)
    return {line: said[line] for line in sorted(said, key=lambda line: line.entry.occurred_at) if said[line] in fitting}


def _arcs(month: Month, offered: list[Line], zone: tzinfo, room: int) -> list[str]:
    stories = Telling(month.strands, zone)

    def spans_weeks(told: Told) -> bool:
        weeks = {week_of(line.entry.occurred_at, zone) for _, lines in told for line in lines}
        return len(weeks) > 1 and stories.is_story(told)

    for told in stories.told(offered):
        # What the digests came back to, or told at length, mattered more.
        weight = len(told) ** 0.7 * (_ACROSS_WEEKS if spans_weeks(told) else 1)
        for strand, lines in told:
            for line in lines:
                line.worth *= weight * math.sqrt(min(len(lines), 6)) * _in_a_month(line, strand.title)
        # Titles alone would make a table of contents.
        if len(told) > 1 and (said := [line for _, lines in told for line in lines if not line.is_title]):
            max(said, key=lambda line: line.worth).worth *= _BEST_OF_ARC

    def lines_of(chosen: list[Line]) -> list[str]:
        arcs: dict[bool, list[Told]] = {True: [], False: []}
        for told in stories.told(chosen):
            arcs[spans_weeks(told)].append(told)
        across, others = stories.sections(arcs[True], "###"), stories.sections(arcs[False], "###")
        text = ["## Arcs across weeks", *across] if across else []
        if others:
            text += ["", "## Within a week" if across else "## What happened", *others]
        return text

    order = ranked(offered, room, heavy=True)
    return lines_of(fitted(order, lambda chosen: (width(prose("\n".join(lines_of(chosen)))) + 1) / room))


def _in_a_month(line: Line, title: Line | None) -> float:
    """Commits, lessons and the day's orders are detail here. Beside its title, only what a line adds counts."""
    if line is title:
        return _BARE_TITLE
    adds = len(line.words - title.words) / max(1, len(line.words)) if title and title.is_title else 1
    return adds**2 * (
        _DETAIL if line.signs & (signs.HASH | signs.MARKED | signs.ORDER) or width(line.text) > _LONGEST_LINE else 1
    )


def _fitting(said: Iterable[Statement], room: int) -> list[Statement]:
    kept = []
    for statement in said:
        if (cost := width(statement.text) + 3) <= room:
            kept.append(statement)
            room -= cost
    return kept


def _listed(heading: str, said: Iterable[Statement]) -> list[str]:
    return ["", heading, *bullets] if (bullets := [f"- {statement}" for statement in said]) else []
