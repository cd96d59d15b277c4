"""Indexes a large intake in a second process: beside the stages of a cycle, or for a hook that cannot wait."""

import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from slowwave.model.collector import collecting_rarely
from slowwave.recall.index import unindexed, update_index, usable_index
from slowwave.warehouse.snapshot import Snapshot
from slowwave.warehouse.space import Space

WORTH_A_PROCESS = 5000  # items; fewer are indexed in about the time that Python takes to start
SEARCHED_IN_TIME = 3000  # items that the index lacks; a hook can search so many without it
_COMMAND = [sys.executable, "-P", "-m", __name__]


def index_if_far_behind(snapshot: Snapshot) -> bool:
    """Says whether it is. The process outlives this one."""
    space, nothing = snapshot.space, subprocess.DEVNULL
    if behind := unindexed(snapshot, usable_index(space)) > SEARCHED_IN_TIME:
        command = [*_COMMAND, str(space.home), space.name]
        subprocess.Popen(command, stdin=nothing, stdout=nothing, stderr=nothing, start_new_session=True)
    return behind


@contextmanager
def indexing_ahead(space: Space) -> Iterator[Callable[[], int]]:
    """Yields a function that waits for the process, and says how many items it added.

    If the process fails, it has added none, and the cycle's own step meets the same fault and reports it.
    """
    # A bucket's local copy is for one process to keep.
    if space.storage or unindexed(Snapshot(space, with_inbox=False), usable_index(space)) < WORTH_A_PROCESS:
        yield int
        return
    pipe = subprocess.PIPE
    with subprocess.Popen(_COMMAND, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, bufsize=0) as child:
        given, answer = child.stdin, child.stdout
        assert given and answer
        given.write(pickle.dumps(space))
        yield lambda: int(answer.read() or 0)


def _stop_with_parent() -> None:
    os.read(0, 1)
    os._exit(1)


@collecting_rarely()
def _index_for_a_cycle() -> None:
    space = pickle.load(sys.stdin.buffer)
    threading.Thread(target=_stop_with_parent, daemon=True).start()
    print(update_index(Snapshot(space, with_inbox=False)))


def _index_for_a_hook(space: Space) -> None:
    from filelock import FileLock, Timeout

    # Every prompt asks for this until it is done, and one process is enough.
    with suppress(Timeout), FileLock(space.folder / "catch-up.lock", timeout=0), Snapshot(space) as snapshot:
        update_index(snapshot)


if __name__ == "__main__":
    if sys.argv[1:]:
        _index_for_a_hook(Space.at(*sys.argv[1:]))
    else:
        _index_for_a_cycle()
