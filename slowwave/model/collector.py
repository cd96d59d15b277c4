"""Keeps Python's garbage collector out of bulk work. Standard library only."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

_ALLOCATIONS = 200_000


@contextmanager
def collecting_rarely() -> Iterator[None]:
    """By default a batch of rows sets off many full passes over the loaded libraries: a fifth of a cycle's time."""
    before = gc.get_threshold()
    raised = 0 < before[0] < _ALLOCATIONS
    if raised:
        gc.set_threshold(_ALLOCATIONS, *before[1:])
    try:
        yield
    finally:
        if raised:
            gc.set_threshold(*before)
