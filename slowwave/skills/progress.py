"""What is known of a revision's effect, and what it still waits for."""

from slowwave.model.item import Item
from slowwave.model.kinds.skills import Attempt, Move, NamedVerifier, SkillRequest
from slowwave.model.report import counted
from slowwave.model.trials import Trial, Verdict
from slowwave.skills import records
from slowwave.skills.judge import best_baseline, evaluate
from slowwave.skills.status import Skill, skill_of
from slowwave.skills.trials.grading import label
from slowwave.skills.trials.verdicts import rule_for
from slowwave.warehouse.snapshot import Snapshot

_NEXT_CYCLE = "the next cycle"
_ENDINGS = {
    "reject": "its trial showed no clear gain",
    "demote": "it fell back after adoption",
    "withdraw": "it was withdrawn on request",
    "lapse": "the evidence for it was forgotten or retracted",
}


class Progress(Skill):
    trial: str | None = None
    attempts: int = 0
    controls: int = 0
    treatment_rate: float | None = None
    baseline_rate: float | None = None
    effect: float | None = None
    interval: tuple[float, float] | None = None
    confidence: float | None = None
    p: float | None = None
    revoked_because: str | None = None
    waits_for: str | None = None

    def finding(self) -> str | None:
        if self.interval is None or self.confidence is None:
            return None
        return (
            f"{self.treatment_rate:.0%} success in {counted(self.attempts, 'attempt')} "
            f"against {self.baseline_rate:.0%} in {counted(self.controls, 'control')}: effect {self.effect:+.2f}, "
            f"{self.confidence * 100:.4g}% interval {self.interval[0]:+.2f} to {self.interval[1]:+.2f}"
        )

    def __str__(self) -> str:
        because = f", because {self.revoked_because}" if self.revoked_because else ""
        finding = self.finding()
        lines = [
            f"{self.name}: {self.status}{because}",
            f"family {self.family}, revision {self.revision}",
            f"so far, {finding}" if finding and self.status == "trialed" else finding,
            self.waits_for and f"waits for {self.waits_for}",
        ]
        return "\n  ".join(" ".join(line.split()) for line in lines if line)


def progress_of(snapshot: Snapshot, revision: Item) -> Progress:
    progress = Progress(**dict(skill_of(snapshot, revision)))
    opened, request = (
        records.latest(snapshot, "trial", progress.digest),
        records.open_request(snapshot, progress.digest),
    )
    decided = _last_decision(snapshot, progress.digest)
    if decided and progress.status == "revoked":
        progress.revoked_because = _ENDINGS["lapse" if decided.result == "adopt" else decided.result]
    if opened:
        trial = Trial.model_validate(opened.body)
        progress.trial, progress.controls = opened.id, sum(total for _, total in trial.baseline.values())
        if progress.status != "revoked":
            live = evaluate(snapshot, revision, opened, progress.status == "adopted")
            progress.waits_for = _observer_lost(snapshot, progress, trial) or _evidence_wanted(snapshot, trial, live)
            decided = live if progress.status == "trialed" else decided
        if decided and progress.revoked_because != _ENDINGS["lapse"]:
            _add_figures(progress, trial, decided)
    if request and (SkillRequest.of(request).action == "retire" or progress.status == "trialed"):
        progress.waits_for = f"{_NEXT_CYCLE}, which withdraws it"
    elif progress.status in ("proposed", "trialed") and not snapshot.policy.enabled.trials:
        progress.waits_for = "trials to be switched on: slowwave policy --set enabled.trials=true"
    elif request or progress.status == "proposed":
        progress.waits_for = _controls_wanted(snapshot, revision)
    return progress


def _last_decision(snapshot: Snapshot, checksum: str) -> Verdict | None:
    move = records.latest(snapshot, "move", checksum)
    return Verdict.model_validate(snapshot.get(Move.of(move).verdict).body) if move else None


def _add_figures(progress: Progress, trial: Trial, verdict: Verdict) -> None:
    progress.attempts = sum(total for _, total in verdict.counts.values())
    if found := verdict.comparison:
        progress.treatment_rate, progress.baseline_rate = found.treatment_rate, found.baseline_rate
        progress.effect, progress.interval, progress.p = found.effect, (found.low, found.high), found.p
        progress.confidence = 1 - 2 * trial.rule.alpha


def _controls_wanted(snapshot: Snapshot, revision: Item) -> str:
    rule = rule_for(snapshot.policy.trials, 1)
    if not records.observers(snapshot):
        return f"a verifier or an independent observer, then {counted(rule.controls, 'graded control')}"
    baseline = best_baseline(snapshot, revision, rule)
    lacking = rule.controls - (baseline.graded if baseline else 0)
    return counted(lacking, "more graded control") if lacking > 0 else f"{_NEXT_CYCLE}, which opens its trial"


def _observer_lost(snapshot: Snapshot, skill: Skill, trial: Trial) -> str | None:
    named = records.verifiers(snapshot).get(skill.family)
    if named and NamedVerifier.of(named).label != trial.verifier:
        return "a re-trial, because the family's verifier has changed"
    graders = {item.grant_id for item in snapshot.fetch(trial.inputs).values() if item.kind == "outcome"}
    if graders and not graders & set(records.observers(snapshot)):
        return "a re-trial, because its observer's grant has changed"
    return None


def _evidence_wanted(snapshot: Snapshot, trial: Trial, verdict: Verdict) -> str:
    if verdict.result in ("adopt", "reject", "demote"):
        return f"{_NEXT_CYCLE}, which {'adopts' if verdict.result == 'adopt' else 'revokes'} it"
    if verdict.result == "keep":
        since = f"{verdict.grades.get('success', 0)} of its last {verdict.attempts} succeeded"
        return f"more attempts to monitor ({since})" if verdict.attempts else "more attempts to monitor"
    controls = [Attempt.of(item) for item in snapshot.fetch(trial.inputs).values() if item.kind == "attempt"]
    wanted = []
    if (lacking := trial.rule.quota - verdict.attempts) > 0:
        where = next((f' in "{body.environment}"' for body in controls if body.environment), "")
        wanted.append(counted(lacking, "more attempt") + where)
    if len(trial.weights) > 1 or (verdict.short and "all" not in trial.weights):
        names = {label(body.stratum): body.stratum or "(none)" for body in controls}
        wanted += [f'at least {n} in stratum "{names.get(s, s)}"' for s, n in verdict.short.items()]
    if pending := verdict.grades.get("pending"):
        wanted.append(f"independent outcomes of {counted(pending, 'attempt')}")
    return ", ".join(wanted)
