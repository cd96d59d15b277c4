"""What the loop knows of the space. It is read again only when the space has changed, so that a frame stays cheap."""

import math
import time

from slowwave.awareness import questions
from slowwave.awareness.questions import Question
from slowwave.awareness.replay import stored_model
from slowwave.model.policy.awareness import Awareness as Limits
from slowwave.rules.world import WorldModel
from slowwave.session import Session
from slowwave.teachers.panel import Panel
from slowwave.teachers.record import daily_budget, learned_trust
from slowwave.upkeep.commitments import Commitment, open_commitments
from slowwave.upkeep.health import CONSOLIDATED
from slowwave.warehouse.snapshot import Snapshot

_LOOK_SECONDS = 1.0  # between looks for what others wrote
_SURVEY_SECONDS = 60.0  # between searches for gaps, and between readings of what only time changes
_LEAST_CALL = 200  # tokens


class Outlook:
    def __init__(self, session: Session, panel: Panel):
        self.session, self.panel = session, panel
        self.limits = Limits()
        self.model = WorldModel()
        self.questions: list[Question] = []
        self.overdue: list[Commitment] = []
        self.backlog = 0
        self.budget_spent = 0.0
        self.commit = -1
        self._seen: tuple[int, int] | None = None
        self._surveyed: tuple[int, int] | None = None
        self._looked_at = self._read_at = self._surveyed_at = -math.inf

    def refresh(self, *, now: bool = False, idle: bool = False) -> None:
        """`now` follows a write of our own. Gaps are looked for only when `idle`, as that can take a while."""
        moment = time.monotonic()
        if not now and moment - self._looked_at < _LOOK_SECONDS:
            return
        self._looked_at = moment
        with self.session.read() as snapshot:
            state = (snapshot.manifest.commit, snapshot.last_seq)
            slept = not self._surveyed or self._surveyed[0] != state[0]
            if idle and state != self._surveyed and (slept or moment - self._surveyed_at >= _SURVEY_SECONDS):
                questions.survey(self.session, snapshot)
                self._surveyed, self._surveyed_at = state, time.monotonic()
            elif state == self._seen and moment - self._read_at < _SURVEY_SECONDS:
                return
        with self.session.read() as snapshot:
            self._read(snapshot)
            self._seen, self._read_at = (snapshot.manifest.commit, snapshot.last_seq), moment

    def _read(self, snapshot: Snapshot) -> None:
        self.limits = limits = snapshot.policy.awareness
        if snapshot.manifest.commit != self.commit:
            self.commit, stored = snapshot.manifest.commit, stored_model(snapshot)
            self.model = WorldModel.load(stored.body) if stored else WorldModel()
        self.backlog = snapshot.count_pending(CONSOLIDATED)
        self.overdue = [commitment for commitment in open_commitments(snapshot) if commitment.overdue]
        in_use = snapshot.policy.enabled.teachers and bool(self.panel.teachers)
        trust, left = learned_trust(snapshot), daily_budget(snapshot)
        if not in_use:
            self.budget_spent = 0
        elif left.calls < 1 or left.tokens < _LEAST_CALL:
            self.budget_spent = 1
        else:
            self.budget_spent = 1 - min(left.calls / limits.daily_calls, left.tokens / limits.daily_tokens)

        def best_trust(topic: str) -> float | None:
            return max((trust.of(name, topic) for name in self.panel.able(topic) if in_use), default=None)

        self.questions = questions.ranked(snapshot, self.model, best_trust)
