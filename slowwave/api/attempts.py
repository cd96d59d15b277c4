"""`attempt` and `observe`."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Literal

from pydantic import ValidationError

from slowwave.model import events
from slowwave.model.errors import BadInputError, NotFoundError
from slowwave.model.item import Item, make_id
from slowwave.model.kinds import skills as kinds
from slowwave.model.kinds.upkeep import Decision
from slowwave.model.report import Report, explain
from slowwave.model.trials import Trial
from slowwave.session import Session
from slowwave.skills import records
from slowwave.skills.assignment import draw, find_revision, instructions, new_attempt
from slowwave.skills.trials.grading import Standard, objection
from slowwave.skills.verification import TIMEOUT, checked_command, verify
from slowwave.skills.verifiers import outcome_of, run_verifier
from slowwave.warehouse.snapshot import Snapshot

_STATUSES = ("success", "partial", "failure", "aborted", "unknown")


class Attempt(Report):
    id: str
    family: str
    arm: Literal["skill", "control"]
    skill: str | None
    revision: str | None
    instructions: str | None
    note: str | None

    def __str__(self) -> str:
        arm = f"with {self.skill}, revision {self.revision}" if self.skill else "as a control: use no skill"
        lines = [f"Registered {self.id} {arm}.", self.note, f"When it is done: slowwave observe {self.id}"]
        return "\n".join(filter(None, [*lines, self.instructions and f"\n{self.instructions.rstrip()}"]))


class Observation(Report):
    id: str
    attempt: str
    status: str
    observer: str
    grades: bool
    reason: str | None
    exit_status: int | None = None
    tests: dict[str, int] | None = None

    def __str__(self) -> str:
        facts = [] if self.exit_status is None else [f"exit status {self.exit_status}"]
        facts += [f"{count:,} {result}" for result, count in (self.tests or {}).items()]
        head = f"Recorded {self.status} for {self.attempt}" + (f" ({', '.join(facts)})" if facts else "")
        head += f', as observed by "{self.observer}".'
        return head if self.grades else f"{head}\nIt is kept, but grades nothing: {self.reason}."


def attempt(
    session: Session,
    family: str,
    *,
    skill: str | None = None,
    control: bool = False,
    randomise: bool = False,
    stratum: str | None = None,
    environment: str | None = None,
    conversation: str | None = None,
    decision: str | None = None,
    id: str | None = None,
) -> Attempt:
    """Registers an attempt before it is made: with a skill (a name or a revision), as a control, or as chance decides.

    Sending the same `id` again returns the arm that it already has.
    """
    if control == bool(skill or randomise):
        raise BadInputError("Name the skill that the attempt uses, or declare it a control, or randomise it.")
    fields = {"stratum": stratum, "environment": environment, "decision": decision}
    try:
        events.Attempt.model_validate({"id": id, "family": family, "conversation": conversation, **fields})
    except ValidationError as error:
        raise BadInputError(f"attempt: {explain(error)}") from None
    with session.read(permission="observe") as snapshot:
        if id and (known := snapshot.fetch([id], any_time=True).get(id)):
            if (known.kind, known.key) != ("attempt", family):
                raise BadInputError(f'The id "{id}" already names something else.')
            named = Decision.of(known).revision
            return _registered(session, snapshot, known, find_revision(snapshot, named) if named else None)
        revision = find_revision(snapshot, skill) if skill else None
        if revision and kinds.Revision.of(revision).family != family:
            raise BadInputError(f'"{skill}" is a skill for "{kinds.Revision.of(revision).family}", not for "{family}".')
        if randomise:
            revision, fields["assigned"] = draw(snapshot, family, revision), "chance"
        item = new_attempt(id or make_id("attempt", os.urandom(16).hex()), family, revision, conversation, **fields)
        session.record("observe", item)
        return _registered(session, snapshot, item, revision)


def _registered(session: Session, snapshot: Snapshot, item: Item, revision: Item | None) -> Attempt:
    status = records.status_of(snapshot, kinds.Revision.of(revision).digest) if revision else None
    return Attempt(
        id=item.id,
        family=item.key or "",
        arm="skill" if revision else "control",
        skill=revision.key if revision else None,
        revision=kinds.Attempt.of(item).revision,
        instructions=instructions(snapshot, revision) if revision and session.caller.can("read") else None,
        note=f"No trial counts it, because the skill is {status}." if status in ("proposed", "revoked") else None,
    )


def observe(
    session: Session,
    attempt: str,
    command: Sequence[str | os.PathLike[str]] = (),
    *,
    junit: str | os.PathLike[str] | None = None,
    status: str | None = None,
    timeout: float = TIMEOUT,
) -> Observation:
    """Records an attempt's outcome as the caller: a command's exit status, a JUnit report, or a stated status.

    With none of these, the family's verifier runs, as its own principal.
    """
    arguments = checked_command(command)
    if status is not None and (arguments or junit or status not in _STATUSES):
        raise BadInputError(f"A status is one of {', '.join(_STATUSES)}, and takes no command or report.")
    if not timeout > 0:
        raise BadInputError("The timeout is a number of seconds above 0.")
    permission = "record_outcome" if session.caller.can("record_outcome") else "observe"
    with session.read(permission=permission) as snapshot:
        made = snapshot.get(attempt)
        if made.kind != "attempt":
            raise BadInputError(f'"{attempt}" is not an attempt. Register one with: slowwave attempt')
        if status or arguments or junit:
            found: dict[str, Any] = {"status": status}
            if not status:
                found = verify(arguments, attempt, Path.cwd(), os.fspath(junit) if junit else None, timeout)
            session.record(permission, outcome := outcome_of(made, found))
        elif verifier := records.verifiers(snapshot).get(made.key or ""):
            outcome = run_verifier(session.space, verifier, made, Path(kinds.Attempt.of(made).folder or Path.cwd()))
        else:
            raise NotFoundError(
                f'The family "{made.key}" has no verifier. Give a command after --, or --junit, or --status; '
                f"or name one with: slowwave verifier {made.key} -- COMMAND"
            )
        reason = objection(made, outcome, _standard(snapshot, made, outcome))
    return Observation(
        id=outcome.id,
        attempt=attempt,
        status=kinds.Outcome.of(outcome).status,
        observer=outcome.principal,
        grades=reason is None,
        reason=reason,
        exit_status=kinds.Outcome.of(outcome).exit_status,
        tests=kinds.Outcome.of(outcome).tests,
    )


def _standard(snapshot: Snapshot, made: Item, outcome: Item) -> Standard:
    """That of the attempt's trial; for a control, that of a trial which opened now."""
    for revision in records.revisions(snapshot):
        if kinds.Revision.of(revision).family == made.key and kinds.Attempt.of(made).revision in records.names_of(
            snapshot, revision
        ):
            for opened in reversed(snapshot.of_kind("trial", key=kinds.Revision.of(revision).digest)):
                if (trial := Trial.model_validate(opened.body)).last_event < made.seq:
                    return Standard(trial.observers, trial.verifier, trial.rule.window_days)
    named = records.verifiers(snapshot).get(made.key or "")
    verifier = kinds.NamedVerifier.of(named).label if named else kinds.Outcome.of(outcome).verifier
    return Standard(records.observers(snapshot), verifier, snapshot.policy.trials.window_days)
