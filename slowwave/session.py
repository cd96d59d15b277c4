"""One caller in one space: the place where permissions are checked."""

import sqlite3
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from difflib import get_close_matches
from typing import TYPE_CHECKING

from pydantic import ValidationError

from slowwave.model.access import LOCAL_OWNER, Caller
from slowwave.model.errors import BadInputError, NotAllowedError, NotFoundError, StaleError
from slowwave.model.item import Item
from slowwave.model.policy import Policy
from slowwave.model.report import explain, listed
from slowwave.model.settings import Settings
from slowwave.model.settings.file import load_settings, overlaid
from slowwave.model.times import When, now, parse_time
from slowwave.text.names import is_slip
from slowwave.warehouse import inbox
from slowwave.warehouse.changes import Changes
from slowwave.warehouse.principals import authenticate, caller_named
from slowwave.warehouse.snapshot import Snapshot
from slowwave.warehouse.space import Space, space_names

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

    from slowwave.expectations.gate import Stored

Progress = Callable[[str], None]
_ATTEMPTS = 8


def silent(message: str) -> None:
    """Shows no progress."""


@dataclass(frozen=True)
class Session:
    space: Space
    token: str | None = None
    progress: Progress = silent
    acting_as: str | None = None  # with no token: the principal that the owner chose to act as
    as_of: str | None = None  # a past cycle to read as of; nothing can then be written

    @property
    def caller(self) -> Caller:
        self.space.refresh()
        # Looked up each time, so that a revocation reaches a long-lived process.
        if self.acting_as and not self.token:
            return caller_named(self.space, self.acting_as)
        return authenticate(self.space, self.token)

    @property
    def policy(self) -> Policy:
        return Snapshot(self.space).policy

    @property
    def settings(self) -> Settings:
        return read_settings(self.space)

    def require(self, permission: str) -> Caller:
        caller = self.caller
        caller.require(permission)
        if self.as_of and permission != "read":
            raise NotAllowedError(f"This memory is opened as of {self.as_of}, so it can only be read.")
        return caller

    def require_owner(self, action: str) -> None:
        """For what reaches beyond one space, where no grant can."""
        if self.require("maintain") is not LOCAL_OWNER:
            raise NotAllowedError(f"{action} is for the owner of the home; run it without a token.")

    def other_spaces(self) -> str | None:
        """For an owner who may have mistyped the space. A token's holder is not told what else the home has."""
        if self.token or self.acting_as or self.space.exists() or not (names := space_names(self.space.home)):
            return None
        shown = listed(get_close_matches(self.space.name, names, n=9, cutoff=0), 8)
        return f'There is no space "{self.space.name}" yet. Choose one with --space: {shown}'

    def is_mistyped(self) -> bool:
        """Whether the space's name, which `other_spaces` found to be new, is a slip for one that exists."""
        return any(is_slip(self.space.name, name) for name in space_names(self.space.home))

    def time(self, when: When) -> datetime:
        """The present, or a time that the user gave. One without a zone is in the space's."""
        return now() if when is None else parse_time(when, self.policy.zone)

    def read(self, at: When = None, permission: str = "read") -> Snapshot:
        self.require(permission)
        clock = None if at is None else self.time(at)
        return _as_of(self.space, self.as_of, clock) if self.as_of else Snapshot(self.space, clock)

    def record(self, permission: str, *items: Item, guard: Callable[[sqlite3.Connection], None] | None = None) -> None:
        """Adds items through the inbox: durable, and visible to the next read."""
        appended = inbox.append(self.space, items, self.require(permission), guard)
        if appended.conflicting:
            raise StaleError(f'The id "{appended.conflicting[0].id}" was just taken by another writer. Try again.')

    def store(self, permission: str, label: str, step: Callable[[Snapshot], Changes], at: When = None) -> "Stored":
        """Commits derived rows from outside a cycle, through the gate."""
        return apply_step(self.space, self.time(at), step, self.require(permission), label, with_inbox=True)[1]


def _as_of(space: Space, cycle: str, clock: datetime | None) -> Snapshot:
    """The space as a cycle left it. The cycle is named by its id, its number, or a time at which it was the latest."""
    number = cycle.removeprefix("cycle-")
    with Snapshot(space) as present:
        where, value = (
            ("number =", int(number))
            if number.isdecimal()
            else ("started_at <=", parse_time(cycle, present.policy.zone))
        )
        found = present.sql(f"FROM cycles WHERE {where} ? ORDER BY number DESC LIMIT 1", value)
    if not found:
        raise NotFoundError(
            f"No cycle matches \"{cycle}\". List them with: slowwave sql 'select id, started_at from cycles'"
        )
    [row] = found
    return Snapshot(space, clock or row["started_at"]).rewind(row["commit_no"], row["watermark"], row["last_derived"])


def apply_step(
    space: Space,
    clock: datetime,
    step: Callable[[Snapshot], Changes],
    caller: Caller,
    label: str,
    cycle: str | None = None,
    *,
    with_inbox: bool = False,
    database: "DuckDBPyConnection | None" = None,
) -> tuple[Changes, "Stored"]:
    """Snapshot, step, gate, commit. If another writer commits first, the step runs again on the new state."""
    from tenacity import Retrying, retry_if_exception_type, stop_after_attempt, wait_random

    from slowwave.expectations.gate import store

    def attempt() -> tuple[Changes, "Stored"]:
        with Snapshot(space, clock, with_inbox=with_inbox, database=database) as snapshot:
            changes = step(snapshot)
            return changes, store(snapshot, changes, caller, label, cycle)

    stale = retry_if_exception_type(StaleError)
    return Retrying(retry=stale, stop=stop_after_attempt(_ATTEMPTS), wait=wait_random(0, 0.3), reraise=True)(attempt)


def read_settings(space: Space) -> Settings:
    return load_settings(space.home, space.name)


def with_home_policy(space: Space, policy: Policy) -> Policy:
    """With what the settings lay down for the space, which its next cycle stores as a new version."""
    if not (shared := read_settings(space).policy):
        return policy
    try:
        return Policy.model_validate(overlaid(policy.model_dump(mode="json"), shared))
    except ValidationError as error:
        raise BadInputError(f"{space.home / 'slowwave.toml'}: in a policy section, {explain(error)}") from None
