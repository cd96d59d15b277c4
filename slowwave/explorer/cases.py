"""Level 4: runs a stated case or a capability's steps, and records the outcome with its evidence."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from slowwave.explorer.browser import StuckError
from slowwave.explorer.contracts import Case, Procedure, Step
from slowwave.explorer.guard import Pass
from slowwave.explorer.ledger import VERIFICATION, WRITE, Body, Ledger
from slowwave.explorer.navigation import Navigator
from slowwave.explorer.rounds import PauseError
from slowwave.explorer.steps import Performance
from slowwave.explorer.writes import IN_DOUBT, what_it_needs, write_for


@dataclass
class Outcome:
    """passed or failed; blocked if a precondition did not hold; else needs_approval or unknown, with the `write`."""

    status: str
    reason: str | None = None
    performance: Performance | None = None
    write: Body | None = None

    def evidence(self) -> dict[str, Any]:
        done = self.performance
        entry = done and done.entry
        return {
            "outcome": self.status,
            "reason": self.reason,
            "checks": done.checks if done else [],
            "subjects": [ref for ref in (entry["ref"], entry["page"]) if ref] if entry else [],
            "depends": sorted(done.depends) if done else [],
            "write": self.write and self.write["ref"],
        }


def run_case(ledger: Ledger, connect: Callable[[], Navigator], case: Case) -> None:
    sent = (write for write in ledger.all(WRITE) if write["name"] == case.name and write.get("sent_in") == ledger.round)
    if done := next((write for write in sent if write["status"] == "done"), None):
        outcome = Outcome("unknown", f"Its write happened, by {done['known_from']}, but was not checked.", write=done)
    else:
        outcome = perform(connect, case, write_for(ledger, case, {}) if case.write else None)
        if outcome.write and outcome.status in ("needs_approval", "unknown"):
            raise PauseError(what_it_needs(outcome.write))
    evidence = outcome.evidence()
    evidence["subjects"] += case.verifies
    ledger.put(VERIFICATION, ledger.ref("check", case.name), proposition=case.name, ran_in=ledger.round, **evidence)


def perform(connect: Callable[[], Navigator], procedure: Procedure, write: Body | None) -> Outcome:
    if write and write["status"] == "requested":
        return Outcome("needs_approval", what_it_needs(write), write=write)
    navigator = connect()
    if write and write["status"] in IN_DOUBT:
        return _resolve(navigator, procedure, write, Performance(navigator))
    # A look-up that passes before the write could not show afterwards that the write happened.
    telling = bool(write and procedure.lookup and not _looks_done(Performance(navigator), procedure))
    performance, blocked = Performance(navigator), navigator.browser.guard.blocked
    earlier = len(blocked)
    if fault := _first_fault(performance, procedure.preconditions, "Precondition"):
        return Outcome("blocked", fault, performance)
    fault = _first_fault(performance, procedure.steps, "Step", write, {"lookup_tells": telling})
    held = [] if fault else [performance.holds(expected) for expected in procedure.check]
    if not all(held):
        failed = next(check for check in performance.checks if not check["passed"])
        fault = f"Expected {failed['expected']}; saw {failed['observed']}."
    if names := sorted({call.name for call in blocked[earlier:]}):
        performance.gaps.append(f"The guard blocked: {', '.join(names)}.")
        fault = fault and f"{fault} {performance.gaps[-1]}"
    write = write and navigator.ledger.get(WRITE, write["ref"])
    if write and write["status"] == "sent":
        outcome = _resolve(navigator, procedure, write, performance, checked=not fault)
        if outcome.status == "passed" and fault:
            outcome.status, outcome.reason = "failed", f"The write took effect, but the check failed. {fault}"
        return outcome
    return Outcome("failed" if fault else "passed", fault, performance, write)


def _first_fault(
    performance: Performance, steps: list[Step], name: str, write: Body | None = None, noted: Mapping[str, Any] = {}
) -> str | None:
    for number, step in enumerate(steps, 1):
        try:
            if step.write and write:
                _send(performance, step, write, noted)
            else:
                performance.do(step)
        except StuckError as error:
            performance.navigator.home()  # raises if the cause is an expired login
            return f"{name} {number} ({step.action}): {error}"
    return None


def _send(performance: Performance, step: Step, write: Body, noted: Mapping[str, Any]) -> None:
    ledger, guard = performance.navigator.ledger, performance.navigator.browser.guard

    def record(name: str) -> None:
        ledger.put(WRITE, write["ref"], status="sent", sent=name, sent_in=ledger.round, **noted)
        ledger.flush()

    permit = guard.permit = Pass(step.write or "", record)
    try:
        performance.do(step)
    finally:
        guard.permit = None
    if not permit.used:
        raise StuckError(f"It sent no request that matches {step.write}.")


def _looks_done(performance: Performance, procedure: Procedure) -> bool:
    return _first_fault(performance, procedure.lookup, "Look-up") is None


def _resolve(
    navigator: Navigator, procedure: Procedure, write: Body, performance: Performance, checked: bool = False
) -> Outcome:
    """A write is done if a look-up finds it or, where none can tell, if its check passed at the time."""
    ledger, lookup = navigator.ledger, Performance(navigator)
    can_tell = write["lookup_tells"] and procedure.lookup
    done = _looks_done(lookup, procedure) if can_tell else checked
    performance.checks += lookup.checks
    known_from = ("a look-up" if can_tell else "its check") if done else None
    write = ledger.put(WRITE, write["ref"], status="done" if done else "unknown", known_from=known_from)
    ledger.flush()
    if not done:
        return Outcome("unknown", what_it_needs(write), performance, write)
    reason = None if checked else "A look-up found the earlier write, so it was not sent again."
    return Outcome("passed", reason, performance, write)
