"""Answers a question: from memory, else from a teacher, else by leaving it for the person."""

import hashlib
import uuid
from collections.abc import Sequence
from dataclasses import dataclass, replace

from slowwave.awareness import gaps, memory_answers
from slowwave.awareness.answers import Answer, TeacherAnswer, cite, current_answer, taught
from slowwave.awareness.briefed_answers import CITED, briefing, fault_in
from slowwave.awareness.memory_answers import Asked
from slowwave.awareness.questions import Question, file_gaps, question_id, reopen, unanswered
from slowwave.awareness.tallies import from_tables
from slowwave.awareness.trying import failed_suggestions, repeats
from slowwave.awareness.world import WorldModel
from slowwave.model.errors import BadInputError, NotAllowedError
from slowwave.model.item import Item, make_id
from slowwave.model.kinds.awareness import FiledQuestion, StoredAnswer
from slowwave.model.times import now
from slowwave.recall.search import Hit
from slowwave.session import Session
from slowwave.teachers import Media, questions
from slowwave.teachers.panel import Consultation, Panel
from slowwave.text.credentials import redact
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
    gap, id = gaps.failed_recall(asked.text, private), f"miss-{uuid.uuid4().hex[:14]}"
    file_gaps(session, snapshot, [gap])
    reopen(session, snapshot, gap.key, cause=id)
    filed = session.read().of_kind("question", key=gap.key)
    target = filed[-1].id if filed else question_id(gap.key)  # it may have been forgotten
    session.record("observe", Item(id=id, kind="failed_recall", occurred_at=now(), target=target))
    return target


@dataclass(frozen=True)
class Inquiry:
    session: Session
    panel: Panel

    def ask(self, asked: Asked, *, compare: bool = False, only: Sequence[str] = (), fresh: bool = False) -> Inquired:
        """Asking for a comparison, a teacher or a fresh answer skips all of memory but its beliefs."""
        self._check_names(only)
        insists, topic = compare or fresh or bool(only), questions.topic_of(asked.text)
        with self.session.read() as snapshot:
            hits = memory_answers.nearby(snapshot, asked)
            known = memory_answers.from_beliefs(snapshot, asked) or from_tables(
                snapshot, asked.text, asked.context or None
            )
            limits = snapshot.policy.awareness
            readers = [name for name in only or self.panel.able(topic) if name in limits.teachers_see_memory]
            if not hits or self._obstacle(snapshot, topic, readers, private=False):
                readers = []
            private = memory_answers.is_private(snapshot, asked, hits)
            obstacle = self._obstacle(snapshot, topic, only, private and not only)
            if not known and not (insists and (readers or not obstacle)):
                known = memory_answers.from_answers(snapshot, asked)
                # A teacher that may read the passages answers better than a quotation does.
                known = known or (
                    None if readers else memory_answers.from_passages(snapshot, asked, hits, limits.answer_above)
                )
        if known:
            return Inquired(known, "remembered")
        doubts: list[str] = []
        if readers:
            briefed = self._from_evidence(asked, hits, readers)
            if briefed.result == "answered":
                return briefed
            doubts = briefed.answer.notes
            if quoted := memory_answers.from_passages(self.session.read(), asked, hits, limits.answer_above):
                return Inquired(quoted.model_copy(update={"notes": doubts}), "remembered")
        heard = None if obstacle else self.panel.consult(asked.text, topic, compare=compare, only=only)
        if not (heard and heard.settled) and self.session.caller.can("observe"):
            report_miss(self.session, self.session.read(), asked, private)
        key = questions.question_key(asked.text)
        filed = next(iter(unanswered(self.session.read(), key)), None)
        if heard:
            found = self._keep(heard, asked.text, key, filed)
        else:
            found = Inquired(Answer(notes=[obstacle]), "referred", filed.id if filed else None)
        found.answer.notes += doubts
        found.answer.related = [cite(hit.item, hit.passage) for hit in hits[:3]]
        if found.result != "answered":
            found.answer.question = found.question
        return found

    def _from_evidence(self, asked: Asked, hits: Sequence[Hit], readers: Sequence[str]) -> Inquired:
        zone, key = self.session.read().policy.zone, questions.question_key(asked.text)
        heard = self.panel.consult(briefing(asked.text, hits, zone), questions.topic_of(asked.text), only=readers)
        if not (chosen := heard.chosen):
            return Inquired(Answer(notes=[each.problem for each in heard.opinions if each.problem]), "unknown")
        if fault := fault_in(chosen.text or "", asked.text, hits, zone):
            return Inquired(Answer(notes=[f'The answer of "{chosen.teacher}" was not used: {fault}.']), "unknown")
        cited = [hit for hit in hits if hit.item.id in CITED.findall(chosen.text or "")]
        filed = next(iter(unanswered(self.session.read(), key)), None)
        found = self._keep(replace(heard, opinions=[chosen]), asked.text, key, filed, [hit.item for hit in cited])
        found.answer.citations = [cite(hit.item, hit.passage) for hit in cited]
        found.answer.sources += [hit.item.id for hit in cited]
        return found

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
        key = questions.question_key(f"{question} {hashlib.sha256(media.data).hexdigest()}")
        return self._keep(self.panel.consult(question, topic, compare=compare, only=only, media=media), question, key)

    def pursue(self, question: Question, model: WorldModel) -> Inquired:
        """Sends an open question where it is routed."""
        item = self.session.read().get(question.id)
        if question.route == "teacher":
            heard = self.panel.consult(item.text, FiledQuestion.of(item).topic)
            failed = [StoredAnswer.of(each).answer for each in failed_suggestions(self.session.read(), item.key or "")]
            if heard.chosen and any(repeats(heard.chosen.text or "", earlier) for earlier in failed):
                note = f'"{heard.chosen.teacher}" suggests what has already failed.'
                return Inquired(Answer(notes=[note]), "unknown", item.id)
            return self._keep(heard, item.text, item.key or "", item)
        if question.route == "world_model":
            return self._explain(item, model)
        return Inquired(Answer(question=item.id), "referred", item.id)

    def _explain(self, question: Item, model: WorldModel) -> Inquired:
        tool = FiledQuestion.of(question).tool or ""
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
            body=StoredAnswer(answer=text, topic=FiledQuestion.of(question).topic).as_dict(),
        )
        self.session.record("observe", record)
        answer = Answer(answer=text, status="answered", source="world_model", id=record.id, sources=question.needs_any)
        return Inquired(answer, "answered", question.id)

    def _keep(
        self, found: Consultation, text: str, key: str, filed: Item | None = None, evidence: Sequence[Item] = ()
    ) -> Inquired:
        """Stores what the teachers said."""
        earlier = current_answer(self.session.read(), key)
        stored = {each.teacher: taught(text, key, found, each, filed, earlier) for each in found.opinions if each.text}
        for item in stored.values() if evidence else ():
            item.needs_all, item.body["briefed"] = [each.id for each in evidence], True
            item.context = sorted({name for each in evidence for name in each.context})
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
            answer.trust = found.trust
            result = "unknown" if found.disputed else "answered"
        else:
            answer.notes += [
                f'The answer of "{o.teacher}" was scored wrong by the {o.scored_by}.' for o in found.opinions if o.text
            ]
            result = "spent" if found.spent else "failed" if any(each.failed for each in found.opinions) else "unknown"
        return Inquired(answer, result, filed.id if filed else None)
