"""One call of a hook: what the client sent, and the reply. Standard library only."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from slowwave.knowledge.projects import NO_PROJECT, names_of
from slowwave.readers.project import context_at
from slowwave.warehouse.hook_log import HookLog
from slowwave.warehouse.snapshot import Snapshot
from slowwave.warehouse.space import Space


class Refusal(NamedTuple):
    """Stops the tool call."""

    reason: str


@dataclass
class Call:
    space: Space
    token: str | None
    payload: dict[str, Any]
    probing: bool = False

    def field(self, name: str) -> str:
        return str(self.payload.get(name) or "")

    @property
    def conversation(self) -> str:
        return self.field("session_id")

    @property
    def folder(self) -> str:
        return self.field("cwd") or "."

    @cached_property
    def log(self) -> HookLog:
        """A subagent has a context of its own, and so its own log."""
        return HookLog(self.space, f"{self.conversation}/{self.field('agent_id')}", kept=not self.probing)

    def contexts(self, snapshot: Snapshot) -> list[str]:
        name = context_at(snapshot, self.folder)
        return [name, *sorted(names_of(snapshot, name) - {name})] if name else [NO_PROJECT]

    def show(self, ids: Iterable[str], *blocks: str | None) -> str | None:
        if text := "\n\n".join(filter(None, blocks)):
            self.log.add({"shown": list(ids), "tokens": len(text.encode()) // 4})  # the usual estimate
        return text or None
