"""Skills, and what their trials rest on and conclude."""

from typing import Any, Literal

from slowwave.model.kinds.kind import Body, Kind

Status = Literal["proposed", "trialed", "adopted", "revoked"]


class Behaviour(Body):
    """What a skill tells an agent."""

    name: str
    family: str
    procedure: list[str]
    applies: list[str] = []
    preconditions: list[str] = []
    success: list[str] = []
    recovery: list[str] = []


class DeclaredSkill(Behaviour):
    KIND = Kind("skill", "skill", search_weight=1.1)

    notes: str | None = None


class Compiled(Body):
    """What the miner found, inside the revision that it proposed."""

    method: int = 1
    given: str | None  # the family that its experiences were given
    anchor: str
    steps: list[str]
    failures: list[str]
    keywords: list[str] = []
    evidence: list[str] = []
    counterexamples: list[str] = []


class Revision(Behaviour):
    """One immutable behaviour of a skill. Its key is the skill's name."""

    KIND = Kind("revision", "skill", derived=True, search_weight=1.1, news=60)

    digest: str  # the fingerprint of the behaviour, which is the key of its trials, verdicts and moves
    declared_as: str | None = None
    tools: list[str] = []  # of each step, if it was compiled
    compiled: dict[str, Any] | None = None

    @property
    def mined(self) -> Compiled | None:
        return Compiled.over(self.compiled) if self.compiled else None


class Attempt(Body):
    """Its key is its family."""

    KIND = Kind("attempt", "attempt")

    family: str
    revision: str | None = None
    control: bool = False
    stratum: str | None = None
    environment: str | None = None
    decision: str | None = None
    assigned: str | None = None  # "hook" or "chance", if the agent did not choose its arm
    folder: str | None = None


class Outcome(Body):
    """Its target is its attempt."""

    KIND = Kind("outcome", "outcome")

    family: str
    status: Literal["success", "partial", "failure", "aborted", "unknown"]
    attempt: str | None = None
    terminal: bool = True
    verifier: str | None = None
    exit_status: int | None = None
    tests: dict[str, int] | None = None


class NamedVerifier(Body):
    """Its key is its family. The latest one holds, and one with no command revokes."""

    KIND = Kind("verifier")

    family: str
    command: list[str]
    folder: str
    when: list[str]
    always: bool
    junit: str | None
    timeout: float
    label: str


class SkillRequest(Body):
    KIND = Kind("skill_request")

    action: Literal["retire", "retrial"]


class StoredTrial(Body):
    """Its body is a whole `Trial`."""

    KIND = Kind("trial", "trial", derived=True)

    revision: str
    number: int
    rule: dict[str, Any]
    policy_version: int
    last_event: int
    observers: list[str]
    verifier: str | None
    environment: str
    baseline: dict[str, list[int]]
    weights: dict[str, float]
    inputs: list[str]


class StoredVerdict(Body):
    """Its body is a whole `Verdict`."""

    KIND = Kind("verdict", "verdict", derived=True)

    revision: str
    trial: str | None
    result: str


class Move(Body):
    """A change of a revision's status, and the verdict that justifies it."""

    KIND = Kind("move", derived=True)

    to: Status
    verdict: str

    @property
    def from_(self) -> str:
        return str(self.as_dict()["from"])
