"""Each skill's status, and its trial."""

from dataclasses import dataclass

from slowwave.dashboard.quotes import Quote, quotes
from slowwave.dashboard.visit import Context, Visit
from slowwave.model.item import Item
from slowwave.model.kinds.skills import Revision
from slowwave.model.trials import Trial
from slowwave.skills import records
from slowwave.skills.progress import Progress, progress_of
from slowwave.skills.revisions import newest_revisions
from slowwave.skills.status import standing
from slowwave.warehouse.snapshot import Snapshot

_ORDER = ("trialed", "adopted", "proposed", "revoked")


@dataclass(frozen=True)
class SkillCard:
    progress: Progress
    revision: Quote
    trial: Trial | None
    moves: list[Item]
    verified: bool  # its family has a verifier

    @property
    def baseline_rate(self) -> float | None:
        """Known from the day that the trial opens, before there is anything to compare it with."""
        if self.progress.baseline_rate is not None or not (self.trial and self.progress.controls):
            return self.progress.baseline_rate
        return sum(successes for successes, _ in self.trial.baseline.values()) / self.progress.controls


def read(visit: Visit) -> Context:
    snapshot = visit.snapshot
    ranked = sorted(newest_revisions(snapshot), key=lambda r: _ORDER.index(standing(snapshot, Revision.of(r).digest)))
    revisions = visit.listed("skills", 10, ranked)
    return {"revisions": revisions, "skills": [_card(snapshot, r) for r in quotes(snapshot, revisions).values()]}


def _card(snapshot: Snapshot, revision: Quote) -> SkillCard:
    progress = progress_of(snapshot, revision.item)
    trial = Trial.model_validate(snapshot.get(progress.trial).body) if progress.trial else None
    moves = snapshot.of_kind("move", key=progress.digest)
    return SkillCard(progress, revision, trial, moves, progress.family in records.verifiers(snapshot))
