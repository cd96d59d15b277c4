"""Use and its reward, the archive, holds and erasures."""

from typing import Any, Literal

from slowwave.model.kinds.kind import Body, Kind


class Signals(Body):
    """The fields by which an item of any kind denies something, or tells of a failure."""

    stance: str | None = None
    failed: bool = False
    status: str | None = None
    outcome: str | None = None


class Decision(Body):
    KIND = Kind("decision")

    choice: Literal["act", "ask", "defer", "silence"]
    retrieved: list[str] = []
    used: list[str] = []
    revision: str | None = None


class Use(Body):
    KIND = Kind("use", derived=True)

    decision: str


class Credit(Body):
    """How acting on its target turned out. Its key is the attempt."""

    KIND = Kind("credit", derived=True)

    decision: str
    outcomes: list[str]
    status: str
    reward: float | None


class First(Body):
    """Its target is the first of its topic."""

    KIND = Kind("first", derived=True)


class Archive(Body):
    """Puts its target in a tier."""

    KIND = Kind("archive", derived=True)

    tier: Literal["active", "archived", "tombstoned"] = "archived"
    at: str = ""  # when a person made it
    after: int = 0  # on a cycle's: the last stated mark that it saw


class Spared(Body):
    """Why its target stayed out of the tier that is its key."""

    KIND = Kind("spared", derived=True)

    reason: str


class Hold(Body):
    KIND = Kind("hold")

    reason: str | None = None


class Release(Body):
    KIND = Kind("release")


class Erasure(Body):
    """Its body is a whole `Order`."""

    KIND = Kind("erasure")

    rows: list[dict[str, Any]]
    refusals: list[str]
    revisit: list[str]
    spans: list[list[int]]


class ErasureReceipt(Body):
    """Its key is completed or partial."""

    KIND = Kind("erasure_checked")

    remaining: list[str]
    files: dict[str, str]  # that still held erased words, each with its checksum


class Erased(Body):
    """Takes the place of a row that was forgotten."""

    KIND = Kind("erased")
