"""`distill`, `expand` and `lessons`."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from slowwave.distill.due import Due, periods_due
from slowwave.distill.expansion import Expansion, expansion_of
from slowwave.distill.lessons import STATUSES, Lesson, Status, count_lessons, current_lessons, key_of
from slowwave.model.errors import BadInputError, NotFoundError
from slowwave.model.item import Item, make_id
from slowwave.model.periods import parse_period
from slowwave.model.report import Report, counted, section
from slowwave.model.times import When, now
from slowwave.session import Session
from slowwave.text.citations import cite
from slowwave.warehouse.changes import Changes
from slowwave.warehouse.snapshot import Snapshot

if TYPE_CHECKING:
    from slowwave.distill.candidates import Candidates
    from slowwave.distill.judgements import Judgement

_NEEDS_MAINTAIN = "decides a lesson, which needs the maintain permission"


class Submitted(Report):
    stored: str  # the summary's id
    period: str
    accepted: list[str]
    rejected: list[str]
    nominated: list[str]
    undecided: list[str]  # lessons that it judged without the maintain permission
    due: Due
    verified: bool = False  # a teacher found that the sources support each line
    dropped: list[str] = []  # the faults of the lines that were left out

    def __str__(self) -> str:
        done = {"made permanent": self.accepted, "rejected": self.rejected, "nominated": self.nominated}
        lessons = ", ".join(f"{len(ids)} {what}" for what, ids in done.items() if ids)
        lines = [f"Stored {self.stored}. Lessons: {lessons}." if lessons else f"Stored {self.stored}."]
        lines += [f"Left out: {fault}" for fault in self.dropped]
        if not self.verified:
            lines.append("Its names, numbers and quotations agree with its sources. Its meaning was not verified.")
        if self.undecided:
            lines.append(
                f"Deciding lessons needs the maintain permission, so {counted(len(self.undecided), 'lesson')} "
                "did not change. The owner can decide with: slowwave lessons"
            )
        return "\n".join([*lines, str(self.due)])


class Lessons(Report):
    lessons: list[Lesson]
    left_out: int

    def __str__(self) -> str:
        lines = []
        for status in STATUSES:
            own = [lesson for lesson in self.lessons if lesson.status == status]
            lines += section(status.title(), [line for lesson in own for line in _described(lesson)])
        if self.left_out:
            lines += ["", f"… and {self.left_out:,} more; raise --limit to see them."]
        if any(lesson.status == "nominated" for lesson in self.lessons):
            lines += ["", "Judge them with: slowwave lessons --accept ID --reject ID"]
        return "\n".join(lines).strip() or 'No lessons yet. Mark one with "Lesson:" in a note or a message, then sleep.'


def _described(lesson: Lesson) -> list[str]:
    where = [f"in {', '.join(lesson.context)}"] if lesson.context else []
    facts = [lesson.id, ", ".join(lesson.reasons), counted(lesson.roots, "root"), *where]
    return [" ".join(lesson.text.split()), f"    {' · '.join(facts)}"]


def distill(
    session: Session,
    *,
    week: str | None = None,
    month: str | None = None,
    submit: str | None = None,
    drop_faulty: bool = False,
    at: When = None,
) -> "Due | Candidates | Submitted":
    """With no period, what is due. With one, the candidates for its summary; or, given `submit`, stores that text.

    A summary that the gate refuses raises an error that names each faulty line. With `drop_faulty`, the rest is
    stored instead. Submitting needs `read` and `observe`; its decisions about lessons count only with `maintain`.
    """
    if week is not None and month is not None:
        raise BadInputError("Name a week or a month, not both.")
    period = parse_period(week, "week") if week is not None else month is not None and parse_period(month, "month")
    if submit is not None:
        if not period:
            raise BadInputError("Say which period the summary is of, with --week or --month.")
        return _submit(session, period, submit, drop_faulty, at)
    with session.read(at) as snapshot:
        if not period:
            return periods_due(snapshot)
        from slowwave.distill.candidates import candidates_of

        return candidates_of(snapshot, period)


def _submit(session: Session, period: str, text: str, drop_faulty: bool, at: When) -> Submitted:
    from slowwave.distill.judgements import RefusedError, read_judgement, set_aside
    from slowwave.export.folders import cycle_folders, export_to

    permission, reading = _permissions(session)
    caller = session.require(permission)
    if session.time(at) > now():
        raise BadInputError("A summary cannot be stored with a clock in the future.")
    text, verified, dropped = _checked(session, period, text, drop_faulty, at)
    attempts: list[tuple[Judgement, list[Item]]] = []

    def propose(snapshot: Snapshot) -> Changes:
        judgement = read_judgement(snapshot, period, text, caller.name)
        if permission != "maintain":
            judgement = judgement.without_authority(snapshot)
        judgement = judgement.supported() if verified else judgement
        attempts.append((judgement, judgement.items(snapshot, caller.name)))
        undecided = [set_aside(snapshot, period, cite([id]), _NEEDS_MAINTAIN) for id in judgement.undecided]
        return Changes().derive(attempts[-1][1], unit=period).derive(undecided)

    stored = session.store(permission, "distill", propose, at)
    if refusals := [refusal for refusal in stored.refusals if refusal.reason != _NEEDS_MAINTAIN]:
        raise RefusedError(period, refusals[0].reason.split("\n"))
    judgement, items = attempts[-1]
    decided = list(judgement.decided.values())
    _record_decisions(session, decided, at)
    with session.read(at, reading) as snapshot:
        export_to(snapshot, cycle_folders(snapshot.space, session.settings))
        return Submitted(
            verified=verified,
            dropped=dropped,
            stored=judgement.summary.id,
            period=period,
            accepted=[lesson.id for lesson, decision in decided if decision == "accept"],
            rejected=[lesson.id for lesson, decision in decided if decision == "reject"],
            nominated=[item.id for item in items if item.kind == "lesson"],
            undecided=judgement.undecided,
            due=periods_due(snapshot),
        )


def _checked(session: Session, period: str, text: str, drop_faulty: bool, at: When) -> tuple[str, bool, list[str]]:
    """The text to store, whether a teacher verified it, and the faults of what was dropped. Each is quarantined."""
    from slowwave.distill.judgements import set_aside
    from slowwave.distill.submissions import Submission

    permission, reading = _permissions(session)
    submission = Submission(period, text, drop_faulty)
    try:
        with session.read(at, reading) as snapshot:
            verified = submission.check(snapshot, session.settings)
    finally:
        if faults := submission.faults:
            session.store(
                permission, "distill", lambda s: Changes().derive(set_aside(s, period, *f) for f in faults), at
            )
    return "\n".join(submission.lines), verified, submission.reasons


def _permissions(session: Session) -> tuple[str, str]:
    """To write and to read. A refusal tells of the sources, so whoever submits must be allowed to read them."""
    return ("maintain", "maintain") if session.caller.can("maintain") else ("observe", "read")


def _record_decisions(session: Session, decided: Sequence[tuple[Lesson, str]], at: When) -> None:
    caller, time = session.caller, session.time(at)
    reviews = [
        Item(
            id=make_id("review", lesson.id, decision, now()),
            kind="review",
            occurred_at=time,
            actor=caller.name,
            target=lesson.id,
            body={"decision": decision, "note": None},
        )
        for lesson, decision in decided
    ]
    if reviews:
        session.record("maintain", *reviews)


def expand(session: Session, id: str, *, line: int | None = None, at: When = None) -> Expansion:
    """Opens a summary or a lesson down to the raw text. `id` may also be a period, such as 2026-W14 or 2026-04."""
    with session.read(at) as snapshot:
        return expansion_of(snapshot, id, line)


def lessons(
    session: Session,
    *,
    status: Status | None = None,
    limit: int = 30,
    accept: Sequence[str] = (),
    reject: Sequence[str] = (),
    at: When = None,
) -> Lessons:
    """Permanent lessons, then nominations by weight. Given ids to `accept` or `reject`, it decides and shows those."""
    if status not in (None, *STATUSES) or limit < 1:
        raise BadInputError(f"The status is one of {', '.join(STATUSES)}, and the limit is at least 1.")
    asked = [
        (id.strip().removeprefix("[#").removesuffix("]"), decision)
        for decision, ids in (("accept", accept), ("reject", reject))
        for id in ([ids] if isinstance(ids, str) else ids)
    ]
    if asked:
        return _decide(session, asked, at)
    with session.read(at) as snapshot:
        statuses: Sequence[Status] = [status] if status else ("permanent", "nominated")
        found = [lesson for each in statuses for lesson in current_lessons(snapshot, each, limit=limit + 1)]
        more = sum(count_lessons(snapshot, each) for each in statuses) - limit if len(found) > limit else 0
        return Lessons(lessons=found[:limit], left_out=more)


def _decide(session: Session, asked: list[tuple[str, str]], at: When) -> Lessons:
    keys = [key_of(id) for id, _ in asked]
    if len(set(keys)) < len({(key_of(id), decision) for id, decision in asked}):
        raise BadInputError("A lesson cannot be both accepted and rejected.")
    with session.read(at, "maintain") as snapshot:
        known = {lesson.key: lesson for lesson in current_lessons(snapshot, keys=keys)}
    if unknown := [id for id, _ in asked if key_of(id) not in known]:
        raise NotFoundError(f'"{unknown[0]}" is no lesson, so nothing was decided. See them with: slowwave lessons')
    _record_decisions(session, [(known[key_of(id)], decision) for id, decision in asked], at)
    with session.read(at, "maintain") as snapshot:
        return Lessons(lessons=current_lessons(snapshot, keys=keys), left_out=0)
