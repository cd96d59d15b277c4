"""`ask`, `think`, `self`, `imagine` and `teachers`, and the agent's reports on what it was told."""

import os
from collections.abc import Sequence
from typing import TYPE_CHECKING

from slowwave.model.errors import BadInputError, NotFoundError
from slowwave.model.kinds.awareness import StoredAnswer
from slowwave.model.report import Done
from slowwave.session import Session

if TYPE_CHECKING:
    from slowwave.awareness.answers import Answer
    from slowwave.awareness.core import Awareness
    from slowwave.awareness.imagination import Imagined
    from slowwave.awareness.reports import Thought
    from slowwave.awareness.story import Story
    from slowwave.teachers.roster import Teachers

_MOST_STEPS = 10_000


def _core(session: Session) -> "Awareness":
    """Someone has asked for this, so it does not read the machine's load, and never rests for it."""
    from slowwave.awareness.body import Machine
    from slowwave.awareness.core import Awareness

    return Awareness(session, sensors=Machine)


def ask(
    session: Session,
    question: str,
    *,
    compare: bool = False,
    teachers: Sequence[str] = (),
    fresh: bool = False,
    actor: str | None = None,
    context: Sequence[str] = (),
    image: bytes | str | os.PathLike[str] | None = None,
) -> "Answer":
    """Answers from memory, or else from a teacher, with its source; or says that it does not know.

    `compare` asks every teacher, `teachers` only those named, and `fresh` does not reuse an earlier answer. `actor` is
    whom "I" means. An `image` goes with the question to a vision teacher.
    """
    return _core(session).ask(
        question, compare=compare, teachers=teachers, fresh=fresh, actor=actor, context=context, image=image
    )


def think(session: Session, *, steps: int = 10) -> "Thought":
    """Runs the loop for some frames with no input: it finds gaps, and pursues the most valuable questions."""
    from slowwave.awareness.reports import Thought

    if not 0 <= steps <= _MOST_STEPS:
        raise BadInputError(f"steps must be from 0 to {_MOST_STEPS:,}.")
    session.require("observe")
    core = _core(session)
    frames = [core.step() for _ in range(steps)]
    return Thought(frames=frames, questions=core.questions(), wants_sleep=core.body.backlog >= 1)


def self(session: Session) -> "Story":
    """The agent's story in phases, with citations, its record in each project, and its strengths and limits."""
    from slowwave.awareness.core import Awareness
    from slowwave.awareness.story import tell
    from slowwave.awareness.track_record import track_records

    with session.read() as snapshot:
        story = tell(snapshot, Awareness(session).body)
        return story.model_copy(update={"projects": list(track_records(snapshot))})


def imagine(session: Session, *plan: str | Sequence[str], further: int | None = None) -> "Imagined":
    """Rolls a plan of tools or shell commands forward, and shows the risky steps.

    `further` adds that many of the likeliest next steps: by default none, or up to 8 if there is no plan.
    """
    steps = [step for given in plan for step in ([given] if isinstance(given, str) else given)]
    if further is not None and not 0 <= further <= 100:
        raise BadInputError("further must be from 0 to 100.")
    return _core(session).imagine(*steps, further=(0 if steps else 8) if further is None else further)


def teachers(session: Session, *, check: bool = False) -> "Teachers":
    """Each teacher's trust, calls and cost. `check` makes one small call to each."""
    from slowwave.teachers.roster import roster

    return roster(session, check)


def recall_failed(session: Session, query: str) -> Done:
    """Reports that the memory lacked what the agent looked for. It becomes a question, weightier with each report."""
    from slowwave.awareness import inquiry, memory_answers

    asked = memory_answers.Asked(inquiry.checked_question(query))
    with session.read(permission="observe") as snapshot:
        private = memory_answers.is_private(snapshot, asked, memory_answers.nearby(snapshot, asked))
        id = inquiry.report_miss(session, snapshot, asked, private)
    return Done(id=id, note=f"Noted as {id}.")


def rate(session: Session, id: str, *, correct: bool) -> Done:
    """Says whether a teacher's answer was right. Trust learns from it, and a wrong answer is not used again."""
    from slowwave.awareness.questions import reopen
    from slowwave.teachers.record import assessment
    from slowwave.teachers.trust import Result

    answer = session.read(permission="observe").get(id)
    if answer.kind != "answer" or answer.origin != "teacher":
        raise NotFoundError(f'"{id}" is not a teacher\'s answer.')
    body = StoredAnswer.of(answer)
    teacher = body.teacher
    rating = assessment(Result(teacher, body.topic, body.template, float(correct)), body.call or "", "rating")
    rating.replaces = None if correct else id
    session.record("observe", rating)
    if not correct and answer.replaces and answer.key:
        reopen(session, session.read(), answer.key, cause=rating.id)
    return Done(
        id=rating.id, note=f'Noted: "{teacher}" was {"right" if correct else "wrong, and that answer is withdrawn"}.'
    )
