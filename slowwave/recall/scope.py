"""Which entries a search may return."""

from dataclasses import dataclass

from slowwave.recall.dates import Span
from slowwave.recall.entries import Entry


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
            and (self.context is None or not entry.context or not self.context.isdisjoint(entry.context))
            and (not self.spans or any(a <= day <= b for a, b in self.spans for span in entry.days for day in span))
        )
