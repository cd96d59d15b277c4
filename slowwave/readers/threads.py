"""The conversations of one growing file, and the point from which its next read goes on. Standard library only."""

from typing import Any

from slowwave.model.item import fingerprint
from slowwave.readers.reading import Mark, Reading
from slowwave.readers.transcript import Transcript

_CARRIED = 50  # a file with more conversations than this is read whole each time


class Threads:
    def __init__(self, reading: Reading):
        self._reading = reading
        self._carried: dict[str, Any] = dict(reading.start.state.get("threads", {}))
        self._open: dict[str, Transcript] = {}

    def get(self, conversation: str, customer: str | None = None, **settings: Any) -> Transcript:
        key = conversation if customer is None else fingerprint(conversation, customer)
        if key not in self._open:
            transcript = self._open[key] = Transcript(self._reading, conversation, customer=customer, **settings)
            if state := self._carried.get(key):
                transcript.chain, transcript.experience = state["chain"], state["experience"]
                transcript.step = state["step"]
        return self._open[key]

    def close(self, **state: object) -> None:
        """`state` is what else the reader will need to know, since it will not see the head of the file again."""
        unfinished = {key: mark for key, each in self._open.items() if (mark := each.unfinished())}
        start = min(unfinished.values(), key=lambda mark: mark.line, default=self._reading.end)
        threads = self._carried | {
            key: unfinished[key].state if key in unfinished else each.state() for key, each in self._open.items()
        }
        # A state holds only at its own row, so going back is safe only if no other thread has moved since.
        steady = all(unfinished.get(key) is start or each.line < start.line for key, each in self._open.items())
        if len(threads) <= _CARRIED:
            resume = Mark(start.line, start.offset, {**state, "threads": threads})
            self._reading.resume = resume if steady else self._reading.start
        for transcript in self._open.values():
            transcript.close()
