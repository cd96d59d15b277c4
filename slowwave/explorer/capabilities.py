"""Keeps and runs capabilities. The view `app_capabilities` decides their status."""

from collections.abc import Collection, Mapping
from contextlib import ExitStack
from typing import Any

from slowwave.explorer.contracts import Contract, fault_in
from slowwave.explorer.ledger import CAPABILITY, VERIFICATION, Body, Ledger
from slowwave.explorer.menus import node_by_path
from slowwave.explorer.profile import Access
from slowwave.explorer.repairs import mark, propose, repaired
from slowwave.explorer.reports import Repair, Result
from slowwave.explorer.screen import Control
from slowwave.explorer.writes import IN_DOUBT, write_for
from slowwave.model.errors import NotAllowedError, NotFoundError, SlowwaveError
from slowwave.model.item import fingerprint
from slowwave.model.times import now


def stored(ledger: Ledger, name: str) -> Body:
    if found := ledger.get(CAPABILITY, ledger.ref("capability", name)):
        return found
    names = ", ".join(sorted(c["contract"]["name"] for c in ledger.all(CAPABILITY))) or "none yet"
    raise NotFoundError(f'"{name}" is not a capability of "{ledger.scope.app}". It has: {names}.')


def standing_of(ledger: Ledger, ref: str) -> Body:
    with ledger.read() as snapshot:
        rows = snapshot.sql("SELECT status, reason, cases, version FROM app_capabilities WHERE id = ?", ref)
    return rows[0] if rows else {"status": None}


def keep(ledger: Ledger, contract: Contract, depends: Collection[str] = (), **noted: Any) -> Body:
    """Stores the contract. One that differs from the last is a new version, and starts again as a candidate."""
    ref, document = ledger.ref("capability", contract.name), contract.model_dump(exclude_defaults=True)
    last = ledger.get(CAPABILITY, ref)
    paths = [*contract.dependencies, *(s.open for s in [*contract.preconditions, *contract.steps] if s.open)]
    depends = {*depends, *(node["ref"] for path in paths if (node := node_by_path(ledger, path)))}
    if last and last["digest"] == fingerprint(document):
        fields: Body = {"depends": sorted({*last["depends"], *depends})}
    else:
        fields = {"contract": document, "digest": fingerprint(document), "depends": sorted(depends), "retired": False}
        fields |= {"revision": last["revision"] + 1 if last else 1, "defined_at": now().isoformat()}
        fields |= {"repair": None, "repaired": None}
    text = f'Capability "{contract.name}" of {ledger.scope.app}: {contract.purpose}'
    return ledger.put(CAPABILITY, ref, text=text, writes=bool(contract.write), **(fields | noted))


def take_repair(ledger: Ledger, name: str) -> Body:
    """A new version with the label that was proposed. It needs review until a case passes."""
    known = stored(ledger, name)
    if known["retired"] or not known.get("repair"):
        raise NotFoundError(f'No repair is proposed for "{name}". A run proposes one when a label stops matching.')
    repair = Repair.model_validate(known["repair"])
    contract = Contract.model_validate(repaired(known["contract"], repair))
    return keep(
        ledger, contract, repaired=f'"{repair.old}" was changed to "{repair.new}", and no case has passed since.'
    )


def _proposal(known: Body, label: str, controls: list[Control]) -> Repair | None:
    """None for a label that came from an input, which the contract does not hold."""
    repair = propose(label, (known.get("traits") or {}).get(mark(label)), controls)
    return repair if repair and repaired(known["contract"], repair) != known["contract"] else None


def run(ledger: Ledger, contract: Contract, given: Mapping[str, Any], access: Access) -> Result:
    from playwright.sync_api import Error

    from slowwave.explorer.cases import perform
    from slowwave.explorer.navigation import logged_in

    inputs, ref = contract.inputs(given), ledger.ref("capability", contract.name)
    known = ledger.get(CAPABILITY, ref)
    known = known if known and known["digest"] == fingerprint(contract.model_dump(exclude_defaults=True)) else None
    procedure = contract.filled(inputs)
    _check_scope(ledger, contract)
    standing = standing_of(ledger, ref)
    if standing["status"] == "retired" and known:
        raise NotAllowedError(f'"{contract.name}" is retired. A changed contract would be a new candidate.')
    write = write_for(ledger, procedure, inputs) if procedure.write else None
    # A repaired version can pass only by writing, and its new steps need a new approval anyway.
    doubted = known and standing["status"] == "needs_review" and standing["reason"] != known.get("repaired")
    if write and write["status"] not in IN_DOUBT and doubted:
        raise NotAllowedError(
            f'"{contract.name}" needs review, so it cannot write. `slowwave capability list` says why. '
            f"If it is still right: slowwave app confirm {ref}"
        )
    try:
        with ExitStack() as stack:
            outcome = perform(lambda: stack.enter_context(logged_in(ledger, access)), procedure, write)
    except Error:
        raise SlowwaveError("The browser stopped. A write that was sent is on record, and is not sent again.") from None
    finally:
        ledger.flush()
    done, evidence = outcome.performance, []
    if outcome.status == "passed" and done and not outcome.reason:
        if fault := fault_in(done.output, contract.output_schema):
            outcome.status, outcome.reason = "failed", f"The output does not fit its schema: {fault}"
        else:
            known = keep(ledger, contract, done.depends, traits=done.traits, repair=None)
    repair = _proposal(known, *done.missing) if known and done and done.missing else None
    if repair and outcome.status in ("failed", "blocked"):
        keep(ledger, contract, repair=repair.model_dump())
        outcome.status = "failed"
        outcome.reason = f"{outcome.reason} {repair} If so: slowwave capability repair {contract.name}"
    if done:
        check = ledger.ref("check", contract.name, now())
        fields: Body = {"revision": known and known["revision"], "inputs_digest": fingerprint(inputs)}
        ledger.put(VERIFICATION, check, proposition=contract.purpose, capability=ref, **fields, **outcome.evidence())
        evidence = [ledger.items(VERIFICATION)[check].id]
    ledger.flush()
    return Result(
        capability=contract.name,
        version=known and known["revision"],
        status=outcome.status,
        reason=outcome.reason,
        standing=standing_of(ledger, ref)["status"] if known else None,
        output=done.output if done else {},
        filters={**inputs, **(done.filters if done else {}), "role": ledger.scope.role},
        collected_at=now(),
        pages=done.pages_read if done else 0,
        gaps=done.gaps if done else [],
        checks=done.checks if done else [],
        evidence=evidence,
        write=outcome.write and outcome.write["ref"],
        repair=repair,
    )


def _check_scope(ledger: Ledger, contract: Contract) -> None:
    scope, here = contract.scope, ledger.scope
    if scope.roles and here.role not in scope.roles:
        raise NotAllowedError(f'"{contract.name}" is for {", ".join(scope.roles)}, not for "{here.role}". Use --role.')
    if scope.company not in (None, here.company):
        raise NotAllowedError(f'"{contract.name}" is for the company "{scope.company}".')
