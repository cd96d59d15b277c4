"""What a trial freezes and what a verdict states. Ids and figures only, so that both outlive erasure."""

from typing import Literal

from slowwave.model.report import Record

Status = Literal["proposed", "trialed", "adopted", "revoked"]
Result = Literal["opened", "pending", "insufficient", "adopt", "reject", "keep", "demote", "withdraw", "lapse"]
Grade = Literal["success", "partial", "failure", "aborted", "unknown", "missing", "pending"]
# Successes and attempts, by the label of their stratum.
Counts = dict[str, tuple[int, int]]


class Rule(Record):
    """A change to how verdicts are reached takes a new name, so that old ones still replay."""

    # The first rule counted retracted outcomes, and took any quota.
    name: Literal["stratified-exact-1", "stratified-exact-2"] = "stratified-exact-2"
    controls: int
    quota: int
    window_days: float
    alpha: float
    margin: float
    fall_alpha: float = 0.0005  # strict, because monitoring looks every night for as long as the skill is used


class Trial(Record):
    revision: str  # the digest of the behaviour on trial
    number: int  # 1 for the revision's first trial
    rule: Rule
    policy_version: int
    last_event: int  # only attempts that arrive after it count
    observers: list[str]  # the grants whose outcomes grade
    verifier: str | None  # the label of the command that they must come from
    environment: str
    baseline: Counts
    weights: dict[str, float]
    inputs: list[str]
    request: str | None = None


class Comparison(Record):
    treatment_rate: float
    baseline_rate: float
    effect: float
    low: float
    high: float
    p: float


class Verdict(Record):
    revision: str
    trial: str | None
    result: Result
    last_event: int = 0
    grades: dict[Grade, int] = {}
    counts: Counts = {}  # of the attempts that are no longer pending
    short: dict[str, int] = {}  # attempts that each stratum still needs
    comparison: Comparison | None = None
    through: int = 0  # the last attempt counted, by its place in the order of arrival
    inputs: list[str] = []

    @property
    def attempts(self) -> int:
        return sum(self.grades.values())
