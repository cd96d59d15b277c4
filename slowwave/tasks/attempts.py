"""A run that dies before it can record a cycle still leaves word, so that the space does not look healthy."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from slowwave.model.errors import SlowwaveError
from slowwave.session import Progress
from slowwave.warehouse.failures import note_failure
from slowwave.warehouse.space import Space


@contextmanager
def attempted(space: Space, progress: Progress) -> Iterator[None]:
    """Holds the cycle lock. The note comes first, because a killed process cannot write one."""
    from slowwave.warehouse.locks import cycle_lock  # slow to import, and a read never needs it

    with cycle_lock(space, lambda: progress("Waiting for another cycle on this space")), noting_failure([space]):
        note_failure(space, "It was killed or interrupted.")
        yield
        note_failure(space, None)


@contextmanager
def noting_failure(spaces: Iterable[Space]) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        for space in spaces:
            note_failure(space, cause_of(error))
        raise


def cause_of(error: Exception) -> str:
    return str(error) if isinstance(error, SlowwaveError | OSError) else repr(error)
