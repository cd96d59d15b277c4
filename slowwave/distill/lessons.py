"""Lessons as they now stand. A lesson's status is computed on reading, from the decisions about it.

A lesson has a key, which begins the ids of all its versions (KEY-v1) and of its nominations (KEY-n...). So a decision
about any version, even an erased one, holds for the lesson.
"""

from collections.abc import Collection, Iterable
from datetime import datetime
from typing import Literal

from slowwave.knowledge.validity import item_states
from slowwave.model.item import Item, make_id
from slowwave.model.kinds.distill import Lesson as Version
from slowwave.model.kinds.distill import LessonDecision, Nomination
from slowwave.model.periods import span_of
from slowwave.model.report import Record
from slowwave.text.citations import Statement
from slowwave.warehouse.filters import Not, Prefix, Range
from slowwave.warehouse.selections import newest_ranked, tally_newest
from slowwave.warehouse.snapshot import Snapshot

Status = Literal["nominated", "permanent", "rejected"]
NOMINATION = Nomination.KIND.name
DECISION = LessonDecision.KIND.name
EDIT = "export-edit"  # the `key` of each entry that came from an edit to exported Markdown
_MOST_TOLD = 6
STATUSES: tuple[Status, ...] = ("permanent", "nominated", "rejected")


class Lesson(Record):
    id: str
    key: str
    text: str
    status: Status
    roots: int
    reasons: list[str]
    weight: float
    context: list[str]
    sources: list[str]
    vouched: bool  # its words are the owner's, or those of a principal with maintain
    outside: bool  # its words come from a tool or a web page
    first_seen: datetime
    last_seen: datetime


def key_of(id: str) -> str:
    return id.rpartition("-")[0]


def decisions(snapshot: Snapshot) -> dict[str, Item]:
    """The decision in force for each lesson that has one. A teacher's never overrides a person's."""
    found = snapshot.find(target=Prefix("lesson-"), kind=("review", DECISION))
    in_force: dict[str, Item] = {}
    for decision in sorted(found, key=lambda decision: not decision.derived):
        if decision.derived or decision.trusted:
            key = key_of(decision.target or "")
            body = LessonDecision.of(decision)
            if key in in_force and body.wording is None and (wording := LessonDecision.of(in_force[key]).wording):
                body.wording = wording
            in_force[key] = decision
    return in_force


def kept_decision(key: str, decision: str, judge: str, at: datetime, cause: object) -> Item:
    body = LessonDecision(decision=decision, judge=judge).as_dict()
    return Item(id=make_id("decision", key, cause), kind=DECISION, occurred_at=at, target=f"{key}-all", body=body)


def status_by(decision: Item | None) -> Status:
    if decision is None:
        return "nominated"
    return "permanent" if LessonDecision.of(decision).decision == "accept" else "rejected"


def latest_versions(snapshot: Snapshot, keys: Iterable[str] | None = None, limit: int = -1) -> list[Item]:
    """The weightiest first."""
    wanted = {} if keys is None else {"key": list(keys)}
    return newest_ranked(snapshot, "lesson", ("weight", "last_seen"), limit, **wanted)


def current_lessons(
    snapshot: Snapshot, status: Status | None = None, *, keys: Iterable[str] | None = None, limit: int | None = None
) -> list[Lesson]:
    """Permanent ones first, then nominations by weight, then rejected ones. With a status or a limit it is quick."""
    decided = decisions(snapshot)
    if keys is None and status in ("permanent", "rejected"):
        keys = [key for key, decision in decided.items() if status_by(decision) == status]
    # Some of the weightiest will turn out to be decided or withdrawn.
    most = 2 * limit + len(decided) if limit is not None and status == "nominated" else -1
    versions = [version for version in latest_versions(snapshot, keys, most) if version.text]
    quoted = snapshot.fetch(id for version in versions for id in version.needs_all[:1])
    states = item_states(snapshot, [*versions, *quoted.values()])
    lessons = []
    for version in versions:
        lesson = _lesson(version, decided.get(version.key or ""))
        # A permanent lesson outlasts the tidying of its journal, but not a retraction.
        allowed = ("active", "superseded") if lesson.status == "permanent" else ("active",)
        holds = states[version.id] == "active" and states.get(version.needs_all[0]) in allowed
        if holds and status in (None, lesson.status):
            lessons.append(lesson)
    return sorted(lessons, key=lambda lesson: STATUSES.index(lesson.status))[:limit]


def worth_telling(snapshot: Snapshot, context: Collection[str] | None) -> list[Lesson]:
    """The nominations that a briefing may show before anyone has decided: those that their writer called a lesson."""
    found = [
        lesson
        for lesson in current_lessons(snapshot, "nominated", limit=10 * _MOST_TOLD)
        if {"marked", "judged"} & set(lesson.reasons) and not lesson.outside
    ]
    return [each for each in found if context is None or not each.context or set(each.context) & set(context)][
        :_MOST_TOLD
    ]


def lessons_within(
    snapshot: Snapshot, period: str, most: int = 40, status: Status | None = None
) -> list[tuple[Lesson, Statement]]:
    """The weightiest lessons that have a root in the period, each in the words of that root."""
    start, end = span_of(period, snapshot.policy.zone)
    dated = snapshot.find(occurred_at=Range(since=start, before=end), kind=NOMINATION, derived=True)
    found = [item for item in dated if not Nomination.of(item).outside]
    lessons = current_lessons(snapshot, status, keys={item.key or "" for item in found})
    chosen = []
    for lesson in [lesson for lesson in lessons if lesson.status != "rejected"][:most]:
        own = [item for item in found if item.key == lesson.key and item.needs_all[0] in lesson.sources]
        if best := max(own, key=lambda item: Nomination.of(item).wording == lesson.text, default=None):
            chosen.append((lesson, Statement(Nomination.of(best).wording, (best.needs_all[0],))))
    return chosen


def count_lessons(snapshot: Snapshot, status: Status) -> int:
    """As of the last cycle: nominations whose roots were withdrawn since are still counted."""
    if status != "nominated":
        return len(current_lessons(snapshot, status))
    return tally_newest(snapshot, "lesson", needs_all=Not(None), key=Not(list(decisions(snapshot))))


def _lesson(version: Item, decision: Item | None) -> Lesson:
    body = Version.of(version)
    wording = LessonDecision.of(decision).wording if decision else None
    return Lesson(
        id=version.id,
        key=version.key or "",
        text=wording or version.text,
        status=status_by(decision),
        context=version.context,
        sources=list(dict.fromkeys(version.sources)),
        roots=body.roots,
        reasons=body.reasons,
        weight=body.weight,
        vouched=body.vouched,
        outside=body.outside,
        first_seen=datetime.fromisoformat(body.first_seen),
        last_seen=datetime.fromisoformat(body.last_seen),
    )
