"""What a cycle learned. `sleep` and the dashboard both count it here, so that their figures agree."""

from bisect import insort
from collections import Counter, defaultdict
from collections.abc import Iterator
from datetime import datetime
from typing import Any, NamedTuple

from slowwave.knowledge.constraints import constraints_in_force
from slowwave.knowledge.withdrawal import withdrawn_outright
from slowwave.model.item import Item
from slowwave.model.kinds import news
from slowwave.tasks.history import CycleRecord
from slowwave.warehouse.filters import Range
from slowwave.warehouse.snapshot import Snapshot

# Told by their keys, since their texts are long.
NAMED = ("digest", "revision")
_EXAMPLES, _PAGE = 10, 10_000


def headline(item: Item) -> str:
    return (item.key or "") if item.kind in NAMED else item.text


class Tally(NamedTuple):
    total: int
    newest: list[Item]


def learned_in(snapshot: Snapshot, cycle: CycleRecord) -> dict[str, Tally]:
    """By kind. A first cycle may learn more than fits in memory, so only the newest few are kept."""
    totals, newest = Counter[str](), defaultdict[str, list[Item]](list)
    for item in each_learned(snapshot, cycle, [kind.name for kind in news()]):
        totals[item.kind] += 1
        insort(newest[item.kind], item, key=recency)
        del newest[item.kind][:-_EXAMPLES]
    return {kind.name: Tally(totals[kind.name], newest[kind.name][::-1]) for kind in news() if totals[kind.name]}


def recency(item: Item) -> tuple[datetime, int]:
    return item.occurred_at, item.seq


def each_learned(snapshot: Snapshot, cycle: CycleRecord, kinds: list[str]) -> Iterator[Item]:
    """As things stood when the cycle ended."""
    then = Snapshot(snapshot.space, cycle.started_at)
    then.rewind(snapshot.manifest.commit, cycle.watermark, cycle.last_derived)
    rules = {rule.id for rule in constraints_in_force(then, None)}
    earlier = snapshot.sql("FROM cycles WHERE number = ?", cycle.number - 1)
    before = earlier[0] if earlier else {"watermark": 0, "last_derived": 0, "started_at": cycle.started_at}
    for page in _pages(then, before, kinds):
        ended = withdrawn_outright(then, page)
        for item in page:
            if headline(item) and item.id not in ended and (item.kind != "constraint" or item.id in rules):
                yield item


def _pages(then: Snapshot, before: dict[str, Any], kinds: list[str]) -> Iterator[list[Item]]:
    """What was dated after the last cycle's clock, and what has arrived or been derived since that cycle."""
    dated_later, arrived_earlier = Range(after=before["started_at"]), Range(through=before["watermark"])
    yield then.find(occurred_at=dated_later, kind=kinds, seq=arrived_earlier, derived=False, order=None)
    for derived, after in ((False, before["watermark"]), (True, before["last_derived"])):
        while page := then.find(seq=Range(after=after), kind=kinds, derived=derived, limit=_PAGE):
            yield page
            after = page[-1].seq
