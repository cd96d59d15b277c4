"""Each skill's standing, and its trial."""

from dataclasses import dataclass

from slowwave.dashboard.quotes import Quote, quotes
from slowwave.dashboard.visit import Context, Visit
from slowwave.model.item import Item
from slowwave.model.trials import Trial
from slowwave.skills import records
from slowwave.skills.progress import Progress, progress_of
from slowwave.skills.revisions import newest_revisions
from slowwave.warehouse.snapshot import Snapshot

_ORDER = ("trialed", "adopted", "proposed", "revoked")


@dataclass(frozen=True)
class Standing:
    progress: Progress
    revision: Quote
    trial: Trial | None
    moves: list[Item]

    @property
    def baseline_rate(self) -> float | None:
        """Known from the day that the trial opens, before there is anything to compare it with."""
        if self.progress.baseline_rate is not None or not (self.trial and self.progress.controls):
            return self.progress.baseline_rate
        return sum(successes for successes, _ in self.trial.baseline.values()) / self.progress.controls


def read(visit: Visit) -> Context:
    snapshot = visit.snapshot
    ranked = sorted(
        newest_revisions(snapshot), key=lambda r: _ORDER.index(records.status_of(snapshot, r.body["digest"]))
    )
    revisions = visit.paged("skills", 10, lambda _: ranked)
    return {"revisions": revisions, "skills": [_standing(snapshot, r) for r in quotes(snapshot, revisions).values()]}


def _standing(snapshot: Snapshot, revision: Quote) -> Standing:
    progress = progress_of(snapshot, revision.item)
    trial = Trial.model_validate(snapshot.get(progress.trial).body) if progress.trial else None
    return Standing(progress, revision, trial, snapshot.of_kind("move", key=progress.digest))
