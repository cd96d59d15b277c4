"""A round: its scope, its queue and its budgets, all kept as records so that any later run can go on."""

import time
from dataclasses import dataclass, field
from datetime import timedelta
from typing import Any

from slowwave.explorer.ledger import (
    CONFIRMATION,
    JOB,
    OBSTACLE,
    ORDER,
    REQUEST,
    ROUND,
    Body,
    Ledger,
    latest,
    ref_of,
    scope_of,
)
from slowwave.explorer.requests import Call
from slowwave.explorer.words import stem
from slowwave.model.errors import NotFoundError
from slowwave.model.item import make_id
from slowwave.model.kinds.explorer import AppConfirmation, AppObstacle, AppOrder, AppRound
from slowwave.model.times import now
from slowwave.session import Session
from slowwave.warehouse.snapshot import Snapshot

# The order of work when nothing jumps the queue: breadth first.
LEVELS = {"start": 1, "open": 2, "leftovers": 2, "compare": 2, "choose": 3, "inspect": 3, "explain": 3, "case": 4}
_LATE = ("leftovers", "compare", "explain")
RETRY_AFTER = timedelta(hours=1)


class PauseError(Exception):
    """Stops the round so that it can be resumed. The message is the reason."""


@dataclass
class Spent:
    steps: int = 0
    model_calls: int = 0
    began: float = field(default_factory=time.monotonic)

    @property
    def seconds(self) -> float:
        return time.monotonic() - self.began


def orders(snapshot: Snapshot, app: str, round: str) -> list[AppOrder]:
    return [order for order in map(AppOrder.of, latest(snapshot, ORDER, app)) if order.for_round == round]


def unfinished(ledger: Ledger, walk: bool = True) -> Body | None:
    """The role's round that is paused, or whose process died. Rounds of cases alone do not `walk`."""
    for round in (round for round in reversed(ledger.all(ROUND)) if round["walk"] == walk):
        given = orders(ledger.read(), ledger.scope.app, round["ref"])
        if round["status"] in ("running", "paused") and not any(order.order == "cancel" for order in given):
            return round
    return None


def plan(ledger: Ledger, budget: dict[str, float | None], **scope: Any) -> str:
    """Resumes the unfinished round, or starts one. It keeps the scope that is not given, and gets a fresh budget."""
    settings, last = ledger.session.settings.explore, unfinished(ledger, scope["walk"])
    ledger.round = last["ref"] if last else make_id("round", ledger.scope.app, ledger.scope.role, now())
    limits = {"steps": settings.max_steps, "minutes": settings.max_minutes, "model_calls": settings.max_model_calls}
    fresh: Body = {"level": 2, "domains": [], "cases": [], "focus": [], "steps": 0, "seconds": 0, "model_calls": 0}
    fields = ({} if last else fresh) | {name: value for name, value in scope.items() if value not in (None, [])}
    fields["budget"] = limits | {name: limit for name, limit in budget.items() if limit is not None}
    ledger.put(ROUND, ledger.round, **fields, status="running", reason=None)
    ledger.flush()
    return ledger.round


def resume(session: Session, round: str) -> Ledger:
    """For a run that is given nothing but the id of a round."""
    versions = [item for item in session.read(permission="maintain").of_kind(ROUND) if ref_of(item) == round]
    ledger = Ledger(session, scope_of(versions[-1])) if versions else None
    if not ledger or (unfinished(ledger, AppRound.of(versions[-1]).walk) or {}).get("ref") != round:
        raise NotFoundError(f'"{round}" is not a round that is waiting to go on.')
    ledger.round = round
    ledger.put(ROUND, round, status="running", reason=None)
    return ledger


class Round:
    def __init__(self, ledger: Ledger, ref: str):
        self.ledger, self.ref, self.spent = ledger, ref, Spent()
        self.interrupted = False
        ledger.round = ref
        self._before = dict(self.state)

    @property
    def state(self) -> Body:
        return self.ledger.items(ROUND)[self.ref].body

    def jobs(self, *actions: str) -> list[Body]:
        return [job for job in self.ledger.all(JOB) if job["first_round"] == self.ref and job["action"] in actions]

    def add(self, action: str, subject: str = "", path: list[str] | None = None) -> None:
        ref = make_id("job", self.ref, action, subject)
        if not self.ledger.get(JOB, ref):
            fields: Body = {"status": "pending", "attempts": 0, "reason": None, "level": LEVELS[action]}
            self.ledger.put(JOB, ref, action=action, subject=subject, path=path or [], **fields)

    def pending(self) -> list[Body]:
        level = self.state["level"]
        return [
            job
            for job in self.jobs(*LEVELS)
            if job["status"] == "pending" and (job["level"] <= level or job["action"] == "explain")
        ]

    def next_job(self) -> Body | None:
        """Raises PauseError when there is work left and no budget for it."""
        given = orders(self.ledger.read(), self.ledger.scope.app, self.ref)
        if any(order.order == "cancel" for order in given):
            self.close("cancelled", "It was cancelled.")
            return None
        wanted = [*self.state["focus"], *(order.words for order in given if order.order == "focus")]
        words = set(stem(" ".join(wanted)).split())

        def urgency(job: Body) -> tuple[int, ...]:
            asked = len(words & set(stem(" ".join(job["path"])).split())) if words else 0
            return -asked, job["attempts"] > 0 and not asked, job["level"], job["action"] in _LATE, len(job["path"])

        # A retry waits for the rest of its level, but the steps that conclude a level wait for the retries.
        waiting = self.pending()
        early = [job for job in waiting if job["action"] in ("start", "open")]
        job = min([j for j in waiting if not early or j["action"] not in (*_LATE, "choose")], key=urgency, default=None)
        if job:
            self._check_budget(job)
        return job

    def _check_budget(self, job: Body) -> None:
        budget = self.state["budget"]
        if self.interrupted:
            raise PauseError("It was interrupted.")
        if self.spent.steps >= budget["steps"]:
            raise PauseError(f"Its budget of steps ({budget['steps']}) is spent.")
        if self.spent.seconds >= budget["minutes"] * 60 and self.spent.steps:
            raise PauseError(f"Its budget of minutes ({budget['minutes']:g}) is spent.")
        if job["action"] == "explain" and self.spent.model_calls >= budget["model_calls"]:
            raise PauseError(f"Its budget of model calls ({budget['model_calls']}) is spent.")

    def finish(self, job: Body, fault: str | None = None) -> None:
        attempts = job["attempts"] + 1
        again = fault and attempts < self.ledger.session.settings.explore.attempts
        status = "pending" if again else "failed" if fault else "done"
        self.ledger.put(JOB, job["ref"], status=status, attempts=attempts, reason=fault)
        if status == "failed" and job["action"] in ("open", "inspect"):
            self.obstruct(job["subject"], fault or "", passing=True)
        self.spent.steps += 1
        self._save()

    def obstruct(self, subject: str, reason: str, passing: bool = False, unsafe: bool = False) -> None:
        """Why an entry was not reached. What may pass is worth another look in an hour; the rest, on a change."""
        again = (now() + RETRY_AFTER).isoformat(timespec="seconds") if passing else None
        when = "in the next round" if passing else "when the profile, the allowed origins or the role change"
        when = "when a person has looked, and confirmed the entry" if unsafe else when
        self.ledger.put(OBSTACLE, subject, open=True, reason=reason, retry_at=again, retry_when=when, unsafe=unsafe)

    def is_unsafe(self, subject: str) -> bool:
        obstacle, word = self.ledger.items(OBSTACLE).get(subject), self.ledger.items(CONFIRMATION).get(subject)
        if not (obstacle and AppObstacle.of(obstacle).open and AppObstacle.of(obstacle).unsafe):
            return False
        return not (word and word.seq > obstacle.seq > 0 and AppConfirmation.of(word).decision == "confirmed")

    def clear(self, subject: str) -> None:
        if self.ledger.get(OBSTACLE, subject):
            self.ledger.put(OBSTACLE, subject, open=False)

    def note_blocked(self, calls: list[Call], subject: str) -> None:
        for call in dict.fromkeys(calls):
            ref = self.ledger.ref("request", self.ref, call.name)
            if not self.ledger.get(REQUEST, ref):
                self.ledger.put(REQUEST, ref, name=call.name, judged=call.kind, subject=subject or None)
        calls.clear()

    def close(self, status: str, reason: str | None = None) -> None:
        self._save(status=status, reason=reason)

    def _save(self, **fields: Any) -> None:
        spent = {"steps": self.spent.steps, "model_calls": self.spent.model_calls, "seconds": round(self.spent.seconds)}
        if fields or self.spent.steps % 10 == 0:
            self.ledger.put(ROUND, self.ref, **{name: self._before[name] + spent[name] for name in spent}, **fields)
        self.ledger.flush()
