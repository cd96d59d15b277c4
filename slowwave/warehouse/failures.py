"""Why a space's last run left no record of itself. It is kept apart from the tables, which may be the cause."""

import time
from contextlib import suppress

from slowwave.model.errors import SlowwaveError
from slowwave.warehouse.files import write_text
from slowwave.warehouse.space import Space


def note_failure(space: Space, cause: str | None) -> None:
    """None clears it. This never raises, since it would hide the error that is being noted."""
    with suppress(OSError, SlowwaveError):
        if space.storage:
            from slowwave.warehouse.remote.head import change_head

            change_head(space, failure=cause)
        elif cause is None:
            space.failure_note.unlink(missing_ok=True)
        elif space.folder.exists():
            write_text(space.failure_note, cause)


def last_failure(space: Space) -> str | None:
    """None while a cycle is running, because each run notes at its start that it may be killed."""
    cause = None
    if space.storage:
        from slowwave.warehouse.remote.cache import last_seen

        if seen := last_seen(space):
            cause = seen.failure
    else:
        with suppress(FileNotFoundError):
            cause = space.failure_note.read_text(encoding="utf-8", errors="replace")
    return cause if cause and not is_sleeping(space) else None


def is_sleeping(space: Space) -> bool:
    from slowwave.warehouse.locks import is_held

    if is_held(space.folder / "cycle.lock"):
        return True
    if not space.storage:
        return False
    from slowwave.warehouse.remote.cache import last_seen

    seen = last_seen(space)
    return seen is not None and seen.leased_until > time.time()
