"""Which entries a search may return."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import cache

from slowwave.model.kinds import kinds
from slowwave.recall.entries import Entry
from slowwave.text.dates import Span

_KINDS = {
    "belief": ["claim"],
    "revision": ["skill"],
    "failure": ["failure", "failed_tool_call", "failed_experience"],
    "tool_call": ["tool_call", "failed_tool_call"],
    "experience": ["experience", "failed_experience"],
}


def applies(own: Sequence[str], context: Collection[str] | None) -> bool:
    return context is None or not own or any(name in context for name in own)


def usual_kinds() -> list[str]:
    """The names by which a search can be narrowed."""
    return sorted({*_KINDS, *(name for name, kind in kinds().items() if kind.search_weight is not None)})


@cache
def learned_kinds() -> frozenset[str]:
    """Those that a cycle makes from a few pieces of evidence, and that are worth more than the evidence."""
    return frozenset(name for name, kind in kinds().items() if kind.derived and (kind.search_weight or 0) > 1)


def searched_kinds(asked: Iterable[str]) -> frozenset[str]:
    return frozenset(kind for name in asked for kind in _KINDS.get(name, [name]))


@dataclass(frozen=True, slots=True)
class Scope:
    """An empty collection admits everything, except that an empty `context` admits global memory alone."""

    until: int  # in microseconds; both ends are included
    since: int | None = None
    kinds: frozenset[str] = frozenset()
    actors: frozenset[str] = frozenset()
    context: frozenset[str] | None = None
    spans: tuple[Span, ...] = ()

    def admits(self, entry: Entry) -> bool:
        return (
            entry.time <= self.until
            and (self.since is None or entry.time >= self.since)
            and (not self.kinds or entry.kind in self.kinds)
            and (not self.actors or entry.actor in self.actors)
            and applies(entry.context, self.context)
            and (not self.spans or any(a <= day <= b for day in entry.filed_under for a, b in self.spans))
        )
