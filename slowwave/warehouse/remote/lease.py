"""One machine at a time runs a space's cycle. Its lease is renewed while it works, and lapses if it dies.

Clocks decide only when a lease may be taken over. A wrong clock can delay or repeat work, but not damage a space.
"""

import os
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from slowwave.model.errors import SlowwaveError
from slowwave.model.settings.file import load_settings
from slowwave.warehouse.remote.cache import refresh
from slowwave.warehouse.remote.head import HELD, change_head, head_attempts, write_head
from slowwave.warehouse.space import Space


@contextmanager
def leased(space: Space, on_wait: Callable[[], None] | None) -> Iterator[None]:
    """Waits for the lease. The caller holds the home's own cycle lock."""
    if space.folder in HELD:
        yield
        return
    seconds, name, done = load_settings(space.home).storage.lease_seconds, os.urandom(8).hex(), threading.Event()
    refresh(space, create=True)
    while not _take(space, name, seconds):
        if on_wait:
            on_wait()
        time.sleep(1)
    HELD[space.folder] = name
    renewer = threading.Thread(target=_keep, args=(space, seconds, done), daemon=True)
    renewer.start()
    try:
        refresh(space)
        yield
    finally:
        done.set()
        renewer.join()
        with suppress(SlowwaveError):  # it is lost already, or will lapse
            change_head(space, holder=None, leased_until=0)
        del HELD[space.folder]


def _take(space: Space, name: str, seconds: float) -> bool:
    for head, tag in head_attempts(space):
        if head.holder != name and head.leased_until > time.time():
            break
        head.holder, head.leased_until = name, time.time() + seconds
        if write_head(space, head, tag):
            return True
    return False


def _keep(space: Space, seconds: float, done: threading.Event) -> None:
    while not done.wait(seconds / 3):
        with suppress(SlowwaveError):  # the next commit finds out whether the lease was lost
            change_head(space, leased_until=time.time() + seconds)
