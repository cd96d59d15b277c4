"""The one shape of everything remembered, taken in or derived. Standard library only: hooks use it."""

import hashlib
import json
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from slowwave.model.times import EPOCH

# The origin of records that are kept but are not evidence: grants, holds, frames and the like.
SYSTEM = "system"
OWNER = "owner"
# Where these happened is no part of their content: a copy that was stored without it is the same event.
PLACE = ("folder", "branch", "remote")
_PLACED = ("message", "note", "experience", "tool_call")


def unnamed_speaker(conversation: str | None) -> str:
    """The actor for a person who gave no name, who is someone else in each conversation."""
    return f"user@{conversation}"


def is_unnamed(actor: str | None) -> bool:
    return (actor or "").startswith(unnamed_speaker(""))


@dataclass(slots=True, kw_only=True)
class Item:
    """A row of `events` or `derived`; warehouse/sql/items.sql describes each field."""

    id: str
    kind: str
    occurred_at: datetime
    text: str = ""
    time_exact: bool = True
    actor: str | None = None
    role: str | None = None
    origin: str = SYSTEM
    conversation: str | None = None
    context: list[str] = field(default_factory=list)
    key: str | None = None
    target: str | None = None
    replaces: str | None = None
    needs_all: list[str] = field(default_factory=list)
    needs_any: list[str] = field(default_factory=list)
    body: dict[str, Any] = field(default_factory=dict)
    source: str | None = None
    position: int | None = None
    # The rest is stamped when the item is stored.
    trusted: bool = False
    seq: int = 0
    received_at: datetime = EPOCH
    principal: str = ""
    grant_id: str | None = None
    policy_version: int = 0
    digest: str = ""
    derived: bool = False

    @property
    def sources(self) -> list[str]:
        """What the item rests on. Original evidence is its own source."""
        return [*self.needs_all, *self.needs_any] or [self.id]

    def content_hash(self) -> str:
        """Equal for two copies of one event, wherever and whenever each was read."""
        time = self.occurred_at.timestamp() if self.time_exact else None
        links = (self.target, self.needs_all, self.needs_any)
        body = self.body
        if self.kind in _PLACED and not body.keys().isdisjoint(PLACE):
            body = {name: value for name, value in body.items() if name not in PLACE}
        return fingerprint(self.kind, time, self.text, self.actor, self.role, self.conversation, links, body)


def _plain(value: object) -> str:
    return value.isoformat() if isinstance(value, datetime) else str(value)


to_json = json.JSONEncoder(ensure_ascii=False, sort_keys=True, separators=(",", ":"), default=_plain).encode


def fingerprint(*parts: object) -> str:
    return hashlib.sha256(to_json(parts).encode(errors="replace")).hexdigest()[:32]


def make_id(prefix: str, *parts: object) -> str:
    """A stable id: the same parts always give the same one, so repeated work adds nothing."""
    return f"{prefix}-{fingerprint(*parts)[:14]}"
