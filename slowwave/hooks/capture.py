"""Keeps what is new in a transcript. Standard library only."""

import sqlite3
import subprocess
import sys
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from slowwave.model.errors import SlowwaveError
from slowwave.readers.capture import capture_transcript
from slowwave.skills.open_attempts import has_open_attempt
from slowwave.warehouse.heartbeat import Heartbeat, read_heartbeat, write_heartbeat
from slowwave.warehouse.principals import authenticate
from slowwave.warehouse.space import Space


def capture(space: Space, token: str | None, transcript: str, conversation: str, folder: str, finished: bool) -> None:
    caller = authenticate(space, token)
    caller.require("observe")
    capture_transcript(space, caller, Path(transcript).expanduser())
    write_heartbeat(space, Heartbeat())
    if finished and has_open_attempt(space, conversation):
        # A verifier may run a whole test suite, and the host must not wait for it.
        command = [sys.executable, "-m", "slowwave.hooks.verify", str(space.home), space.name, conversation, folder]
        nothing = subprocess.DEVNULL
        subprocess.Popen(command, stdin=nothing, stdout=nothing, stderr=nothing, start_new_session=True)


def note_prompt(space: Space, conversation: str) -> None:
    with suppress(OSError):
        if (heartbeat := read_heartbeat(space)).session != conversation:
            write_heartbeat(space, replace(heartbeat, sessions=heartbeat.sessions + 1, session=conversation))


def note_failure(space: Space, error: Exception) -> None:
    free_of_memory = isinstance(error, SlowwaveError | OSError | sqlite3.Error)
    with suppress(OSError):
        cause = str(error) if free_of_memory else type(error).__name__
        write_heartbeat(space, replace(read_heartbeat(space), failure=cause.rstrip(".") + "."))
