"""What the loop knows of the space. It is read again only when the space has changed, so that a frame stays cheap."""

import math
import time
from datetime import timedelta
from functools import cache

from slowwave.awareness import questions
from slowwave.awareness.questions import Question
from slowwave.awareness.replay import current_model
from slowwave.awareness.world import WorldModel
from slowwave.model.policy.awareness import Awareness as Limits
from slowwave.promises.commitments import Commitment, open_commitments
from slowwave.session import Session
from slowwave.teachers.panel import Panel
from slowwave.teachers.record import daily_budget, learned_trust
from slowwave.warehouse.backlog import CONSOLIDATED
from slowwave.warehouse.filters import Not, Range
from slowwave.warehouse.snapshot import Snapshot

_LOOK_SECONDS = 1.0  # between looks for what others wrote
_SURVEY_SECONDS = 60.0  # between searches for gaps, and between readings of what only time changes
_LEAST_CALL = 200  # tokens
_REMIND_EVERY = timedelta(days=1)


class Outlook:
    def __init__(self, session: Session, panel: Panel):
        self.session, self.panel = session, panel
        self.limits = Limits()
        self.model = WorldModel()
        self.questions: list[Question] = []
        self.overdue: list[Commitment] = []
        self.reminded: set[str] = set()  # those of them that a frame has brought up lately
        self.backlog = 0
        self.budget_spent = 0.0
        self.commit = -1
        self._last_seq = 0
        self._surveyed: tuple[int, int] | None = None
        self._looked_at = self._reread_at = self._surveyed_at = -math.inf

    @property
    def is_blank(self) -> bool:
        return self._looked_at == -math.inf

    @property
    def is_due(self) -> bool:
        return time.monotonic() - self._looked_at >= _LOOK_SECONDS

    def refresh(self, *, now: bool = False, idle: bool = False) -> None:
        """Looks once a second, or `now`. Gaps are looked for only when `idle`, as that can take a while."""
        if not (now or self.is_due):
            return
        self._looked_at = moment = time.monotonic()
        if idle:
            self._survey(now)
        with self.session.read() as snapshot:
            if snapshot.manifest.commit != self.commit or moment - self._reread_at >= _SURVEY_SECONDS:
                self._reread(snapshot)
                self._reread_at = moment
            elif snapshot.last_seq > self._last_seq:
                self._catch_up(snapshot)
            else:
                return
            self._last_seq, self.limits = snapshot.last_seq, snapshot.policy.awareness
            self.count_spending(snapshot)
            self._rank(snapshot)

    def count_spending(self, snapshot: Snapshot) -> None:
        if not self._has_teachers(snapshot):
            self.budget_spent = 0
        elif (left := daily_budget(snapshot)).calls < 1 or left.tokens < _LEAST_CALL:
            self.budget_spent = 1
        else:
            caps = snapshot.policy.awareness
            self.budget_spent = 1 - min(left.calls / caps.daily_calls, left.tokens / caps.daily_tokens)

    def _survey(self, now: bool) -> None:
        with self.session.read() as snapshot:
            state = (snapshot.manifest.commit, snapshot.last_seq)
            slept = not self._surveyed or self._surveyed[0] != snapshot.manifest.commit
            due = now or slept or time.monotonic() - self._surveyed_at >= _SURVEY_SECONDS
            if due and state != self._surveyed and self.session.caller.can("observe"):
                questions.survey(self.session, snapshot, has_teachers=bool(self.panel.teachers))
                self._surveyed, self._surveyed_at = state, time.monotonic()

    def _reread(self, snapshot: Snapshot) -> None:
        if snapshot.manifest.commit != self.commit:
            self.commit, self.model = snapshot.manifest.commit, current_model(snapshot)
        self.backlog = snapshot.count_pending(CONSOLIDATED)
        self._read_duties(snapshot)

    def _catch_up(self, snapshot: Snapshot) -> None:
        """Looks only at what has arrived since, so that it costs the same in a space of any size."""
        arrived = Range(after=self._last_seq)
        self.backlog += snapshot.tally(seq=arrived, origin=Not("system"), derived=False, any_time=True)
        if snapshot.exists(seq=arrived, kind=("commitment", "resolve", "retract"), derived=False):
            self._read_duties(snapshot)

    def _read_duties(self, snapshot: Snapshot) -> None:
        self.overdue = [commitment for commitment in open_commitments(snapshot) if commitment.overdue]
        ids, lately = [commitment.id for commitment in self.overdue], Range(after=snapshot.clock - _REMIND_EVERY)
        frames = snapshot.find(kind="frame", key=ids, occurred_at=lately, derived=False)
        self.reminded = {frame.key or "" for frame in frames}

    def _rank(self, snapshot: Snapshot) -> None:
        trust = cache(lambda: learned_trust(snapshot))

        def best_trust(topic: str) -> float | None:
            able = self.panel.able(topic) if self._has_teachers(snapshot) else []
            return max((trust().of(name, topic) for name in able), default=None)

        self.questions = questions.ranked(snapshot, self.model, best_trust)

    def _has_teachers(self, snapshot: Snapshot) -> bool:
        return snapshot.policy.enabled.teachers and bool(self.panel.teachers)
