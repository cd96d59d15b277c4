"""Answers a question: from memory, else from a teacher, else by leaving it for the person."""

import hashlib
import uuid
from collections.abc import Sequence
from dataclasses import dataclass

from slowwave.awareness import gaps, knowing
from slowwave.awareness.answers import Answer, TeacherAnswer, cite, taught
from slowwave.awareness.knowing import Asked
from slowwave.awareness.questions import Question, file_gaps, question_id, unanswered
from slowwave.model.errors import BadInputError, NotAllowedError
from slowwave.model.item import Item, make_id
from slowwave.model.times import now
from slowwave.rules.credentials import redact
from slowwave.rules.world import WorldModel
from slowwave.session import Session
from slowwave.teachers import Media, wording
from slowwave.teachers.panel import Panel
from slowwave.teachers.record import learned_trust
from slowwave.warehouse.snapshot import Snapshot

LONGEST_QUESTION = 8000


@dataclass(frozen=True)
class Inquired:
    answer: Answer
    result: str  # remembered, answered, unknown, failed, spent or referred
    question: str | None = None  # the id of the question item, if there is one


def checked_question(text: str) -> str:
    if not text.strip():
        raise BadInputError("The question is empty.")
    if len(text) > LONGEST_QUESTION:
        raise BadInputError(f"The question has {len(text):,} characters; the most is {LONGEST_QUESTION:,}.")
    return redact(text.encode(errors="replace").decode().strip())


def report_miss(session: Session, snapshot: Snapshot, asked: Asked, private: bool) -> str:
    """Files the question, or adds to its weight if it is already there. Returns its id."""
    gap = gaps.failed_recall(asked.text, private)
    file_gaps(session, snapshot, [gap])
    id = question_id(gap.key)
    session.record(
        "observe", Item(id=f"miss-{uuid.uuid4().hex[:14]}", kind="failed_recall", occurred_at=now(), target=id)
    )
    return id


@dataclass(frozen=True)
class Inquiry:
    session: Session
    panel: Panel

    def ask(self, asked: Asked, *, compare: bool = False, only: Sequence[str] = (), fresh: bool = False) -> Inquired:
        """Asking for a comparison, a teacher or a fresh answer skips all of memory but its beliefs."""
        self._check_names(only)
        insists, topic = compare or fresh or bool(only), wording.topic_of(asked.text)
        with self.session.read() as snapshot:
            hits = knowing.nearby(snapshot, asked)
            known = knowing.from_beliefs(snapshot, asked)
            private = not only and knowing.is_private(snapshot, asked, hits)
            obstacle = self._obstacle(snapshot, topic, only, private)
            if not known and (obstacle or not insists):
                known = knowing.from_answers(snapshot, asked, of_teachers=True)
                known = known or knowing.from_passages(snapshot, asked, hits)
            if known:
                return Inquired(known, "remembered")
            key = wording.question_key(asked.text)
            filed = next((item for item in snapshot.of_kind("question", key=key)), None)
            if obstacle:
                found = Inquired(Answer(notes=[obstacle]), "referred")
            else:
                found = self.consult(asked.text, key, topic, filed, compare=compare, only=only)
            if found.result == "answered":
                return found
            found.answer.related = [cite(hit.item, hit.passage) for hit in hits[:3]]
            if not self.session.caller.can("observe"):
                return found
            id = report_miss(self.session, snapshot, asked, private)
        found.answer.question = id if any(item.id == id for item in unanswered(self.session.read())) else None
        return Inquired(found.answer, found.result, id)

    def _check_names(self, names: Sequence[str]) -> None:
        for name in names:
            if name not in self.panel.teachers:
                raise BadInputError(
                    f'There is no teacher "{name}". There are: {", ".join(self.panel.teachers) or "none"}.'
                )

    def _obstacle(self, snapshot: Snapshot, topic: str, only: Sequence[str], private: bool) -> str | None:
        if private:
            override = " --teacher NAME asks a teacher all the same." if self.panel.able(topic) else ""
            return f"Only a person could know this.{override}"
        if not (only or self.panel.able(topic)):
            return f"No teacher for this is set up in {self.session.space.home / 'slowwave.toml'}."
        if not snapshot.policy.enabled.teachers:
            return "The policy switches teachers off."
        try:
            self.session.require("observe")
        except NotAllowedError as error:
            return f"No teacher was asked: {error}"
        return None

    def perceive(self, question: str, media: Media, *, compare: bool = False, only: Sequence[str] = ()) -> Inquired:
        """Has an image described or a recording transcribed. Neither is kept; what the teacher says is."""
        self._check_names(only)
        topic, kind = ("image", "vision") if media.type.startswith("image/") else ("speech", "speech")
        if not (only or self.panel.able(topic)):
            return Inquired(Answer(notes=[f'This needs a teacher with kind = "{kind}".']), "failed")
        if obstacle := self._obstacle(self.session.read(), topic, only, private=False):
            return Inquired(Answer(notes=[obstacle]), "failed")
        key = wording.question_key(f"{question} {hashlib.sha256(media.data).hexdigest()}")
        return self.consult(question, key, topic, None, compare=compare, only=only, media=media)

    def pursue(self, question: Question, model: WorldModel) -> Inquired:
        """Sends an open question where it is routed."""
        item = self.session.read().get(question.id)
        if question.route == "teacher":
            return self.consult(item.text, item.key or "", item.body["topic"], item)
        if question.route == "world_model":
            return self._explain(item, model)
        return Inquired(Answer(question=item.id), "referred", item.id)

    def _explain(self, question: Item, model: WorldModel) -> Inquired:
        tool = question.body["tool"]
        (failed, calls), then = model.record(tool), model.after_failure(tool)
        text = f"It is no one-off: {tool} failed {failed:,} of its last {calls:,} calls."
        text += f" After a failure, {then} usually follows." if then else ""
        # The model's own account is no evidence, so it is a system record and cannot be searched for.
        record = Item(
            id=make_id("answer", question.id, now()),
            kind="answer",
            occurred_at=now(),
            key=question.key,
            target=question.id,
            replaces=question.id,
            needs_any=[*question.needs_any, question.id],
            body={"answer": text, "topic": question.body["topic"]},
        )
        self.session.record("observe", record)
        answer = Answer(answer=text, status="answered", source="world_model", id=record.id, sources=question.needs_any)
        return Inquired(answer, "answered", question.id)

    def consult(
        self,
        text: str,
        key: str,
        topic: str,
        filed: Item | None,
        *,
        compare: bool = False,
        only: Sequence[str] = (),
        media: Media | None = None,
    ) -> Inquired:
        found = self.panel.consult(text, topic, compare=compare, only=only, media=media)
        if not filed and not media and (found.disputed or not found.chosen):
            file_gaps(self.session, self.session.read(), [gaps.failed_recall(text, private=False)])
            filed = next(iter(self.session.read().of_kind("question", key=key)), None)
        stored = {each.teacher: taught(text, key, found, each, filed) for each in found.opinions if each.text}
        answer = Answer(notes=[each.problem for each in found.opinions if each.problem])
        answer.opinions = [
            TeacherAnswer(
                id=stored[each.teacher].id if each.text else None,
                teacher=each.teacher,
                answer=each.text,
                score=each.score,
                scored_by=each.scored_by,
            )
            for each in found.opinions
        ]
        if stored:
            self.session.record("observe", *stored.values())
        if found.spent:
            answer.notes.append(
                "The day's budget for teachers is spent: see awareness.daily_calls and daily_tokens in slowwave policy."
            )
        if chosen := found.chosen:
            answer.answer, answer.status = chosen.text or "", "disputed" if found.disputed else "answered"
            answer.source, answer.teacher, answer.id = "teacher", chosen.teacher, stored[chosen.teacher].id
            answer.sources = [answer.id, *chosen.sources]
            answer.trust = learned_trust(self.session.read()).of(chosen.teacher, topic)
            result = "unknown" if found.disputed else "answered"
        else:
            answer.notes += [
                f'The answer of "{o.teacher}" was scored wrong by the {o.scored_by}.' for o in found.opinions if o.text
            ]
            result = "spent" if found.spent else "failed" if any(each.failed for each in found.opinions) else "unknown"
        return Inquired(answer, result, filed.id if filed else None)
