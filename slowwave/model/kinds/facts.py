"""What people tell, and how one telling bears on another."""

from typing import Literal

from slowwave.model.kinds.kind import Body, Kind
from slowwave.model.kinds.knowledge import Extracted


class Fact(Extracted):
    """Its key is that of its subject, and its text stands alone. `needs_any` is an earlier message that it quotes."""

    KIND = Kind("fact", "fact", derived=True, search_weight=1.15, news=15, dispensable=True)

    subject: str
    words: str  # the stems that say what it is about
    personal: bool = False  # it speaks of "I" or "my"
    vague: bool = False  # it may be chatter, or leans on its conversation, so no profile offers it
    claims: list[list[str]] = []  # the typed claims that it makes: predicate, value, and support, sole or reject
    gist: str  # equal for two tellings of one fact


class FactLink(Body):
    """A second fact outdates or contests its target. It counts for as long as that fact stands."""

    KIND = Kind("fact_link", derived=True, dispensable=True)

    status: Literal["outdated", "contested"]
    by: str


class Retirement(Body):
    """Replaces an item that an earlier way of learning derived, and that today's would not."""

    KIND = Kind("retirement", derived=True, dispensable=True)
