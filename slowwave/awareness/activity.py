"""The task in hand, stored step by step as an experience that the cycle can replay."""

import uuid
from dataclasses import dataclass, field
from typing import Any, Literal, get_args

from slowwave.awareness.world import Situation
from slowwave.model.errors import BadInputError
from slowwave.model.item import Item, make_id
from slowwave.model.kinds.evidence import Experience, ToolCall
from slowwave.model.times import now
from slowwave.readers import limits
from slowwave.readers.clips import clip, read_arguments

Outcome = Literal["success", "partial", "failure", "aborted"]


def checked_tool(name: str) -> str:
    if not name.strip():
        raise BadInputError("A tool needs a name.")
    return name


@dataclass
class Doing:
    id: str = field(default_factory=lambda: f"experience-{uuid.uuid4().hex[:14]}")
    situation: Situation = field(default_factory=Situation)
    steps: int = 0

    def call(self, tool: str, result: str, failed: bool, arguments: dict[str, Any]) -> Item:
        self.steps += 1
        self.situation.advance(tool, failed)
        return Item(
            id=make_id("call", self.id, self.steps),
            kind="tool_call",
            occurred_at=now(),
            origin="tool",
            role="tool",
            conversation=self.id,
            key=tool,
            target=self.id,
            text=clip(result, limits.RESULT_CHARACTERS)[0],
            body=ToolCall(tool=tool, arguments=read_arguments(arguments), failed=failed, step=self.steps).as_dict(),
        )

    def experience(self, goal: str, outcome: Outcome | None, family: str | None) -> Item:
        if outcome not in (None, *get_args(Outcome)):
            raise BadInputError(f'"{outcome}" is no outcome. Use success, partial, failure or aborted.')
        body = {name: value for name, value in Experience(outcome=outcome, family=family).as_dict().items() if value}
        return Item(
            id=self.id,
            kind="experience",
            occurred_at=now(),
            origin="agent",
            conversation=self.id,
            key=family,
            text=goal,
            body=body,
        )
