"""MEMORY.md: what an agent should read first, chosen to fit what its host will load."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from slowwave.distill import signs
from slowwave.distill.essentials import LESSONS
from slowwave.distill.extracts import read
from slowwave.distill.lessons import Lesson, count_lessons, current_lessons
from slowwave.distill.quotations import dated
from slowwave.distill.selection import ranked, reads_alone, shortlist
from slowwave.distill.summaries import ENTRIES, still_active
from slowwave.distill.work import without_customers
from slowwave.export.blocks import inert
from slowwave.export.pages import active_lines, page_name
from slowwave.knowledge.constraints import constraints_in_force
from slowwave.model.item import Item
from slowwave.model.kinds.distill import Edit
from slowwave.model.periods import span_of, tier_of, week_of
from slowwave.model.report import counted, one_line
from slowwave.playbook.outline import handoffs, known_commands, known_traps
from slowwave.text.citations import cite, cited, prose
from slowwave.warehouse.filters import Range
from slowwave.warehouse.selections import find_any
from slowwave.warehouse.snapshot import Snapshot

MOST_LINES, MOST_BYTES = 200, 25_000
_NOMINATIONS, _LONGEST_LESSON = 15, 600
_RECENT_ENTRIES, _RECENT_CHARACTERS = 1000, 200_000  # how much of this week is read
_A_DAY_OLDER, _TITLE = 0.8, 0.3  # what a line's worth is multiplied by
_FRAME_LINES, _FRAME_BYTES = 6, 500  # the markers, and a little for the user to add before the next export
_PREFACE = (
    "Kept by slowwave. Edit a line, or delete a lesson, and it takes that in as your correction. "
    "`slowwave expand ID` opens a citation."
)


@dataclass
class Part:
    """A section. Its lines are taken in the order of `wanted`, and shown in their own."""

    title: str
    noun: str
    rest: str  # where to find what is left out
    share: float  # of the room, before any part gets more
    lines: list[str] = field(default_factory=list)
    wanted: list[list[int]] = field(default_factory=list)  # each statement's line, after the headings above it
    total: int = 0
    shown: set[int] = field(default_factory=set)
    taken: int = 0

    def take(self, lines: float, size: float) -> tuple[int, int]:
        """Adds statements while they fit, and returns the lines and bytes that they took."""
        used_lines = used_bytes = 0
        for group in self.wanted:
            if group[-1] in self.shown:
                continue
            new = [self.lines[place] for place in group if place not in self.shown]
            if not self.shown:
                new += ["", f"## {self.title}"]
            cost = sum(len(line.encode()) + 2 for line in new)
            if used_lines + len(new) <= lines and used_bytes + cost <= size:
                self.shown.update(group)
                used_lines, used_bytes = used_lines + len(new), used_bytes + cost
        self.taken = sum(group[-1] in self.shown for group in self.wanted)
        return used_lines, used_bytes


def parts_of(snapshot: Snapshot, summaries: Mapping[str, Item], corrections: Sequence[Item]) -> list[Part]:
    permanent = current_lessons(snapshot, "permanent")
    # A tool or a web page may nominate, but its words are not put before the agent until someone accepts them.
    nominated = [
        lesson for lesson in current_lessons(snapshot, "nominated", limit=3 * _NOMINATIONS) if not lesson.outside
    ]
    nominations = Part("Nominated lessons", "nominated lesson", "`slowwave lessons`", 0.13)
    parts = [
        *_playbook(snapshot),
        _listed(
            Part("Permanent lessons", "permanent lesson", "`slowwave lessons --status permanent`", 0.6),
            [_lesson(lesson) for lesson in permanent],
        ),
        _listed(
            Part("Your corrections, until the next cycle", "correction", "`slowwave sleep`", 0.1),
            [f"- {one_line(Edit.of(item).edit, 400)} {cite([item.id])}" for item in corrections],
        ),
        _listed(
            nominations,
            [_lesson(lesson) for lesson in nominated[:_NOMINATIONS]],
        ),
        _this_week(snapshot),
    ]
    nominations.total = max(nominations.total, count_lessons(snapshot, "nominated"))
    for tier, name, share in (("week", "Latest digest", 0.27), ("month", "Latest essential", 0.35)):
        if period := max((period for period in summaries if tier_of(period) == tier), default=None):
            link = f"[{period}]({page_name(period)})"
            lines = active_lines(snapshot, summaries[period])
            # The lessons of an essential stand above already, with their present status.
            lines = lines[: lines.index(LESSONS)] if LESSONS in lines else lines
            parts.append(_summary(Part(f"{name}: {link}", "line", link, share), lines))
    return parts


def _playbook(snapshot: Snapshot) -> list[Part]:
    sections = [
        ("Standing rules", "standing rule", "wake", 0.15, constraints_in_force(snapshot, None)),
        ("Commands", "command", "playbook", 0.1, known_commands(snapshot, None)),
        ("Known traps", "trap", "playbook", 0.08, known_traps(snapshot, None)),
        ("Handoff", "handoff", "playbook", 0.1, handoffs(snapshot, None)),
    ]
    return [
        _listed(Part(title, noun, f"`slowwave {command}`", share), list(map(_entry, items)))
        for title, noun, command, share, items in sections
    ]


def _entry(item: Item) -> str:
    where = f"In {', '.join(item.context)}: " if item.context else ""
    return f"- {where}{one_line(item.text, 2 * _LONGEST_LESSON)} {cite([item.id])}"


def _lesson(lesson: Lesson) -> str:
    where = f" (in {', '.join(lesson.context)})" if lesson.context else ""
    why = ", ".join([*lesson.reasons, f"{lesson.roots} roots"] if lesson.roots > 1 else lesson.reasons)
    mark = f" (unconfirmed: {why})" if lesson.status == "nominated" else ""
    return f"- {one_line(lesson.text + where, _LONGEST_LESSON)}{mark} {cite([lesson.id])}"


def _listed(part: Part, lines: list[str]) -> Part:
    part.lines, part.wanted, part.total = list(map(inert, lines)), [[place] for place in range(len(lines))], len(lines)
    return part


def _this_week(snapshot: Snapshot) -> Part:
    zone = snapshot.policy.zone
    week = week_of(snapshot.clock, zone)
    so_far = Range(since=span_of(week, zone)[0])
    latest = find_any(snapshot, ENTRIES, occurred_at=so_far, derived=False, order="-occurred_at", limit=_RECENT_ENTRIES)
    entries, size = [], 0
    for entry in without_customers(snapshot, latest):
        entries.append(entry)
        if (size := size + len(entry.text)) > _RECENT_CHARACTERS:
            break
    part = Part(f"This week so far: {week}", "line", "this week, `slowwave recall`", 0.25)
    if not entries:
        return part
    lines = read([still_active(snapshot, entries)], MOST_BYTES).lines
    lines = [line for line in lines if line.passage.form != "heading" or reads_alone(line)]
    for line in lines:
        line.worth *= _A_DAY_OLDER ** (snapshot.clock - line.entry.occurred_at).days * (_TITLE if line.is_title else 1)
    best = ranked(shortlist(lines, 4000), 6000, heavy=len(lines) > MOST_LINES)
    places = {line: place for place, line in enumerate(filter(set(best).__contains__, lines))}
    part.lines = [inert(f"- {dated(line, zone)}") for line in places]
    part.wanted, part.total = [[places[line]] for line in best], len(lines)
    return part


def _summary(part: Part, lines: list[str]) -> Part:
    """The first statement of every section, then the second, and so on; what is kept word for word goes sooner."""
    part.lines = [f"#{line}" if line.startswith("#") else line for line in lines if line.strip()]
    shown = signs.signs_of(list(map(prose, part.lines)), signs.VERBATIM) if part.lines else []
    above: list[tuple[int, int]] = []  # the level and place of each heading or title that the line stands under
    turns, turn = [], 0
    for place, line in enumerate(part.lines):
        level = len(line) - len(line.lstrip("#")) or (8 if line.startswith(" ") else 7)
        above = [(outer, at) for outer, at in above if outer < level] + [(level, place)]
        turn = 0 if level < 7 else turn + 1
        if cited(line):
            turns.append((turn - 1.5 if shown[place] else turn, [at for _, at in above]))
    part.wanted, part.total = [group for _, group in sorted(turns, key=lambda pair: pair[0])], len(turns)
    return part


def index_page(parts: Sequence[Part], periods: Sequence[str], around: str = "") -> str:
    """The block, in what room the user's own text `around` it leaves."""
    lines = MOST_LINES - _FRAME_LINES - around.count("\n") - (2 if around else 0)
    size = MOST_BYTES - _FRAME_BYTES - len(around.encode(errors="replace")) - 4
    head, older = ["# Memory", "", _PREFACE], _older(periods)
    for part in parts:
        part.shown, part.taken = set(), 0
    # Room is kept for the longest that the closing lines could be.
    fixed = [*head, *older, "", _left_out(parts)]
    lines, size = lines - len(fixed), size - sum(len(line.encode()) + 2 for line in fixed)
    if lines < 0 or size < 0:
        return "Left out, as this file is full: everything. Run `slowwave wake`."
    room = (lines, size)
    for first_round in (True, False):
        for part in parts:
            share = part.share if first_round else 1
            used = part.take(min(lines, room[0] * share), min(size, room[1] * share))
            lines, size = lines - used[0], size - used[1]
    text = list(head)
    for part in (part for part in parts if part.shown):
        text += ["", f"## {part.title}", *(part.lines[place] for place in sorted(part.shown))]
    return "\n".join([*text, *older, "", _left_out(parts)]).strip()


def _older(periods: Sequence[str]) -> list[str]:
    links = []
    for tier, name, folder in (("week", "Digests", "digests/"), ("month", "Essentials", "essential/")):
        if own := [period for period in periods if tier_of(period) == tier]:
            latest = ", ".join(f"[{period}]({page_name(period)})" for period in own[:-5:-1])
            more = f", and {len(own) - 4:,} more in [{folder}]({folder})" if len(own) > 4 else ""
            links.append(f"{name}: {latest}{more}.")
    return ["", " ".join(links)] if links else []


def _left_out(parts: Sequence[Part]) -> str:
    missing = [f"{counted(p.total - p.taken, p.noun)} ({p.rest})" for p in parts if p.total > p.taken]
    return f"Left out to fit: {'; '.join(missing)}." if missing else ""
