"""A tool, held to a budget, with its replies checked and cached and its calls logged."""

import hashlib
import math
import time
import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from pydantic import BaseModel

from slowwave.model.access import CYCLE, Caller
from slowwave.model.item import Item, fingerprint, to_json
from slowwave.model.kinds.teachers import TeacherCall
from slowwave.model.settings.teachers import Teacher as TeacherSettings
from slowwave.model.times import now
from slowwave.teachers import replies
from slowwave.teachers.tool import (
    BudgetError,
    Media,
    Output,
    Request,
    TeacherError,
    TimedOutError,
    Tool,
    estimate_tokens,
)
from slowwave.text.credentials import redact
from slowwave.warehouse import inbox, reply_cache
from slowwave.warehouse.space import Space

CALL = "teacher_call"
_SHORTEST_REPLY = 64  # tokens; with less left, a call would only be cut off
_MEDIA_TOKENS = 1500
_TEXTS_A_CALL = 64
_IN_JSON = "Reply with one JSON value that fits this schema, and nothing else:"


@dataclass(slots=True)
class Budget:
    """What is left. Teachers that share one draw on it together."""

    tokens: int
    calls: int


@dataclass(frozen=True, slots=True)
class Reply:
    text: str
    parsed: Any = None  # an instance of the schema, if one was given
    tokens: int = 0  # paid for this reply: none if it was cached
    cached: bool = False
    sources: tuple[str, ...] = ()


@dataclass(slots=True)
class _Usage:
    sent: int
    received: int = 0


@dataclass
class Teacher:
    name: str
    tool: Tool
    settings: TeacherSettings
    space: Space
    budget: Budget
    caller: Caller = CYCLE
    purpose: str = "cycle"
    last_call: str | None = None  # the id of the latest call's record
    sent: int = 0  # tokens, in all its calls
    received: int = 0

    @property
    def kind(self) -> str:
        return self.tool.kind

    def ask(
        self,
        prompt: str,
        *,
        system: str | None = None,
        schema: type[BaseModel] | None = None,
        media: Media | None = None,
        use_cache: bool = True,
    ) -> Reply:
        """Raises TeacherError unless the reply is whole and fits."""
        shape = schema.model_json_schema() if schema else None
        if shape:
            system = f"{system or ''}\n\n{_IN_JSON}\n{to_json(shape)}".strip()
        prompt, system = _outgoing(prompt), system and _outgoing(system)
        where = self.settings.model_dump(
            include={"kind", "api", "base_url", "model", "command", "url", "path", "function", "options"}
        )
        key = fingerprint(self.name, where, system, prompt, media and hashlib.sha256(media.data).hexdigest())
        if use_cache and (found := reply_cache.cached(self.space, key)):
            parsed = replies.parse(found, schema) if schema else None
            if parsed is not None or not schema:
                return Reply(found, parsed, cached=True)

        sent = estimate_tokens(prompt + (system or "")) + (_MEDIA_TOKENS if media else 0)
        room = self._reserve(sent + min(_SHORTEST_REPLY, self.settings.max_output_tokens)) - sent
        with self._logged(sent) as usage:
            output = self.tool.call(Request(prompt, system, shape, media, min(room, self.settings.max_output_tokens)))
            usage.sent = sent if output.input_tokens is None else output.input_tokens
            usage.received = estimate_tokens(output.text) if output.output_tokens is None else output.output_tokens
            if output.stopped == "truncated" and room < self.settings.max_output_tokens and self.sent:
                # Earlier calls left too little, which is no fault of this prompt.
                raise BudgetError(f'Teacher "{self.name}" was cut off: the budget of tokens is spent.')
            text, parsed = self._checked(output, schema)
        if use_cache and not output.sources:  # what a look-up cites may change at any time
            reply_cache.keep(self.space, key, text)
        return Reply(text, parsed, usage.sent + usage.received, sources=output.sources)

    def embed(self, texts: Sequence[str]) -> list[list[float]]:
        """One vector a text, in order. They are not cached: whoever asks keeps them."""
        if not hasattr(self.tool, "embed"):
            raise TeacherError(f'Teacher "{self.name}" gives no embeddings; they need the openai API.')
        vectors: list[list[float]] = []
        for start in range(0, len(texts), _TEXTS_A_CALL):
            batch = [_outgoing(text) or " " for text in texts[start : start + _TEXTS_A_CALL]]
            sent = sum(map(estimate_tokens, batch))
            self._reserve(sent)
            with self._logged(sent) as usage:
                found, tokens = self.tool.embed(batch)
                usage.sent = tokens or sent
                vectors += found
                if not all(0 < len(vector) == len(vectors[0]) and math.isfinite(sum(vector)) for vector in found):
                    raise TeacherError(f'Teacher "{self.name}" sent malformed vectors.', status="babble")
        return vectors

    def _reserve(self, tokens: int) -> int:
        """Takes a call from the budget if these tokens fit, and returns the tokens that are left."""
        if self.budget.calls < 1:
            raise BudgetError(f'Teacher "{self.name}" was not asked: the budget of calls is spent.')
        if self.budget.tokens < tokens:
            raise BudgetError(f'Teacher "{self.name}" was not asked: the budget of tokens is spent.')
        self.budget.calls -= 1
        return self.budget.tokens

    def _checked(self, output: Output, schema: type[BaseModel] | None) -> tuple[str, BaseModel | None]:
        who, text = f'Teacher "{self.name}"', redact(replies.spoken(output.text))
        if output.stopped:
            what = "was cut off at its token limit" if output.stopped == "truncated" else "refused to answer"
            raise TeacherError(f"{who} {what}.", status=output.stopped)
        if not text:
            raise TeacherError(f"{who} gave no answer.", status="empty")
        parsed = replies.parse(text, schema) if schema else None
        if schema and parsed is None:
            raise TeacherError(f"{who} did not answer in the form that was asked for.", status="babble")
        if not schema and replies.loops(text):
            raise TeacherError(f"{who} only repeated itself.", status="babble")
        return text, parsed

    @contextmanager
    def _logged(self, sent: int) -> Iterator[_Usage]:
        usage, at, began, status = _Usage(sent), now(), time.monotonic(), "failed"
        try:
            yield usage
            status = "answered"
        except TeacherError as error:
            status = "truncated" if error.status == "spent" else error.status
            if status == "failed" and not isinstance(error, TimedOutError):
                usage.sent = 0  # turned away, and so not charged
            raise
        finally:
            self.budget.tokens -= usage.sent + usage.received
            self.sent, self.received = self.sent + usage.sent, self.received + usage.received
            self._log(usage, at, time.monotonic() - began, status)

    def _log(self, usage: _Usage, at: datetime, seconds: float, status: str) -> None:
        prices = self.settings
        cost = (usage.sent * prices.input_price + usage.received * prices.output_price) / 1e6 + prices.call_price
        body = TeacherCall(
            tool=self.kind,
            purpose=self.purpose,
            status=status,
            tokens=usage.sent + usage.received,
            seconds=round(seconds, 3),
            cost=cost if usage.sent or status != "failed" else 0,
        ).as_dict()
        self.last_call = f"call-{uuid.uuid4().hex[:14]}"
        inbox.append(
            self.space, [Item(id=self.last_call, kind=CALL, occurred_at=at, key=self.name, body=body)], self.caller
        )


def _outgoing(text: str) -> str:
    return redact(text.encode(errors="replace").decode())
