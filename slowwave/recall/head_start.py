"""Indexes a large intake in a second process: beside the stages of a cycle, or for a hook that cannot wait."""

import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from queue import SimpleQueue

from slowwave.model.collector import collecting_rarely
from slowwave.recall.index import index_lock, last_seqs, unindexed, update_index, usable_index
from slowwave.warehouse.snapshot import Snapshot
from slowwave.warehouse.space import Space

WORTH_A_PROCESS = 5000  # items; fewer are indexed in about the time that Python takes to start
WORTH_A_COMMIT = 1000  # derived items
MOST_FOLLOWED = 250_000  # items; in a larger space, keeping both processes would take too much memory
SEARCHED_IN_TIME = 3000  # items that the index lacks; a hook can search so many without it
_COMMAND = [sys.executable, "-P", "-m", __name__]
_GO_ON, _FINISH = b"+", b"."


def index_if_far_behind(snapshot: Snapshot) -> bool:
    """Says whether it is. The process outlives this one."""
    space, nothing = snapshot.space, subprocess.DEVNULL
    if behind := unindexed(snapshot, usable_index(space)) > SEARCHED_IN_TIME:
        command = [*_COMMAND, str(space.home), space.name]
        subprocess.Popen(command, stdin=nothing, stdout=nothing, stderr=nothing, start_new_session=True)
    return behind


class HeadStart:
    """The process that indexes beside a cycle, if there is one.

    If it fails, it has added nothing, and the cycle's own step meets the same fault and reports it.
    """

    def __init__(self, child: "subprocess.Popen[bytes] | None" = None):
        self._orders, self._answer = (child.stdin, child.stdout) if child else (None, None)
        self._last_derived = 0

    def follow(self, space: Space) -> None:
        """Has it index what the cycle has derived so far, once that is worth a commit."""
        if not self._orders:
            return
        last_event, last_derived = last_seqs(Snapshot(space, with_inbox=False))
        if last_event + last_derived > MOST_FOLLOWED:
            self.finish()
        elif last_derived >= self._last_derived + WORTH_A_COMMIT:
            self._last_derived = last_derived
            self._tell(_GO_ON)

    def finish(self) -> None:
        """Has it end, and so free its memory, when it has done what it was told."""
        self._tell(_FINISH)
        self._orders = None

    def wait(self) -> int:
        """How many items it added."""
        self.finish()
        return int(self._answer.read() or 0) if self._answer else 0

    def _tell(self, order: bytes) -> None:
        if self._orders:
            with suppress(OSError):  # it has failed
                self._orders.write(order)


@contextmanager
def indexing_ahead(space: Space) -> Iterator[HeadStart]:
    # A bucket's local copy is for one process to keep.
    if space.storage or unindexed(Snapshot(space, with_inbox=False), usable_index(space)) < WORTH_A_PROCESS:
        yield HeadStart()
        return
    pipe = subprocess.PIPE
    with subprocess.Popen(_COMMAND, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, bufsize=0) as child:
        assert child.stdin
        child.stdin.write(pickle.dumps(space))
        yield HeadStart(child)


def _listen(orders: SimpleQueue[bytes]) -> None:
    while order := os.read(0, 1):
        orders.put(order)
    os._exit(1)  # the cycle is over, or its process has died


@collecting_rarely()
def _index_for_a_cycle() -> None:
    with open(0, "rb", buffering=0, closefd=False) as given:  # a buffer would swallow the first orders
        space = pickle.load(given)
    orders = SimpleQueue[bytes]()
    threading.Thread(target=_listen, args=[orders], daemon=True).start()
    added = _index_the_latest(space)
    while orders.get() == _GO_ON:
        added += _index_the_latest(space)
    print(added)


def _index_the_latest(space: Space) -> int:
    with index_lock(space):  # first, or a snapshot from before an erasure could be indexed after it
        return update_index(Snapshot(space, with_inbox=False))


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
