"""Work that a client must not wait for, in a process of its own. Standard library only until it runs."""

import subprocess
import sys
from contextlib import suppress
from pathlib import Path

from slowwave.warehouse.snapshot import Snapshot
from slowwave.warehouse.space import Space

_SEARCHED_IN_TIME = 3000  # items that the index lacks


def start(job: str, space: Space, *arguments: str) -> None:
    command = [sys.executable, "-P", "-m", "slowwave.hooks.background", job, str(space.home), space.name, *arguments]
    nothing = subprocess.DEVNULL
    subprocess.Popen(command, stdin=nothing, stdout=nothing, stderr=nothing, start_new_session=True)


def index_is_far_behind(snapshot: Snapshot) -> bool:
    from slowwave.recall.index import last_seqs, usable_index

    index = usable_index(snapshot.space)
    indexed = sum(seq for seq, _ in index.mark.last) if index else 0
    return sum(last_seqs(snapshot)) - indexed > _SEARCHED_IN_TIME


def _index(space: Space) -> None:
    from filelock import FileLock, Timeout

    from slowwave.recall.index import update_index

    # Every prompt asks for this until it is done, and one process is enough.
    with suppress(Timeout), FileLock(space.folder / "catch-up.lock", timeout=0), Snapshot(space) as snapshot:
        update_index(snapshot)


def _verify(space: Space, conversation: str, folder: str) -> None:
    from slowwave.skills.hooks import on_stop

    on_stop(space, conversation, Path(folder))


if __name__ == "__main__":
    job, home, name, *rest = sys.argv[1:]
    if job == "index":
        _index(Space.at(home, name))
    else:
        _verify(Space.at(home, name), *rest)
