"""Works out trials and verdicts from a snapshot: for the cycle to propose, and for the gate and replay to check."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from slowwave.model.item import Item, make_id
from slowwave.model.kinds.skills import Attempt, Move, NamedVerifier, Outcome, Revision, SkillRequest, StoredTrial
from slowwave.model.trials import Rule, Status, Trial, Verdict
from slowwave.skills import records
from slowwave.skills.trials.grading import Graded, Standard, disqualifier, grade, label, tally
from slowwave.skills.trials.lifecycle import MOVES
from slowwave.skills.trials.statistics import shares
from slowwave.skills.trials.verdicts import LEAST_QUOTA, decide, monitor, rule_for, still_shown
from slowwave.warehouse.filters import Range
from slowwave.warehouse.inbox import ERASED
from slowwave.warehouse.snapshot import Snapshot

_CONTROLS_READ = 3000
_LARGEST_BASELINE = 500
_VERIFIERS_COMPARED = 3


@dataclass(frozen=True)
class Baseline:
    environment: str
    verifier: str | None
    controls: list[Graded]  # newest first
    set_aside: list[str]

    @property
    def graded(self) -> int:
        return sum(control.grade in ("success", "partial", "failure") for control in self.controls)


@dataclass(frozen=True)
class Ruling:
    """A verdict, with the trial that it opens and the move that it makes, if any."""

    verdict: Verdict
    status: Status
    trial: Trial | None = None

    @property
    def moves(self) -> bool:
        return self.verdict.result in MOVES

    @property
    def id(self) -> str:
        # The same finding on a later night has the same id, and so is not stored again.
        return make_id("verdict", self.verdict.model_dump(mode="json", exclude={"last_event"}))

    def items(self, snapshot: Snapshot) -> list[Item]:
        """None of them has inputs or a target, or erasing an attempt would erase the record of its trial."""
        bodies = {("verdict", self.id): self.verdict.model_dump(mode="json")}
        if self.trial:
            bodies["trial", trial_id(self.trial)] = self.trial.model_dump(mode="json")
        if self.moves:
            move = Move(to=MOVES[self.verdict.result][1], verdict=self.id)
            bodies["move", make_id("move", self.id)] = {"from": self.status, **move.as_dict()}
        return [
            Item(id=id, kind=kind, occurred_at=snapshot.clock, key=self.verdict.revision, body=body)
            for (kind, id), body in bodies.items()
        ]


def trial_id(trial: Trial) -> str:
    return make_id("trial", trial.revision, trial.number)


def rulings(snapshot: Snapshot) -> Iterator[Ruling]:
    """What is due for each revision."""
    stored = records.revisions(snapshot)
    newest = {revision.key: Revision.of(revision).digest for revision in stored}
    for checksum, revision in {Revision.of(revision).digest: revision for revision in stored}.items():
        if ruling := _ruling(snapshot, revision, is_newest=newest[revision.key] == checksum):
            yield ruling


def _ruling(snapshot: Snapshot, revision: Item, is_newest: bool) -> Ruling | None:
    checksum, enabled = Revision.of(revision).digest, snapshot.policy.enabled.trials
    status, request = records.status_of(snapshot, checksum), records.open_request(snapshot, checksum)
    last = records.latest(snapshot, "trial", checksum)
    if request and (SkillRequest.of(request).action == "retire" or status == "trialed"):
        return Ruling(withdrawal(snapshot, request, last.id if last else None), status)
    if last and status == "adopted" and (lapsed := lapse(snapshot, last)):
        return Ruling(lapsed, status)
    # Monitoring comes before a re-trial and ignores the switch: nothing shields a skill from revocation.
    watched = Ruling(evaluate(snapshot, revision, last, True), status) if last and status == "adopted" else None
    if watched and watched.moves:
        return watched
    if enabled and (request or (status == "proposed" and is_newest)):
        number = StoredTrial.of(last).number + 1 if last else 1
        if trial := freeze(snapshot, revision, number, rule_for(snapshot.policy.trials, number)):
            trial.request = request.id if request else None
            return Ruling(opening(trial), status, trial)
    if last and enabled and status == "trialed":
        watched = Ruling(evaluate(snapshot, revision, last, False), status)
    return watched if watched and watched.verdict.attempts else None


def withdrawal(snapshot: Snapshot, request: Item, trial: str | None) -> Verdict:
    checksum = request.key or ""
    return Verdict(revision=checksum, trial=trial, result="withdraw", last_event=snapshot.last_seq, inputs=[request.id])


def lapse(snapshot: Snapshot, opened: Item) -> Verdict | None:
    """Ends an adoption whose evidence was forgotten or retracted, unless what remains would still have won it."""
    trial, adoption = Trial.model_validate(opened.body), _adoption(snapshot, opened)
    cited = snapshot.fetch([*adoption.inputs, *trial.inputs], any_time=True)
    lost = {id for id, item in cited.items() if item.kind == ERASED} | records.retracted(snapshot, cited.values())
    if not lost:
        return None
    standard = Standard(trial.observers, trial.verifier, trial.rule.window_days)
    outcomes = defaultdict(list)
    for outcome in (item for id, item in cited.items() if item.kind == "outcome" and id not in lost):
        outcomes[outcome.target].append(outcome)

    def remaining(ids: list[str]) -> list[Graded]:
        attempts = (cited[id] for id in ids if id in cited and cited[id].kind == "attempt")
        return [grade(attempt, outcomes[attempt.id], standard, snapshot.clock) for attempt in attempts]

    # As in the trial: an attempt with no outcome is no success, and a control with none is left out.
    controls = [control for control in remaining(trial.inputs) if control.grade not in ("pending", "missing")]
    if still_shown(trial.rule, remaining(adoption.inputs), controls):
        return None
    return Verdict(
        revision=trial.revision, trial=opened.id, result="lapse", last_event=snapshot.last_seq, inputs=sorted(lost)
    )


def opening(trial: Trial) -> Verdict:
    return Verdict(revision=trial.revision, trial=trial_id(trial), result="opened", last_event=trial.last_event)


def freeze(snapshot: Snapshot, revision: Item, number: int, rule: Rule, first_rule: bool = False) -> Trial | None:
    """The trial that would open now, if the family has the controls for one."""
    baseline = best_baseline(snapshot, revision, rule, first_rule)
    if baseline is None or baseline.graded < rule.controls:
        return None
    counts, named = tally(baseline.controls), records.verifiers(snapshot).get(Revision.of(revision).family)
    return Trial(
        revision=Revision.of(revision).digest,
        number=number,
        rule=rule,
        policy_version=snapshot.policy_version,
        last_event=snapshot.last_seq,
        observers=records.observers(snapshot),
        verifier=baseline.verifier,
        environment=baseline.environment,
        baseline=counts,
        weights=shares(counts),
        inputs=[
            *(id for control in baseline.controls for id in control.inputs),
            *baseline.set_aside,
            *([named.id] if named else []),
        ],
    )


def best_baseline(snapshot: Snapshot, revision: Item, rule: Rule, first_rule: bool = False) -> Baseline | None:
    """The family's latest controls that share an environment and a verifier: enough of them, or else the most.

    A control that no observer answered is left out. Counting it as a failure would let anyone lower the bar.
    """
    if not (observers := records.observers(snapshot)):
        return None
    family = Revision.of(revision).family
    skills = snapshot.find(kind=("skill", "revision"), body={"family": family})
    names = {skill.id for skill in skills} | {Revision.of(skill).digest for skill in skills if skill.kind == "revision"}
    found = records.attempts(snapshot, family, {"control": True}, newest_first=True, with_retracted=first_rule)
    controls, set_aside = [], []
    for each in islice(found, _CONTROLS_READ):
        if not any(outcome.grant_id in observers for outcome in each.outcomes):
            continue
        if reason := disqualifier(each.attempt, each.outcomes, each.decision, names):
            set_aside.append(reason.id)
        else:
            controls.append(each)
    used = Counter(Outcome.of(o).verifier for each in controls for o in each.outcomes if o.grant_id in observers)
    named = records.verifiers(snapshot).get(family)
    groups = defaultdict(list)
    for verifier in (
        [NamedVerifier.of(named).label] if named else [name for name, _ in used.most_common(_VERIFIERS_COMPARED)]
    ):
        standard = Standard(observers, verifier, rule.window_days)
        for each in controls:
            graded = grade(each.attempt, each.outcomes, standard, snapshot.clock)
            if graded.grade not in ("pending", "missing"):
                groups[label(Attempt.of(each.attempt).environment), verifier].append(graded)
    baselines = [Baseline(*key, group[:_LARGEST_BASELINE], set_aside) for key, group in groups.items()]
    return max(baselines, key=lambda b: (min(b.graded, rule.controls), b.controls[0].seq), default=None)


def evaluate(snapshot: Snapshot, revision: Item, opened: Item, adopted: bool, first_rule: bool = False) -> Verdict:
    """Where a trial stands: on the way to its decision, or under monitoring once it has adopted the revision.

    `first_rule` is for replaying what was decided under it.
    """
    trial, names = Trial.model_validate(opened.body), records.names_of(snapshot, revision)
    if not first_rule:
        trial.rule.quota = max(trial.rule.quota, LEAST_QUOTA)
    adoption = _adoption(snapshot, opened) if adopted else None
    # No skill is adopted on the word of an observer who has since lost the grant.
    observers = set(trial.observers) if adoption else set(trial.observers) & set(records.observers(snapshot))
    standard = Standard(observers, trial.verifier, trial.rule.window_days)
    also_read: set[str] = set()

    def comparable() -> Iterator[Graded]:
        after = adoption.through if adoption else trial.last_event
        family = Revision.of(revision).family
        for each in records.attempts(
            snapshot, family, {"revision": names}, after=after, newest_first=adopted, with_retracted=first_rule
        ):
            attempt, name = each.attempt, Attempt.of(each.attempt).revision or ""
            in_time = attempt.occurred_at >= opened.occurred_at and attempt.seq > names[name]
            if in_time and label(Attempt.of(attempt).environment) == trial.environment:
                if reason := disqualifier(attempt, each.outcomes, each.decision, names):
                    also_read.add(reason.id)
                else:
                    also_read.update({name} - {trial.revision})
                    yield grade(attempt, each.outcomes, standard, snapshot.clock)

    verdict = monitor(trial, adoption, comparable()) if adoption else decide(trial, comparable())
    verdict.trial, verdict.last_event = opened.id, snapshot.last_seq
    verdict.inputs += sorted(also_read)
    return verdict


def _adoption(snapshot: Snapshot, opened: Item) -> Verdict:
    later = Range(after=opened.seq)
    found = snapshot.find(kind="verdict", key=opened.key, seq=later, body={"result": "adopt"}, derived=True, limit=1)
    return Verdict.model_validate(found[0].body)
