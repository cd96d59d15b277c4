"""The conversations of one growing file, and the point from which its next read goes on. Standard library only."""

from collections import OrderedDict
from typing import Any

from slowwave.model.item import fingerprint
from slowwave.readers import limits
from slowwave.readers.reading import Reading
from slowwave.readers.transcript import Transcript


class Threads:
    def __init__(self, reading: Reading):
        self._reading = reading
        # By last use: each as the last read left it, until this one meets it.
        self._states: OrderedDict[str, dict[str, Any]] = OrderedDict(reading.start.state.get("threads", {}))
        self._open: dict[str, Transcript] = {}

    def get(self, conversation: str, customer: str | None = None, **settings: Any) -> Transcript:
        key = conversation if customer is None else fingerprint(conversation, customer)
        if key not in self._open:
            self._open[key] = Transcript(self._reading, conversation, customer=customer, **settings)
            if state := self._states.setdefault(key, {}):
                self._open[key].go_on_from(state)
        self._states.move_to_end(key)
        if len(self._states) > limits.OPEN_CONVERSATIONS:
            oldest, _ = self._states.popitem(last=False)
            if oldest in self._open:
                self._open.pop(oldest).close()
        return self._open[key]

    def close(self, **state: object) -> None:
        """`state` is what else the reader will need to know, since it will not see the head of the file again."""
        unfinished = {key: mark for key, each in self._open.items() if (mark := each.unfinished())}
        start = min(unfinished.values(), key=lambda mark: mark.line, default=self._reading.end)
        threads = self._states | {
            key: unfinished[key].state if key in unfinished else each.state() for key, each in self._open.items()
        }
        # A state holds only at its own row, so going back is safe only if no other thread has moved since.
        steady = all(unfinished.get(key) is start or each.line < start.line for key, each in self._open.items())
        self._reading.resume = start._replace(state={**state, "threads": threads}) if steady else self._reading.start
        for transcript in self._open.values():
            transcript.close()
