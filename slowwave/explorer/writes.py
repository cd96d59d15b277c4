"""The life of one write: requested, approved, sent, then done or unknown. One that was sent is never sent again."""

from collections.abc import Mapping
from datetime import timedelta
from typing import Any

from slowwave.explorer.contracts import Procedure
from slowwave.explorer.ledger import WRITE, Body, Ledger
from slowwave.model.errors import BadInputError
from slowwave.model.item import fingerprint
from slowwave.model.times import now, parse_time

IN_DOUBT = ("sent", "unknown")


def write_for(ledger: Ledger, procedure: Procedure, inputs: Mapping[str, Any]) -> Body:
    """The write in doubt for this action, else its unspent approval, else a request for one."""
    assert procedure.write
    # Editing the steps or changing role must not get round a write in doubt. An approval is for these very steps.
    action = fingerprint(procedure.name, inputs)
    exact = fingerprint(procedure.model_dump(), ledger.scope.role, ledger.scope.company, ledger.scope.site)
    earlier = [write for write in ledger.all(WRITE) if write["action"] == action]
    if doubtful := next((write for write in earlier if write["status"] in IN_DOUBT), None):
        return doubtful
    for write in (write for write in earlier if write["exact"] == exact):
        if write["status"] == "approved" and parse_time(write["expires_at"]) <= now():
            ledger.put(WRITE, write["ref"], status="expired")
        elif write["status"] in ("requested", "approved"):
            return write
    return ledger.put(
        WRITE,
        ledger.ref("write", action, len(earlier)),
        status="requested",
        action=action,
        exact=exact,
        name=procedure.name,
        inputs=dict(inputs),
        request=procedure.write.write,
        steps=[str(step) for step in [*procedure.preconditions, *procedure.steps]],
    )


def what_it_needs(write: Body) -> str:
    if write["status"] == "requested":
        return f'"{write["name"]}" would send {write["request"]}. To allow it once: slowwave app approve {write["ref"]}'
    return (
        f'"{write["name"]}" sent {write["request"]}, and whether that took effect is unknown. '
        "It will not be sent again. Look in the application, then: "
        f"slowwave app settle {write['ref']} --happened (or --did-not-happen)"
    )


def approve(ledger: Ledger, write: Body, by: str) -> Body:
    if write["status"] != "requested":
        raise BadInputError(f"{write['ref']} is {write['status']}. Only a requested write can be approved.")
    until = now() + timedelta(minutes=ledger.session.settings.explore.approval_minutes)
    return ledger.put(WRITE, write["ref"], status="approved", approved_by=by, expires_at=until.isoformat())


def settle(ledger: Ledger, write: Body, happened: bool, by: str) -> Body:
    if write["status"] not in IN_DOUBT:
        raise BadInputError(f"{write['ref']} is {write['status']}, so there is nothing to settle.")
    return ledger.put(WRITE, write["ref"], status="done" if happened else "not_done", known_from=f"the word of {by}")
