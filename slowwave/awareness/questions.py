"""Questions are filed once, stay open until answered, dismissed or moot, and are ranked by expected value."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from datetime import datetime, timedelta
from typing import Literal

from slowwave.awareness import gaps
from slowwave.awareness.answers import current_answer
from slowwave.awareness.gap import Gap
from slowwave.awareness.trying import failed_suggestions
from slowwave.awareness.world import WorldModel
from slowwave.knowledge.validity import item_states
from slowwave.model.item import Item, make_id
from slowwave.model.kinds.awareness import FiledQuestion, StoredAnswer, StoredFrame
from slowwave.model.report import Record, one_line
from slowwave.session import Session
from slowwave.warehouse import inbox
from slowwave.warehouse.snapshot import Snapshot

Route = Literal["teacher", "world_model", "person"]
_PERSON = 0.5  # the chance that a person answers, net of their trouble
_ENOUGH_CASES = 3
_MOST_FAILURES = 3
_PATIENCE = timedelta(hours=1)  # before a teacher that failed is asked the same again


class Question(Record):
    id: str
    text: str
    gap: str
    route: Route
    value: float  # what an answer is worth, times the chance of getting one
    sources: list[str]
    asked_at: datetime
    waiting: bool  # nothing more can be done for it now

    def __str__(self) -> str:
        return f"{one_line(self.text, 240)} [#{self.id}; for the {self.route.replace('_', ' ')}]"


def question_id(key: str) -> str:
    return make_id("question", key)


def file_gaps(session: Session, snapshot: Snapshot, found: Iterable[Gap]) -> None:
    """A gap that was ever asked about is left alone, whatever became of its question."""
    items = [_as_question(gap, snapshot.clock) for gap in found]
    known = snapshot.fetch((item.id for item in items), any_time=True)
    if new := [item for item in items if item.id not in known]:
        # Not `record`: if another process has just filed the same question, that is no error.
        inbox.append(session.space, new, session.require("observe"))


def _as_question(gap: Gap, at: datetime) -> Item:
    body = FiledQuestion(
        gap=gap.kind,
        stake=round(gap.stake, 3),
        topic=gap.topic,
        private=gap.private,
        tool=gap.tool,
        signature=gap.signature,
    )
    id = question_id(gap.key)
    return Item(
        id=id,
        kind="question",
        occurred_at=at,
        text=gap.text,
        key=gap.key,
        context=[gap.project] if gap.project else [],
        needs_any=list(gap.inputs),
        body=body.as_dict(),
    )


def reopen(session: Session, snapshot: Snapshot, key: str, cause: str, text: str | None = None) -> None:
    """Asks again what a teacher answered, now that the answer will not do. What a person decided stays decided."""
    if not (asked := snapshot.of_kind("question", key=key)) or snapshot.targeting([asked[-1].id], "review"):
        return
    last = asked[-1]
    if any(closer.origin == "teacher" for closer in snapshot.replacing([last.id])):
        # It cites the first, so that forgetting that one reaches it.
        inputs = [*last.needs_any, last.id, cause]
        again = replace(last, id=make_id("question", last.id), occurred_at=snapshot.clock, needs_any=inputs)
        again.text = text or last.text
        inbox.append(session.space, [again], session.require("observe"))


def unanswered(snapshot: Snapshot, key: str | None = None) -> list[Item]:
    asked = snapshot.of_kind("question", key=key)
    states = item_states(snapshot, asked)
    decided = {review.target for review in snapshot.targeting(states, "review")}
    return [question for question in asked if states[question.id] == "active" and question.id not in decided]


def survey(session: Session, snapshot: Snapshot, *, has_teachers: bool) -> None:
    """Closes the questions that have become moot, and files the weightiest new gaps that there is room for."""
    found = {kind: list({gap.key: gap for gap in finder(snapshot)}.values()) for kind, finder in gaps.FINDERS.items()}
    waiting = unanswered(snapshot)
    if closed := closures(snapshot, waiting, found):
        inbox.append(session.space, closed, session.require("observe"))
    moot = {closure.replaces for closure in closed}
    room = Counter(dict.fromkeys(found, snapshot.policy.awareness.open_questions))
    room.subtract(FiledQuestion.of(question).gap for question in waiting if question.id not in moot)
    recurring = {gap.tool for gap in found["recurring_error"]}
    found["surprise"] = [gap for gap in found["surprise"] if gap.tool not in recurring]
    chosen: list[Gap] = []
    for kind, some in found.items():
        known = snapshot.fetch((question_id(gap.key) for gap in some), any_time=True)
        new = [gap for gap in some if question_id(gap.key) not in known and (has_teachers or not gap.for_a_teacher)]
        chosen += sorted(new, key=lambda gap: -gap.stake)[: max(0, room[kind])]
    file_gaps(session, snapshot, chosen)
    for gap in found["unmended_failure"]:
        _ask_for_another_fix(session, snapshot, gap)


def _ask_for_another_fix(session: Session, snapshot: Snapshot, gap: Gap) -> None:
    """Once every suggestion has failed. The question names them, or a teacher would give the same again."""
    if (failed := failed_suggestions(snapshot, gap.key)) and not current_answer(snapshot, gap.key):
        tried = " ".join(f'"{one_line(StoredAnswer.of(each).answer, 300)}"' for each in failed[-_MOST_FAILURES:])
        reopen(session, snapshot, gap.key, failed[-1].id, f"{gap.text} This was tried, and did not help: {tried}")


def closures(snapshot: Snapshot, waiting: list[Item], found: Mapping[str, list[Gap]] | None = None) -> list[Item]:
    """A record for each question whose gap has closed by itself.

    A cycle has not `found` the gaps beforehand. Its records go to another table, and so need other ids.
    """
    kinds = {FiledQuestion.of(question).gap for question in waiting} & gaps.CLOSING.keys()
    still = {gap.key for kind in kinds for gap in (found[kind] if found else gaps.CLOSING[kind](snapshot))}
    return [
        Item(
            id=make_id("moot", question.id, bool(found)), kind="moot", occurred_at=snapshot.clock, replaces=question.id
        )
        for question in waiting
        if FiledQuestion.of(question).gap in kinds and question.key not in still
    ]


def ranked(snapshot: Snapshot, model: WorldModel, best_trust: Callable[[str], float | None]) -> list[Question]:
    """The open questions, most valuable first. `best_trust` gives None for a topic that no teacher takes."""
    waiting = unanswered(snapshot)
    history: defaultdict[str | None, list[Item]] = defaultdict(list)
    for record in snapshot.targeting((question.id for question in waiting), "frame", "failed_recall"):
        history[record.target].append(record)
    found = [
        _weighed(item, history[item.id], model, best_trust(FiledQuestion.of(item).topic), snapshot.clock)
        for item in waiting
    ]
    return sorted(found, key=lambda question: (-question.value, question.asked_at, question.id))


def _weighed(item: Item, history: list[Item], model: WorldModel, trust: float | None, clock: datetime) -> Question:
    filed = FiledQuestion.of(item)
    results = Counter(StoredFrame.of(record).result for record in history if record.kind == "frame")
    misses = sum(record.kind == "failed_recall" for record in history)
    stake = 1 - (1 - filed.stake) ** max(1, misses)
    route: Route
    if filed.gap == "surprise" and model.record(filed.tool or "")[0] >= _ENOUGH_CASES:
        route, chance, waiting = "world_model", 1.0, False
    elif trust is None or filed.private or results["unknown"] or results["failed"] >= _MOST_FAILURES:
        route, chance, waiting = "person", _PERSON, bool(results["referred"] or results["unknown"])
    else:
        lately = (record for record in history if clock - record.occurred_at < _PATIENCE)
        route, chance, waiting = "teacher", trust, any(StoredFrame.of(r).result in ("failed", "spent") for r in lately)
    return Question(
        id=item.id,
        text=item.text,
        gap=filed.gap,
        route=route,
        value=round(stake * chance, 3),
        sources=item.needs_any,
        asked_at=item.occurred_at,
        waiting=waiting,
    )
