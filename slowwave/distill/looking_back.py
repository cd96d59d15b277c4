"""The earlier lines that new ones are compared with: a bounded amount, however large the space."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import timedelta

from slowwave.distill.lines import Line, read_lines
from slowwave.distill.patterns import could_recur, is_troubled
from slowwave.distill.sightings import WANTED
from slowwave.distill.summaries import standing, unindexed
from slowwave.model.item import Item
from slowwave.model.times import from_micros, to_micros
from slowwave.rules import signs
from slowwave.warehouse.snapshot import Snapshot

_SAID = "kind IN ('message', 'note') AND origin IN ('person', 'agent', 'tool')"
_TROUBLE = signs.TROUBLE | signs.ERROR
# Trouble is looked for among this many times `look_back` events, and twice `look_back` tellings of it are read.
_DEPTH = 100
_CHARACTERS_AN_ENTRY, _SEARCHED = 200, 3000


def earlier_lines(snapshot: Snapshot, new: Sequence[Line]) -> list[Line]:
    """Of what arrived before the new lines and lies within the window: the latest entries, and older trouble."""
    policy, times = snapshot.policy.distill, [line.entry.occurred_at for line in new]
    window = timedelta(days=policy.pattern_days) // timedelta(microseconds=1)
    first, last = to_micros(min(times)) - window, min(to_micros(max(times)) + window, to_micros(snapshot.clock))
    before, room = min(line.entry.seq for line in new), policy.look_back * _CHARACTERS_AN_ENTRY
    where = f"occurred_at BETWEEN ? AND ? AND +seq < ? AND {unindexed(_SAID)}"
    found = snapshot.select(
        where, first, last, before, derived=False, order="occurred_at DESC", limit=policy.look_back + 1
    )
    entries = _within(found[: policy.look_back], room)
    if len(entries) < len(found) and any(map(is_troubled, new)):
        older = _troubles(snapshot, first, to_micros(found[len(entries)].occurred_at), before)
        known = {entry.id for entry in entries}
        entries += _within([entry for entry in older if entry.id not in known], 2 * room)
    return [line for line in read_lines(standing(snapshot, entries)[::-1], sum(WANTED)) if could_recur(line)]


def _troubles(snapshot: Snapshot, first: int, last: int, before: int) -> list[Item]:
    """Entries cut down to their lines of trouble, the latest first."""
    most = snapshot.policy.distill.look_back
    deepest = (
        "seq = (SELECT seq FROM items WHERE occurred_at BETWEEN ? AND ? ORDER BY occurred_at DESC LIMIT 1 OFFSET ?)"
    )
    floor = snapshot.select(deepest, first, last, _DEPTH * most, derived=False)
    start = floor[0].occurred_at if floor else from_micros(max(first, 0))
    rows = snapshot.arrow(
        f"""SELECT id, unnest(string_split(left(text, {_SEARCHED}), chr(10))) AS line FROM (
            FROM events WHERE occurred_at BETWEEN ? AND ? AND seq < ? AND {_SAID} ORDER BY occurred_at DESC, seq DESC
        )""",
        *(start, from_micros(last), before),
    )
    places = [place for place, sign in enumerate(signs.signs_of(rows["line"].to_pylist(), _TROUBLE)) if sign]
    troubled = rows.take(places[: 2 * most]).to_pylist() if places else []
    entries = snapshot.fetch(row["id"] for row in troubled)
    return [replace(entries[row["id"]], text=row["line"]) for row in troubled if row["id"] in entries]


def _within(entries: list[Item], characters: int) -> list[Item]:
    for place, entry in enumerate(entries):
        if (characters := characters - len(entry.text)) < 0:
            return entries[:place]
    return entries
