"""How capture has fared, so that `wake` can say when it has stopped. Standard library only: hooks write it."""

import json
import os
from contextlib import suppress
from dataclasses import asdict, dataclass

from slowwave.warehouse.space import Space


@dataclass
class Heartbeat:
    failure: str | None = None  # why the last capture failed; never memory text
    sessions: int = 0  # sessions with a prompt since the last capture
    session: str | None = None


def read_heartbeat(space: Space) -> Heartbeat:
    with suppress(OSError, ValueError, TypeError):
        return Heartbeat(**json.loads((space.folder / "capture.json").read_bytes()))
    return Heartbeat()


def write_heartbeat(space: Space, heartbeat: Heartbeat) -> None:
    # Not flushed to disk: losing it costs one warning, and a hook must be quick.
    if heartbeat != read_heartbeat(space):
        space.create()
        draft = space.folder / f".capture.{os.getpid()}.tmp"
        draft.write_text(json.dumps(asdict(heartbeat)))
        draft.replace(space.folder / "capture.json")
