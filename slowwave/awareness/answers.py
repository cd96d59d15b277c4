"""Answers: as a person reads them, and as they are stored."""

from datetime import datetime
from typing import Literal

from slowwave.knowledge.withdrawal import item_states
from slowwave.model.item import Item, make_id
from slowwave.model.kinds.awareness import FiledQuestion, StoredAnswer
from slowwave.model.kinds.knowledge import Review
from slowwave.model.report import Dated, Record, Report, one_line, section
from slowwave.model.times import now
from slowwave.teachers.panel import Consultation, Opinion
from slowwave.warehouse.snapshot import Snapshot

UNKNOWN = "I don't know."


class Citation(Dated):
    id: str
    kind: str
    actor: str | None
    occurred_at: datetime
    text: str

    def __str__(self) -> str:
        return f"{self.day(self.occurred_at)} {self.actor or self.kind}: {one_line(self.text, 160)} [#{self.id}]"


def cite(item: Item, text: str | None = None) -> Citation:
    return Citation(id=item.id, kind=item.kind, actor=item.actor, occurred_at=item.occurred_at, text=text or item.text)


class TeacherAnswer(Record):
    id: str | None
    teacher: str
    answer: str | None
    score: float | None
    scored_by: str | None


class Answer(Report):
    answer: str = UNKNOWN
    status: Literal["answered", "contested", "disputed", "unknown"] = "unknown"
    source: Literal["belief", "memory", "person", "tables", "teacher", "world_model"] | None = None
    confidence: float | None = None  # for a passage: the chance that it is the one that answers
    id: str | None = None  # of the stored answer, to rate it by
    teacher: str | None = None
    trust: float | None = None
    sources: list[str] = []  # ids, then any addresses or files that a teacher gave
    citations: list[Citation] = []
    opinions: list[TeacherAnswer] = []
    related: list[Citation] = []  # other answers in memory; or, where it has none, what is nearest
    question: str | None = None  # the id under which it waits in review
    notes: list[str] = []

    def __str__(self) -> str:
        lines = [self.answer if self.confidence is None else f"{self.answer} ({self.confidence:.0%} sure)"]
        if self.teacher:
            trust = "" if self.trust is None else f", trust {self.trust:.2f}"
            lines += ["", f'So says the teacher "{self.teacher}"{trust}. [#{self.id}]']
            lines += [f"  {source}" for source in self.sources if source != self.id]
        if len(self.opinions) > 1:
            title = "The teachers differ, and nothing shows who is right" if self.status == "disputed" else "Asked"
            lines += section(title, [_opinion_line(opinion) for opinion in self.opinions])
        lines += section("From memory", list(map(str, self.citations)), most=8)
        title = "Also said" if self.source == "memory" else "Nearest in memory"
        lines += section(title, list(map(str, self.related)))
        notes = [*self.notes, *([f"It waits in slowwave review. [#{self.question}]"] if self.question else [])]
        return "\n".join([*lines, *([""] if notes else []), *notes])


def _opinion_line(opinion: TeacherAnswer) -> str:
    score = "" if opinion.score is None or not opinion.answer else f" ({opinion.score:g} by {opinion.scored_by})"
    return f"{opinion.teacher}: {one_line(opinion.answer or 'no answer')}{score}"


def current_answer(snapshot: Snapshot, key: str) -> Item | None:
    """A teacher's latest answer to the question, unless it was withdrawn."""
    earlier = [answer for answer in snapshot.of_kind("answer", key=key) if answer.origin == "teacher" and answer.text]
    states = item_states(snapshot, earlier)
    return next((answer for answer in reversed(earlier) if states[answer.id] == "active"), None)


def taught(
    question: str, key: str, found: Consultation, opinion: Opinion, filed: Item | None, earlier: Item | None
) -> Item:
    """A teacher's word, under its own name.

    Only the chosen answer can be searched for. It closes the `filed` question, or takes the `earlier` answer's place.
    """
    settles, ended = found.settled and opinion is found.chosen, filed or earlier
    # Forgetting the question or the chosen answer must reach this one, which quotes the question too.
    linked = [ended.id] if ended else []
    if found.chosen and opinion is not found.chosen:
        linked.append(make_id("answer", found.chosen.call))
    if linked:
        linked.append(opinion.call or "")  # keeps it valid once the others are superseded
    body = StoredAnswer(
        question=question,
        signature=FiledQuestion.of(filed).signature if filed else "",
        answer=opinion.text or "",
        teacher=opinion.teacher,
        topic=found.topic,
        template=opinion.template,
        call=opinion.call,
        sources=list(opinion.sources),
    )
    return Item(
        id=make_id("answer", opinion.call),
        kind="answer",
        occurred_at=now(),
        origin="teacher",
        actor=f"teacher:{opinion.teacher}",
        text=f"{question}\n{opinion.text}" if settles else "",
        key=key,
        context=filed.context if filed else [],
        target=filed.id if filed else None,
        replaces=ended.id if ended and settles else None,
        needs_any=linked,
        body=body.as_dict(),
    )


def told(snapshot: Snapshot, reviews: list[Item]) -> list[Item]:
    """What people answered in review, as items that recall finds."""
    accepted = [review for review in reviews if Review.of(review).decision == "accept"]
    noted = [(review, note) for review in accepted if (note := Review.of(review).note)]
    questions = snapshot.fetch(review.target or "" for review, _ in noted)
    return [
        Item(
            id=make_id("answer", review.id),
            kind="answer",
            occurred_at=max(review.occurred_at, question.occurred_at),
            origin="person",
            actor=review.actor or review.principal,
            text=f"{question.text}\n{note}",
            key=question.key,
            context=question.context,
            target=question.id,
            needs_all=[review.id],
            needs_any=[review.id, question.id],
            body=StoredAnswer(
                question=question.text,
                answer=note,
                topic=FiledQuestion.of(question).topic,
                signature=FiledQuestion.of(question).signature,
            ).as_dict(),
        )
        for review, note in noted
        if (question := questions.get(review.target or "")) and question.kind == "question"
    ]
