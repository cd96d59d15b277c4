"""A frame is one moment: what each axis urges, and which coalition of them wins."""

import uuid
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from datetime import datetime
from typing import Literal

from slowwave.awareness.answers import Answer
from slowwave.awareness.body import Body
from slowwave.awareness.imagination import ImaginedStep
from slowwave.awareness.reading import Reading
from slowwave.model.item import Item
from slowwave.model.report import Record, one_line

Mode = Literal["respond", "think", "rest"]
_ROUNDS = 6
_INHIBITION = 0.6
_RATE = 0.5
_STATE = 4  # numbers of each axis, at least


@dataclass(frozen=True, slots=True)
class Urge:
    """Axes that urge the same are a coalition."""

    mode: Mode
    action: str
    about: str | None = None


REST = Urge("rest", "rest")


@dataclass(frozen=True, slots=True)
class Signal:
    strength: float  # from 0 to 1
    urge: Urge
    content: tuple[float, ...] = ()  # what the axis saw, in a few numbers


@dataclass(frozen=True, slots=True)
class Change:
    """The core self: what one input or result changed in the body."""

    about: str
    readings: dict[str, float]
    error: float = 0  # how far the result was from what was predicted


def compete(signals: Mapping[str, Signal]) -> tuple[Urge, dict[str, float]]:
    """The winning urge, and each axis's activation once rivals have inhibited each other. Allies share the burden."""
    drive: defaultdict[Urge, float] = defaultdict(float)
    for signal in signals.values():
        drive[signal.urge] += signal.strength
    level = dict(drive)
    for _ in range(_ROUNDS):
        total = sum(level.values())
        crowd = max(1, len(level) - 1) ** 0.5  # or many rivals would silence everything
        level = {
            urge: own + _RATE * (max(0, drive[urge] - _INHIBITION * (total - own) / crowd) - own)
            for urge, own in level.items()
        }
    activations = {name: min(1, level[s.urge] * s.strength / drive[s.urge]) for name, s in signals.items()}
    return max(level, key=level.__getitem__, default=REST), activations


def vector_of(signal: Signal | None) -> list[float]:
    """A silent axis gives zeros."""
    values = [signal.strength, *signal.content] if signal else []
    return [round(value, 3) for value in values] + [0] * (_STATE - len(values))


class Frame(Record):
    at: datetime
    mode: Mode
    action: str
    about: str | None = None
    focus: list[str] = []
    axes: dict[str, float] = {}
    state: dict[str, list[float]] = {}  # each axis's vector: its strength, then its content
    reading: Reading | None = None  # of the text that it attended to
    novelty: float = 0  # of that text
    surprise: float = 0  # how far the result that it took in was from the world model's prediction
    body: Body
    change: Change | None = None
    result: str | None = None
    text: str = ""  # what happened, in words; never stored
    question: str | None = None
    answer: Answer | None = None
    hypothesis: ImaginedStep | None = None
    id: str | None = None  # set if the frame was stored

    def __str__(self) -> str:
        return f"{self.mode:8}{'+'.join(self.focus) or '-':9} {one_line(self.text or self.action, 160)}"

    def as_episode(self, cited: bool) -> Item:
        """Ids and figures only. `cited` says that `about` is an item's id."""
        self.id = f"frame-{uuid.uuid4().hex[:14]}"
        body = self.model_dump(mode="json", include={"mode", "action", "focus", "axes", "result"})
        body |= {"self": asdict(self.body), "change": self.change.readings if self.change else {}}
        if self.answer:
            body |= {"teacher": self.answer.teacher, "answer": self.answer.id}
        if cited:
            body |= {"novelty": self.novelty, "surprise": round(self.surprise, 3) if self.action == "wonder" else 0}
        about = self.about if cited else None
        return Item(id=self.id, kind="frame", occurred_at=self.at, key=about, target=self.question, body=body)
