"""Worker processes, of which one can die without failing the others' work."""

import os
from collections.abc import Callable, Mapping
from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor
from multiprocessing import get_context
from queue import SimpleQueue
from typing import Self, TypeVar

from slowwave.model.errors import SlowwaveError

T = TypeVar("T")


class Workers:
    """Each worker is a pool of its own, because a pool fails all its work when one of its processes is killed."""

    def __init__(self, count: int, variables: Mapping[str, str] | None = None):
        self._variables = dict(variables or {})
        self._free: SimpleQueue[ProcessPoolExecutor] = SimpleQueue()
        for _ in range(count):
            self._free.put(self._new())

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        while not self._free.empty():
            self._free.get().shutdown()

    def run(self, function: Callable[..., T], *arguments: object) -> T:
        """Waits for a free worker, and then for its result. Call it from several threads."""
        worker = self._free.get()
        try:
            return worker.submit(function, *arguments).result()
        except BrokenProcessPool:
            worker = self._new()
            raise SlowwaveError("Its worker process died, perhaps for lack of memory.") from None
        finally:
            self._free.put(worker)

    def _new(self) -> ProcessPoolExecutor:
        return ProcessPoolExecutor(1, get_context("spawn"), _set_variables, (self._variables,))


def _set_variables(variables: dict[str, str]) -> None:
    os.environ.update(variables)
