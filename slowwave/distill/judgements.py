"""A judge's answer becomes a summary, decisions and nominations, which then face the gate as one."""

import re
from dataclasses import dataclass, field, replace

from slowwave.distill import signs
from slowwave.distill.candidates import limits, require_finished
from slowwave.distill.grounds import faults
from slowwave.distill.lessons import Lesson, current_lessons, kept_decision, key_of
from slowwave.distill.nominations import known_wordings, lessons_from
from slowwave.distill.sightings import Sighting, meaning, with_signs
from slowwave.distill.summaries import JUDGED, entries_between, latest_summary, new_version, still_active
from slowwave.knowledge.validity import validities
from slowwave.model.errors import NotAllowedError, SlowwaveError
from slowwave.model.item import Item, make_id
from slowwave.model.kinds.distill import JudgedLine, Summary
from slowwave.model.periods import span_of
from slowwave.text.citations import cited, prose
from slowwave.text.cues import cues
from slowwave.text.passages import unmarked, width
from slowwave.warehouse.snapshot import Snapshot

_DECISION = re.compile(r"\W*(accept|reject)\W*?[:：]?\W*?\[#lesson-", re.IGNORECASE)
_FENCED = re.compile(r"\A```\w*\n(.*)\n```\s*\Z", re.DOTALL)
_FAULTS_SHOWN = 12


class RefusedError(SlowwaveError):
    """The gate refused a summary. The message names each faulty line."""

    def __init__(self, period: str, reasons: list[str], lines: dict[int, str] | None = None):
        shown = reasons[:_FAULTS_SHOWN]
        if len(reasons) > _FAULTS_SHOWN:
            shown.append(f"and {len(reasons) - _FAULTS_SHOWN:,} more")
        super().__init__("\n  ".join([f"The summary of {period} was refused, and nothing was stored:", *shown]))
        self.reasons, self.lines = reasons, lines or {}


@dataclass
class Judgement:
    summary: Item
    decided: dict[str, tuple[Lesson, str]] = field(default_factory=dict)  # by key: accept or reject
    nominated: list[Sighting] = field(default_factory=list)
    undecided: list[str] = field(default_factory=list)  # the ids of lessons that its judge may not decide

    def without_authority(self, snapshot: Snapshot) -> "Judgement":
        """Without `maintain`, a judge decides no lesson, and cannot replace another's summary that still holds."""
        earlier = latest_summary(snapshot, self.summary.key or "")
        if earlier and earlier.id != self.summary.id and Summary.of(earlier).method == JUDGED:
            judge = Summary.of(earlier).judge
            if judge != Summary.of(self.summary).judge and validities(snapshot, [earlier])[earlier.id] == "current":
                raise NotAllowedError(
                    f"{judge} has judged {earlier.key}; replacing that needs the maintain permission."
                )
        return replace(self, decided={}, undecided=[lesson.id for lesson, _ in self.decided.values()])

    def supported(self) -> "Judgement":
        """Records that a teacher found each line supported by its sources."""
        body = {**self.summary.body, "checks": ["sources", "support"]}
        return replace(self, summary=replace(self.summary, body=body))

    def items(self, snapshot: Snapshot, judge: str) -> list[Item]:
        """Everything to store."""
        decisions = [
            kept_decision(key, decision, judge, snapshot.clock, (self.summary.id, decision))
            for key, (_, decision) in self.decided.items()
        ]
        return [self.summary, *decisions, *judged_lessons(snapshot, self.nominated)]


def judged_lessons(snapshot: Snapshot, sightings: list[Sighting]) -> list[Item]:
    known = known_wordings(snapshot) if with_signs(sightings) else None
    found = [(known.key_for(s.wording, bool(s.signs & signs.NEGATIVE), False), s) for s in sightings if known]
    return lessons_from(snapshot, found)


def lines_of(answer: str) -> list[str]:
    answer = re.sub(r"\r\n?", "\n", answer).replace("\xa0", " ").removeprefix("\ufeff")
    return _FENCED.sub(r"\n\1", answer.rstrip()).split("\n")


def set_aside(snapshot: Snapshot, period: str, line: str, fault: str) -> Item:
    """For the gate to refuse, which puts the line and its fault in quarantine."""
    current = latest_summary(snapshot, period)
    return Item(
        id=make_id("judged_line", period, line, fault),
        kind=JudgedLine.KIND.name,
        occurred_at=span_of(period, snapshot.policy.zone)[0],
        text=line,
        key=period,
        target=current.id if current else period,
        needs_all=list(snapshot.fetch(cited(line))),
        body=JudgedLine(fault=fault).as_dict(),
    )


def read_judgement(snapshot: Snapshot, period: str, answer: str, judge: str) -> Judgement:
    """Raises RefusedError with all that is wrong, by the line numbers of the answer."""
    require_finished(snapshot, period)
    lines, wrong = lines_of(answer), list[tuple[int, str]]()
    decided: dict[str, tuple[Lesson, str]] = {}
    for number, line in enumerate(lines, 1):
        if decision := _DECISION.match(line):
            lessons = {lesson.key: lesson for lesson in current_lessons(snapshot, keys=map(key_of, cited(line)))}
            decided |= {key: (lesson, decision[1].lower()) for key, lesson in lessons.items()}
            wrong += [(number, f'judges "{id}", which is no lesson') for id in cited(line) if key_of(id) not in lessons]
            lines[number - 1] = ""
    body, zone = "\n".join(lines), snapshot.policy.zone
    sources = snapshot.fetch(cited(body), any_time=True)
    size = pieces = 0
    for entry in (entry for chunk in entries_between(snapshot, *span_of(period, zone)) for entry in chunk):
        size += len(entry.text)
        pieces += entry.text.count("\n") + 1 if entry.kind == "note" else 1
    wrong += faults(body, period, sources, zone, pieces, worded=True)
    fallen = {id for id, item in sources.items() if item.kind != "erased"}
    fallen -= {item.id for item in still_active(snapshot, list(sources.values()))}
    for number, line in enumerate(lines, 1):
        wrong += [(number, f'cites "{id}", which was retracted or replaced') for id in cited(line) if id in fallen]
    reasons = [f"line {number} {fault}" for number, fault in sorted(wrong)]
    text = re.sub(r"\n{3,}", "\n\n", body).strip()
    limit, longest = limits(snapshot, period, size)
    if len(words := prose(text)) > limit:
        reasons.append(f"it has {len(words):,} characters, citations aside, and may have {limit:,}")
    elif width(words) > longest:
        reasons.append(f"it is {width(words):,} long, with each Chinese character as two, and may be {longest:,}")
    if reasons:
        raise RefusedError(period, reasons, dict(wrong))
    summary = new_version(
        snapshot, period, text, cited(text), JUDGED, judge=judge, characters=size, countable=pieces, checks=["sources"]
    )
    earlier = latest_summary(snapshot, period)
    if earlier and earlier.text == text and Summary.of(earlier).method == JUDGED and _sees_all(snapshot, earlier):
        summary = earlier
    return Judgement(summary, decided, _nominated(lines, sources))


def _sees_all(snapshot: Snapshot, summary: Item) -> bool:
    span = span_of(summary.key or "", snapshot.policy.zone)
    return next(entries_between(snapshot, *span, Summary.of(summary).coverage.last_event), None) is None


def _nominated(lines: list[str], sources: dict[str, Item]) -> list[Sighting]:
    found = []
    for line in lines:
        text = unmarked(prose(line)).lstrip("-*+ ")
        if (mark := re.match(cues("distill")["marks"]["lead_in"], text)) and mark.end() < 24:
            wording = text[mark.end() :].strip()
            roots = [sources[id] for id in cited(line) if not sources[id].derived]
            found += [Sighting(root, wording, "judged") for root in roots if len(meaning(wording)) >= 2]
    return found
