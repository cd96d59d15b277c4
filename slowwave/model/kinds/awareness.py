"""What the awareness core asks, learns and tells of itself."""

from typing import Any

from slowwave.model.kinds.kind import Body, Kind


class FiledQuestion(Body):
    """Its key is its gap's."""

    KIND = Kind("question", "question")

    gap: str
    stake: float
    topic: str
    private: bool
    tool: str | None
    signature: str = ""  # of the error that it is about


class StoredAnswer(Body):
    """From a teacher, a person or the world model. Its key is its question's."""

    KIND = Kind("answer", "answer", derived=True, search_weight=1.0)

    answer: str
    topic: str
    question: str = ""
    signature: str = ""  # of the error that it suggests a fix for
    # The rest is a teacher's.
    teacher: str = ""
    template: str = ""
    call: str | None = None
    sources: list[str] | None = None
    briefed: bool = False  # it was shown what recall found, and rests on the part that it cites


class FailedRecall(Body):
    """Adds to the weight of the question that is its target."""

    KIND = Kind("failed_recall")


class Moot(Body):
    """Replaces a question whose gap has closed by itself."""

    KIND = Kind("moot", derived=True)


class StoredFrame(Body):
    """The ids and figures of a `Frame`."""

    KIND = Kind("frame")

    mode: str
    action: str
    focus: list[str]
    axes: dict[str, float]
    change: dict[str, float]
    result: str | None = None
    teacher: str | None = None
    answer: str | None = None
    # Of the item that is its key. They raise that item's salience.
    novelty: float = 0
    surprise: float = 0


class Surprise(Body):
    """Its target is a call whose result the world model did not expect."""

    KIND = Kind("surprise", derived=True, dispensable=True)

    error: float


class StoredWorldModel(Body):
    KIND = Kind("world_model", derived=True, dispensable=True)

    actions: list[list[Any]]
    failures: list[list[Any]]
    lately: dict[str, float]  # the readings that a new process starts from


class Autobiography(Body):
    KIND = Kind("self", derived=True, dispensable=True)

    episodes: list[dict[str, Any]]
    phases: list[dict[str, Any]]
