"""Takes the new tail of an agent's transcript into the inbox. Standard library only, so that a hook is quick."""

import os
from contextlib import closing
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from slowwave.model.access import Caller
from slowwave.model.times import now
from slowwave.readers.formats import claude_code, codex
from slowwave.readers.ledger import FileState, Ledger, edges_of, stamp_of
from slowwave.readers.lines import json_lines
from slowwave.readers.reading import Reading, as_dict
from slowwave.readers.storage import LookingUp, store
from slowwave.warehouse.space import Space

_MANNER = "capture"


@dataclass(kw_only=True)
class _Capture(LookingUp):
    caller: Caller
    added: int = 0

    def flush(self) -> None:
        if items := [item for item, _ in self.drain()]:
            self.added += len(store(self.space, items, self.caller).added)


def capture_transcript(space: Space, caller: Caller, path: str | os.PathLike[str]) -> int:
    """Returns how many items were new. They get the ids that `ingest` gives them, so neither doubles the other."""
    caller.require("observe")
    file = Path(path).expanduser().resolve()
    if not file.is_file():
        return 0  # a session's first hook can run before its transcript exists
    stamp = stamp_of(file)
    with closing(Ledger(space)) as ledger:
        before = ledger.file(file, _MANNER) or FileState()
        if before.stamp == stamp:
            return 0
        reading = _Capture(str(file), UTC, now(), space=space, caller=caller)
        reading.written = datetime.fromtimestamp(stamp[1] / 1e9, UTC)
        if start := before.start_in(file, stamp):
            reading.start, reading.seen, reading.boilerplate = start, before.last, set(before.boilerplate)
        with file.open("rb") as stream:
            first = next(iter(json_lines(stream, Reading.aside(file))), None)
            reader = codex if first and codex.matches(as_dict(first.value)) else claude_code
            stream.seek(reading.start.offset)
            reader.read(json_lines(stream, reading), reading)
        reading.flush()
        after = FileState(stamp, edges_of(file, stamp[0]), resume=reading.resume, last=reading.last)
        after.boilerplate = sorted(reading.boilerplate)
        ledger.save_file(file, _MANNER, after)
        ledger.commit()
    return reading.added
