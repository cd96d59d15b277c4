"""Notes how capture fares, so that `wake` can say when it has stopped. Standard library only."""

import sqlite3
from contextlib import suppress
from dataclasses import replace

from slowwave.model.errors import SlowwaveError
from slowwave.warehouse.heartbeat import read_heartbeat, write_heartbeat
from slowwave.warehouse.space import Space


def note_prompt(space: Space, conversation: str) -> None:
    with suppress(OSError):
        if (heartbeat := read_heartbeat(space)).session != conversation:
            write_heartbeat(space, replace(heartbeat, sessions=heartbeat.sessions + 1, session=conversation))


def note_failure(space: Space, error: Exception) -> None:
    free_of_memory = isinstance(error, SlowwaveError | OSError | sqlite3.Error)
    with suppress(OSError):
        cause = str(error) if free_of_memory else type(error).__name__
        write_heartbeat(space, replace(read_heartbeat(space), failure=cause.rstrip(".") + "."))
