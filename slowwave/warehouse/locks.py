"""The two locks of a space. The system frees them when their process dies."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from slowwave.warehouse.space import Space


def writer_lock(space: Space) -> AbstractContextManager[None]:
    """Held for the moment of one commit."""
    space.create()
    return held(space.folder / "writer.lock")


@contextmanager
def cycle_lock(space: Space, on_wait: Callable[[], None] | None = None) -> Iterator[None]:
    """Held through a whole cycle, erasure or repair. In a bucket, that takes the space's lease too."""
    space.create()
    with held(space.folder / "cycle.lock", on_wait):
        if not space.storage:
            yield
            return
        from slowwave.warehouse.remote.lease import leased

        with leased(space, on_wait):
            yield


def is_held(path: Path) -> bool:
    try:
        with FileLock(path, timeout=0):
            return False
    except Timeout:
        return True


@contextmanager
def held(path: Path, on_wait: Callable[[], None] | None = None) -> Iterator[None]:
    """Waits for the lock. A thread that holds it may take it again."""
    lock = FileLock(path, is_singleton=True)
    try:
        lock.acquire(timeout=0)
    except Timeout:
        if on_wait:
            on_wait()
        lock.acquire()
    try:
        yield
    finally:
        lock.release()
