"""Indexes a large intake in a second process, while the stages run. The last stage then has little left to add."""

import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from slowwave.model.collector import collecting_rarely
from slowwave.recall.index import update_index, usable_index
from slowwave.warehouse.snapshot import Snapshot
from slowwave.warehouse.space import Space

WORTH_A_PROCESS = 5000  # events; fewer are indexed in about the time that Python takes to start


@contextmanager
def indexing_ahead(space: Space) -> Iterator[Callable[[], int]]:
    """Yields a function that waits for the process, and says how many items it added.

    If the process fails, it has added none, and the cycle's own step meets the same fault and reports it.
    """
    if space.storage or _unindexed(space) < WORTH_A_PROCESS:  # a bucket's local copy is for one process to keep
        yield int
        return
    command, pipe = [sys.executable, "-P", "-m", __name__], subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, bufsize=0) as child:
        given, answer = child.stdin, child.stdout
        assert given and answer
        given.write(pickle.dumps(space))
        yield lambda: int(answer.read() or 0)


def _unindexed(space: Space) -> int:
    index = usable_index(space)
    return Snapshot(space, with_inbox=False).last_seq - (index.mark.last[False][0] if index else 0)


def _stop_with_parent() -> None:
    os.read(0, 1)
    os._exit(1)


@collecting_rarely()
def _index() -> None:
    space = pickle.load(sys.stdin.buffer)
    threading.Thread(target=_stop_with_parent, daemon=True).start()
    print(update_index(Snapshot(space, with_inbox=False)))


if __name__ == "__main__":
    _index()
