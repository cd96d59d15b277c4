"""The one interface behind every kind of teacher."""

from dataclasses import dataclass
from typing import Any, Literal, Protocol, runtime_checkable

from slowwave.model.errors import SlowwaveError

Failure = Literal["failed", "empty", "truncated", "babble", "refused", "spent"]


class TeacherError(SlowwaveError):
    """A teacher gave nothing usable. The message never quotes a prompt or a reply; `detail` may."""

    def __init__(self, message: str, *, status: Failure = "failed", detail: str = ""):
        super().__init__(message)
        self.status, self.detail = status, detail


class TimedOutError(TeacherError):
    """No reply came in time. The teacher may have done the work, so the prompt counts as paid for."""

    def __init__(self, name: str, seconds: float):
        super().__init__(f'Teacher "{name}" did not answer within {seconds:g} seconds.')


class BudgetError(TeacherError):
    """A cap on calls or tokens is reached, so the call was not made."""

    def __init__(self, message: str):
        super().__init__(message, status="spent")


@dataclass(frozen=True, slots=True)
class Media:
    """An image or a recording."""

    data: bytes
    type: str  # such as image/png

    @property
    def suffix(self) -> str:
        return "." + {"audio/mpeg": "mp3", "audio/mp4": "m4a"}.get(self.type, self.type.partition("/")[2])


@dataclass(frozen=True, slots=True)
class Request:
    prompt: str
    system: str | None = None
    schema: dict[str, Any] | None = None  # the JSON Schema that the reply must fit
    media: Media | None = None
    max_tokens: int = 4096


@dataclass(frozen=True, slots=True)
class Output:
    """What a tool returned. Token counts that it does not know are estimated."""

    text: str
    input_tokens: int | None = None
    output_tokens: int | None = None
    stopped: Literal["truncated", "refused"] | None = None
    sources: tuple[str, ...] = ()  # addresses or files


@runtime_checkable
class Tool(Protocol):
    """Anything with a kind and a `call` can teach."""

    @property
    def kind(self) -> str: ...

    def call(self, request: Request) -> Output: ...


def estimate_tokens(text: str) -> int:
    """On the high side: a token for three bytes, which is one Chinese character."""
    return len(text.encode(errors="replace")) // 3 + 1
