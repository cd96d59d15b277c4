"""`grant`, `revoke`, `renew_token`, `verifier` and `policy`."""

import os
import re
import shlex
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from slowwave.model.access import CYCLE, LOCAL_OWNER, PERMISSIONS
from slowwave.model.errors import BadInputError, NotAllowedError, NotFoundError
from slowwave.model.item import Item, make_id, to_json
from slowwave.model.kinds.governance import Granted
from slowwave.model.policy import Policy
from slowwave.model.report import Done, Record, Report
from slowwave.model.times import EPOCH, now
from slowwave.session import Session, with_home_policy
from slowwave.skills import records
from slowwave.skills.verification import TIMEOUT, checked_command, label_of
from slowwave.skills.verifiers import principal_of
from slowwave.tasks.policies import changed_policy, flattened, policy_item
from slowwave.text.credentials import redact
from slowwave.warehouse import principals
from slowwave.warehouse.snapshot import Snapshot


class Grant(Report):
    id: str
    name: str
    permissions: list[str]
    independent: bool
    token: str | None
    note: str | None = None

    def __str__(self) -> str:
        head = f'"{self.name}" may now: {", ".join(self.permissions)}.' + (f"\n{self.note}" if self.note else "")
        return f"{head}\nIts token is shown only this once:\n\n  SLOWWAVE_TOKEN={self.token}" if self.token else head


class Verifier(Record):
    family: str
    command: list[str]
    folder: str
    when: list[str]
    always: bool
    junit: str | None
    timeout: float

    def __str__(self) -> str:
        cue = " or ".join(f'"{words}"' for words in self.when) or "the family or its skills"
        start = "every conversation" if self.always else f"a prompt that mentions {cue}"
        return f"{self.family}: {shlex.join(self.command)}\n  in {self.folder}, where {start} starts an attempt"


class Verifiers(Report):
    verifiers: list[Verifier]

    def __str__(self) -> str:
        return (
            "\n".join(map(str, self.verifiers)) or "No verifier is named. Name one: slowwave verifier FAMILY -- COMMAND"
        )


class PolicyVersion(Report):
    version: int
    policy: Policy

    def __str__(self) -> str:
        values = flattened(self.policy.model_dump(mode="json"))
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
    if independent and name == caller.name:
        raise NotAllowedError(f'"{name}" cannot attest its own independence.')
    earlier, note = principals.caller_named(session.space, name).grant_id, None
    if earlier in records.observers(Snapshot(session.space)):
        note = "This is a new grant: trials that opened under the old one take no outcomes from it."
    id = _record_grant(session, name, permissions, independent)
    token = principals.issue_token(session.space.home, name) if caller is LOCAL_OWNER else None
    return Grant(id=id, name=name, permissions=permissions, independent=independent, token=token, note=note)


def revoke(session: Session, name: str, *, tokens: bool = False) -> Done:
    """Withdraws a principal's grant in this space. With `tokens`, the owner also ends its tokens everywhere."""
    if session.require("manage_policy") is not LOCAL_OWNER and tokens:
        raise NotAllowedError("Only the owner revokes tokens, since they hold across spaces.")
    if principals.caller_named(session.space, name).grant_id is None:
        raise NotFoundError(f'"{name}" has no grant in this space.')
    ended = f" Tokens ended: {principals.revoke_tokens(session.space.home, name)}." if tokens else ""
    return Done(id=_record_grant(session, name, [], False), note=f'"{name}" may now do nothing in this space.{ended}')


def renew_token(session: Session, name: str) -> Grant:
    """Ends a principal's tokens and issues a new one. Its grant stays, and so open trials go on."""
    if session.caller is not LOCAL_OWNER:
        raise NotAllowedError("Only the owner renews tokens, since they hold across spaces.")
    held = records.latest(Snapshot(session.space), "grant", name, derived=False)
    if held is None or not Granted.of(held).permissions or name.startswith(principal_of("")):
        raise NotFoundError(f'"{name}" has no grant in this space that a token can use.')
    ended = principals.revoke_tokens(session.space.home, name)
    token = principals.issue_token(session.space.home, name)
    return Grant(id=held.id, name=name, token=token, note=f"Tokens ended: {ended}.", **held.body)


def verifier(
    session: Session,
    family: str | None = None,
    command: Sequence[str | os.PathLike[str]] = (),
    *,
    folder: str | os.PathLike[str] | None = None,
    when: Sequence[str] = (),
    always: bool = False,
    junit: str | os.PathLike[str] | None = None,
    timeout: float = TIMEOUT,
    remove: bool = False,
) -> Verifiers:
    """Names the command that grades a family's attempts, or removes it. With no command, shows what is named.

    The hooks run it unasked, so only the owner may name one.
    """
    arguments = checked_command(command)
    if arguments or remove or folder or when or always or junit:
        if session.caller is not LOCAL_OWNER:
            raise NotAllowedError("Only the owner names a verifier, since the hooks will run it.")
        if not family or bool(arguments) == remove:
            raise BadInputError("Give a family, and then either a command after -- or --remove.")
        if remove and family not in records.verifiers(session.read()):
            raise NotFoundError(f'The family "{family}" has no verifier.')
        wanted = Verifier(
            family=family,
            command=arguments,
            folder=str(Path(folder or "").expanduser().resolve()),
            when=[when] if isinstance(when, str) else list(when),
            always=always,
            junit=os.fspath(junit) if junit else None,
            timeout=timeout,
        )
        _record_verifier(session, wanted)
    named = records.verifiers(session.read())
    return Verifiers(
        verifiers=[Verifier(**item.body) for key, item in named.items() if remove or family in (None, key)]
    )


def _record_verifier(session: Session, wanted: Verifier) -> None:
    if not Path(wanted.folder).is_dir():
        raise BadInputError(f"{wanted.folder} is not a folder.")
    if not 0 < wanted.timeout < float("inf"):
        raise BadInputError("The timeout is a number of seconds above 0.")
    if any(redact(argument) != argument for argument in wanted.command):
        raise BadInputError("The command holds what looks like a credential. Let it read that from its environment.")
    name, permissions = principal_of(wanted.family), ["record_outcome"] if wanted.command else []
    if principals.caller_named(session.space, name).permissions != set(permissions):
        _record_grant(session, name, permissions, independent=bool(permissions))
    body = {**wanted.model_dump(), "label": label_of(wanted.command)}
    id = make_id("verifier", wanted.family, now())
    session.record("manage_policy", Item(id=id, kind="verifier", occurred_at=EPOCH, key=wanted.family, body=body))


def _record_grant(session: Session, name: str, permissions: list[str], independent: bool) -> str:
    body = Granted(permissions=permissions, independent=independent).as_dict()
    # Dated at the epoch, because grants hold whatever the clock.
    item = Item(id=make_id("grant", name, now()), kind="grant", occurred_at=EPOCH, key=name, body=body)
    session.record("manage_policy", item)
    return item.id


def policy(session: Session, changes: Mapping[str, Any] | None = None) -> PolicyVersion:
    """The policy in force. `changes`, by dotted name such as {"enabled.trials": False}, make a new version."""
    snapshot = session.read(permission="manage_policy" if changes else "read")
    wanted = changed_policy(snapshot.policy, changes or {})
    if changes and changed_policy(shared := with_home_policy(session.space, wanted), changes) != shared:
        raise BadInputError("slowwave.toml sets that under [policy]. Change it there, or under [spaces.NAME.policy].")
    if wanted == snapshot.policy:
        return PolicyVersion(version=snapshot.policy_version, policy=wanted)
    version = snapshot.policy_version + 1
    session.record("manage_policy", policy_item(wanted, version))
    return PolicyVersion(version=version, policy=wanted)
