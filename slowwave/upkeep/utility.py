"""Credits the memories that a decision used with the graded outcome of acting on it."""

from collections import defaultdict
from collections.abc import Sequence

from slowwave.model.item import Item, make_id
from slowwave.model.kinds.governance import Granted
from slowwave.model.kinds.skills import Attempt, Outcome
from slowwave.model.kinds.upkeep import Credit, Decision
from slowwave.skills.trials.grading import Standard, objection
from slowwave.warehouse.snapshot import Snapshot

# An aborted, unknown or disputed attempt says nothing about the memories behind it.
REWARDS = {"success": 1.0, "partial": 0.5, "failure": 0.0}


def credits(snapshot: Snapshot, evidence: Sequence[Item]) -> list[Item]:
    """One for each attempt and used memory. A further outcome of the attempt replaces it."""
    named = {item.target for item in evidence if item.kind == "outcome" and item.target}
    if not named:
        return []
    attempts = [item for item in snapshot.fetch(named).values() if item.kind == "attempt" and Attempt.of(item).decision]
    decisions = snapshot.fetch(Attempt.of(attempt).decision or "" for attempt in attempts)
    outcomes = defaultdict(list)
    for outcome in snapshot.targeting((attempt.id for attempt in attempts), "outcome"):
        outcomes[outcome.target].append(outcome)
    observers = [grant.id for grant in snapshot.of_kind("grant") if Granted.of(grant).independent]
    found = []
    for attempt in attempts:
        if (decision := decisions.get(Attempt.of(attempt).decision or "")) and decision.kind == "decision":
            graded = [each for each in outcomes[attempt.id] if _grades(snapshot, decision, attempt, each, observers)]
            found += _credits(snapshot, decision, attempt, graded) if graded else []
    return found


def _grades(snapshot: Snapshot, decision: Item, attempt: Item, outcome: Item, observers: list[str]) -> bool:
    """As in a trial: an independent observer's last word, on what was registered before it."""
    standard = Standard(observers, Outcome.of(outcome).verifier, snapshot.policy.trials.window_days)
    in_order = max(decision.seq, attempt.seq) < outcome.seq
    return in_order and outcome.principal != decision.principal and objection(attempt, outcome, standard) is None


def _credits(snapshot: Snapshot, decision: Item, attempt: Item, graded: list[Item]) -> list[Item]:
    statuses = {Outcome.of(outcome).status for outcome in graded}
    status, outcomes = statuses.pop() if len(statuses) == 1 else "unknown", [outcome.id for outcome in graded]
    before = {credit.target: credit.id for credit in snapshot.of_kind("credit", key=attempt.id)}
    how = Credit(decision=decision.id, outcomes=outcomes, status=status, reward=REWARDS.get(status))
    return [
        Item(
            id=make_id("credit", attempt.id, used, outcomes),
            kind="credit",
            occurred_at=max(outcome.occurred_at for outcome in graded),
            key=attempt.id,
            target=used,
            replaces=before.get(used),
            needs_all=[decision.id, attempt.id, *outcomes],
            body=how.as_dict(),
        )
        for used in dict.fromkeys(Decision.of(decision).used)
    ]
