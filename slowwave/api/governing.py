"""`grant`, `revoke` and `policy`."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from pydantic import ValidationError

from slowwave.model.access import CYCLE, LOCAL_OWNER, PERMISSIONS
from slowwave.model.errors import BadInputError, NotAllowedError, NotFoundError
from slowwave.model.item import Item, make_id, to_json
from slowwave.model.policy import Policy
from slowwave.model.report import Done, Report, explain
from slowwave.model.times import EPOCH, now
from slowwave.session import Session
from slowwave.warehouse import principals


class Grant(Report):
    id: str
    name: str
    permissions: list[str]
    independent: bool
    token: str | None

    def __str__(self) -> str:
        head = f'"{self.name}" may now: {", ".join(self.permissions)}.'
        return f"{head}\nIts token is shown only this once:\n\n  SLOWWAVE_TOKEN={self.token}" if self.token else head


class PolicyVersion(Report):
    version: int
    policy: Policy

    def __str__(self) -> str:
        values = _flattened(self.policy.model_dump(mode="json"))
        return "\n".join(
            [f"# version {self.version}", *(f"{name} = {to_json(value)}" for name, value in values.items())]
        )


def grant(session: Session, name: str, can: Sequence[str], *, independent: bool = False) -> Grant:
    """Sets what a principal may do in this space, replacing its earlier grant.

    A token names its principal in every space of the home, so only the owner is given one.
    """
    caller = session.require("manage_policy")
    if not re.fullmatch(r"\w[\w.@-]{0,63}", name) or name.casefold() in (LOCAL_OWNER.name, CYCLE.name):
        raise BadInputError(
            f'"{name}" cannot name a principal. Use letters, digits and . _ @ -, and not owner or cycle.'
        )
    permissions = sorted({can} if isinstance(can, str) else set(can))
    if not permissions or not set(permissions) <= set(PERMISSIONS):
        raise BadInputError(f"Give one or more of these permissions: {', '.join(PERMISSIONS)}.")
    if beyond := set(permissions) - caller.permissions:
        raise NotAllowedError(f'"{caller.name}" cannot grant what it lacks: {", ".join(sorted(beyond))}.')
    id = _record_grant(session, name, permissions, independent)
    token = principals.issue_token(session.space.home, name) if caller is LOCAL_OWNER else None
    return Grant(id=id, name=name, permissions=permissions, independent=independent, token=token)


def revoke(session: Session, name: str, *, tokens: bool = False) -> Done:
    """Withdraws a principal's grant in this space. With `tokens`, the owner also ends its tokens everywhere."""
    if session.require("manage_policy") is not LOCAL_OWNER and tokens:
        raise NotAllowedError("Only the owner revokes tokens, since they hold across spaces.")
    if principals.caller_named(session.space, name).grant_id is None:
        raise NotFoundError(f'"{name}" has no grant in this space.')
    ended = f" Tokens ended: {principals.revoke_tokens(session.space.home, name)}." if tokens else ""
    return Done(id=_record_grant(session, name, [], False), note=f'"{name}" may now do nothing in this space.{ended}')


def _record_grant(session: Session, name: str, permissions: list[str], independent: bool) -> str:
    body = {"permissions": permissions, "independent": independent}
    # Dated at the epoch, because grants hold whatever the clock.
    item = Item(id=make_id("grant", name, now()), kind="grant", occurred_at=EPOCH, key=name, body=body)
    session.record("manage_policy", item)
    return item.id


def policy(session: Session, changes: Mapping[str, Any] | None = None) -> PolicyVersion:
    """The policy in force. `changes`, by dotted name such as {"enabled.trials": False}, make a new version."""
    snapshot = session.read(permission="manage_policy" if changes else "read")
    values = snapshot.policy.model_dump(mode="json")
    for name, value in (changes or {}).items():
        *sections, last = name.split(".")
        place = values
        for part in sections:
            if not isinstance(place := place.setdefault(part, {}), dict):
                raise BadInputError(f'Policy: "{name}" is unknown.')
        place[last] = value
    try:
        wanted = Policy.model_validate(values)
    except ValidationError as error:
        raise BadInputError(f"Policy: {explain(error)}. See the names with: slowwave policy") from None
    if wanted == snapshot.policy:
        return PolicyVersion(version=snapshot.policy_version, policy=wanted)
    version = snapshot.policy_version + 1
    # The id is the version guard: two writers cannot both make the same version.
    item = Item(id=f"$policy-{version}", kind="policy", occurred_at=EPOCH, body=wanted.model_dump(mode="json"))
    session.record("manage_policy", item)
    return PolicyVersion(version=version, policy=wanted)


def _flattened(values: dict[str, Any], prefix: str = "") -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for name, value in values.items():
        flat |= _flattened(value, f"{prefix}{name}.") if value and isinstance(value, dict) else {prefix + name: value}
    return flat
