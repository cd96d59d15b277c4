"""When a watch matches, and how each arming ends."""

from dataclasses import dataclass
from datetime import datetime
from functools import cached_property, lru_cache
from typing import Literal

from slowwave.model.item import Item
from slowwave.model.kinds.promises import Topic
from slowwave.model.kinds.promises import Watch as WatchBody
from slowwave.text.names import name_key

Status = Literal["armed", "fired", "expired", "disarmed"]
# What a cycle finds in text counts as an event of that type, at the time of the words.
FOUND_IN_TEXT = ("claim", "commitment")

_name = lru_cache(maxsize=4096)(name_key)
_folded = lru_cache(maxsize=1)(name_key)  # every watch asks about one text in turn


@dataclass(frozen=True)
class Arming:
    """One generation of a watch. `record` is the watch itself, or the event that armed it again."""

    watch: Item
    record: Item
    generation: int
    due_at: datetime | None

    @property
    def kind(self) -> str:
        return WatchBody.of(self.watch).kind

    @cached_property
    def match(self) -> dict[str, str]:
        return {field: name_key(value) for field, value in WatchBody.of(self.watch).match.items()}

    @property
    def reads_findings(self) -> bool:
        """Whether a message can match through what a cycle finds in it."""
        if "type" in self.match:
            return self.match["type"] in FOUND_IN_TEXT
        return "subject" in self.match or "predicate" in self.match

    def follows(self, event: Item) -> bool:
        """Whether the event came after the arming. At the very same time, the order of arrival decides."""
        if event.occurred_at == self.record.occurred_at:
            return event.derived or event.seq > self.record.seq
        return event.occurred_at > self.record.occurred_at

    def matches(self, event: Item) -> bool:
        """Whether the event fits, and is dated between the arming and the deadline."""
        if event.kind == "watch" or (event.derived and not self.reads_findings):
            return False
        for field, wanted in self.match.items():
            if field == "contains":
                if wanted not in _folded(event.text):
                    return False
            elif _name(_field(event, field)) != wanted:
                return False
        return self.follows(event) and (self.due_at is None or event.occurred_at <= self.due_at)

    def status(self, matched: bool, read_until: datetime) -> Status:
        """`read_until` is the time up to which every event received has been read."""
        if matched:
            return "fired" if self.kind == "delta" else "disarmed"
        if self.due_at is None or read_until < self.due_at:
            return "armed"
        return "expired" if self.kind == "delta" else "fired"


def _field(event: Item, field: str) -> str:
    if field == "type":
        return event.kind
    if field == "actor":
        return event.actor or ""
    topic = Topic.of(event)
    return str((topic.subject if field == "subject" else topic.predicate) or "")
