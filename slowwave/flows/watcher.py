"""What the caller in this process learns of a run, without it passing through Prefect's server."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any

from prefect import State

from slowwave.session import Progress, silent


@dataclass
class Watcher:
    progress: Progress = silent
    result: Any = None

    def outcome(self, state: State[Any]) -> Any:
        """The result that the flow left here. If it left none, this raises what stopped it."""
        if self.result is None:
            state.result()
        return self.result


_current: ContextVar[Watcher] = ContextVar("watcher")


def watcher() -> Watcher:
    return _current.get(Watcher())


@contextmanager
def watched(progress: Progress = silent) -> Iterator[Watcher]:
    token = _current.set(new := Watcher(progress))
    try:
        yield new
    finally:
        _current.reset(token)
