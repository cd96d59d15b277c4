"""Capabilities in explored applications, and the approval of their writes."""

import json
import os
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from slowwave.explorer.reports import Capabilities, Result, Written
from slowwave.model.errors import BadInputError, NotFoundError
from slowwave.model.extras import require_extra
from slowwave.model.kinds.explorer import AppRecord
from slowwave.model.report import Done
from slowwave.session import Session

if TYPE_CHECKING:
    from slowwave.explorer.ledger import Body, Ledger

File = str | os.PathLike[str]


def capabilities(session: Session, *, app: str | None = None) -> Capabilities:
    """The capabilities, each with its status and its contract."""
    with session.read() as snapshot:
        rows = snapshot.sql("FROM app_capabilities WHERE app = coalesce(?, app) ORDER BY app, name", app)
    return Capabilities.model_validate({"capabilities": rows})


def run_capability(
    session: Session,
    capability: File | Mapping[str, Any],
    inputs: Mapping[str, Any] | None = None,
    *,
    app: str | None = None,
    role: str | None = None,
    password: str | None = None,
    state: File | None = None,
    by_hand: bool = False,
) -> Result:
    """Runs a stored capability by name, or a contract, which is stored as a candidate if it passes.

    One that writes stops with `needs_approval` until a person has approved this very action.
    """
    from slowwave.explorer.capabilities import run, stored
    from slowwave.explorer.contracts import Contract
    from slowwave.explorer.files import load
    from slowwave.explorer.ledger import app_lock
    from slowwave.explorer.profile import Access
    from slowwave.explorer.sites import ledger_of

    require_extra("explore")
    ledger = ledger_of(session, app, role)
    with app_lock(session, ledger.scope.app):
        if isinstance(capability, str) and not Path(capability).suffix:
            capability = stored(ledger, capability)["contract"]
        return run(ledger, load(Contract, capability), inputs or {}, Access.given(password, state, by_hand))


def import_capability(session: Session, contract: File | Mapping[str, Any], *, app: str | None = None) -> Done:
    """Stores a contract without running it. It is a candidate, whatever it was elsewhere."""
    from slowwave.explorer.capabilities import keep, standing_of
    from slowwave.explorer.contracts import Contract
    from slowwave.explorer.files import load
    from slowwave.explorer.sites import ledger_of

    ledger = ledger_of(session, app, source="import")
    kept = keep(ledger, load(Contract, contract))
    ledger.flush()
    status = standing_of(ledger, kept["ref"])["status"]
    return Done(id=kept["ref"], note=f"{kept['contract']['name']}, version {kept['revision']}: {status}.")


def export_capability(
    session: Session, name: str, path: File, *, app: str | None = None, format: str = "contract"
) -> Written:
    """Writes a capability as a `contract`, a `playwright` script, or a `skill` in a folder of its own under `path`.

    A contract has no site, scope, runs, examples or defaults, and its typed values become inputs. The other two are
    only for a capability that has passed, and keep the site's address and the values.
    """
    from slowwave.explorer.capabilities import stored
    from slowwave.explorer.exports import script_of, skill_of
    from slowwave.explorer.portability import shareable
    from slowwave.explorer.sites import ledger_of

    ledger, target = ledger_of(session, app, permission="read"), Path(path).expanduser()
    warning = " It holds the site's address and the contract's values, and runs without slowwave's guard."
    if format == "contract":
        contract, fixed = shareable(stored(ledger, name)["contract"])
        files = {target: json.dumps(contract, ensure_ascii=False, indent=2) + "\n"}
        warning = f" See that these texts, which it still holds, are not private: {'; '.join(fixed)}" if fixed else ""
    elif format == "playwright":
        files = {target: script_of(ledger, name)}
    elif format == "skill":
        files = {target / file: text for file, text in skill_of(ledger, name).items()}
    else:
        raise BadInputError(f'There is no format "{format}". Choose contract, playwright or skill.')
    for file, text in files.items():
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text, encoding="utf-8")
    return Written(path=str(next(iter(files))), note=f"Wrote {' and '.join(map(str, files))}.{warning}")


def repair_capability(session: Session, name: str, *, app: str | None = None) -> Done:
    """Takes the repair that a failed run proposed, as a new version. That needs review until a case passes."""
    from slowwave.explorer.capabilities import take_repair
    from slowwave.explorer.sites import ledger_of

    ledger = ledger_of(session, app, source="person")
    kept = take_repair(ledger, name)
    ledger.flush()
    return Done(id=kept["ref"], note=f"{name}, version {kept['revision']}: {kept['repaired']} Run it to check it.")


def retire_capability(session: Session, name: str, *, app: str | None = None) -> Done:
    """It can no longer be run. Its history stays."""
    from slowwave.explorer.capabilities import stored
    from slowwave.explorer.ledger import CAPABILITY
    from slowwave.explorer.sites import ledger_of

    ledger = ledger_of(session, app, source="person")
    ref = ledger.put(CAPABILITY, stored(ledger, name)["ref"], retired=True)["ref"]
    ledger.flush()
    return Done(id=ref, note=f"{name} is retired.")


def app_approve(session: Session, write: str) -> Done:
    """Lets one requested write be sent, once. This takes manage_policy, which an agent should not be granted."""
    from slowwave.explorer.writes import approve

    approved = _decide(session, write, lambda ledger, found: approve(ledger, found, session.caller.name))
    steps = "".join(f"\n  {step}" for step in approved["steps"])
    return Done(
        id=write, note=f"Approved, as {approved['role']}, to send {approved['request']} once:{steps}\nNow run it again."
    )


def app_settle(session: Session, write: str, *, happened: bool) -> Done:
    """Records what a person found of a write whose outcome was unknown. Sending it anew takes a new approval."""
    from slowwave.explorer.writes import settle

    _decide(session, write, lambda ledger, found: settle(ledger, found, happened, session.caller.name))
    return Done(id=write, note=f"{write} {'happened' if happened else 'did not happen'}.")


def _decide(session: Session, write: str, decide: Callable[["Ledger", "Body"], "Body"]) -> "Body":
    from slowwave.explorer.ledger import WRITE, Ledger, app_lock, scope_of

    versions = [
        item for item in session.read(permission="manage_policy").of_kind(WRITE) if AppRecord.of(item).ref == write
    ]
    if not versions:
        raise NotFoundError(f'No write has the id "{write}". `slowwave app status` lists those that wait.')
    ledger = Ledger(session, scope_of(versions[0]), "person", "manage_policy")
    with app_lock(session, ledger.scope.app):
        decided = decide(ledger, ledger.items(WRITE)[write].body)
        ledger.flush()
    return decided
