"""The entries among which patterns are sought: a bounded amount, however large the batch or the space.

Each batch leaves a list of its entries that tell of trouble, by number alone. So later ones reach back through the
whole window without reading it again.
"""

from collections.abc import Sequence
from datetime import timedelta

from slowwave.distill import signs
from slowwave.distill.lines import Line, read_lines
from slowwave.distill.patterns import could_recur, is_troubled
from slowwave.distill.sightings import WANTED
from slowwave.distill.summaries import still_active
from slowwave.model.item import Item, make_id
from slowwave.model.kinds.distill import TroubleList
from slowwave.model.kinds.evidence import SPEAKERS, SPOKEN
from slowwave.model.times import to_micros
from slowwave.warehouse.filters import Range
from slowwave.warehouse.selections import find_any
from slowwave.warehouse.snapshot import Snapshot

_LIST = TroubleList.KIND.name
_SAID = {"kind": SPOKEN, "origin": SPEAKERS}
_LESSON_SIGNS = signs.MARK_WORD | signs.CHANGED | signs.FIRST
_GRAVE = signs.FAILURE | signs.ERROR
_CHARACTERS_AN_ENTRY = 200
_LISTS_READ = 1000
_ONE_IN = 25  # of a large batch, the most that is read for its trouble


def sift_batch(snapshot: Snapshot, arrived: Sequence[Item]) -> tuple[list[Item], list[Item]]:
    """The entries worth reading for lessons, and the list of its troubles to store, if it has any."""
    most, said = snapshot.policy.distill.look_back, list(filter(_is_said, arrived))
    if not said:
        return [], []
    shown = signs.signs_of([entry.text for entry in said], _LESSON_SIGNS | signs.TROUBLE | signs.ERROR)
    grave = [e for e, sign in zip(said, shown, strict=True) if sign & _GRAVE]
    slight = [e for e, sign in zip(said, shown, strict=True) if sign & signs.TROUBLE and not sign & _GRAVE]
    wanted = {entry.seq for entry in [*said[-most:], *[*slight, *grave][-max(most, len(said) // _ONE_IN) :]]}
    entries = [
        entry
        for entry, sign in zip(said, shown, strict=True)
        if entry.seq in wanted or sign & _LESSON_SIGNS or entry.kind == "note"
    ]
    if not (times := [to_micros(entry.occurred_at) for entry in (*grave, *slight)]):
        return entries, []
    body = {"grave": [e.seq for e in grave[-most:]], "slight": [e.seq for e in slight[-most:]]}
    span = {"from": min(times), "until": max(times)}
    return entries, [Item(id=make_id("troubles", body), kind=_LIST, occurred_at=snapshot.clock, body=body | span)]


def _is_said(event: Item) -> bool:
    return event.kind in SPOKEN and event.origin in SPEAKERS


def earlier_lines(snapshot: Snapshot, new: Sequence[Line]) -> list[Line]:
    """Of what arrived or happened earlier, within the window: the latest entries, and older trouble."""
    policy, times = snapshot.policy.distill, [line.entry.occurred_at for line in new]
    window = timedelta(days=policy.pattern_days) // timedelta(microseconds=1)
    first, last = to_micros(min(times)) - window, min(to_micros(max(times)) + window, to_micros(snapshot.clock))
    own, room = {line.entry.seq for line in new}, policy.look_back * _CHARACTERS_AN_ENTRY
    earlier = ({"seq": Range(before=min(own))}, {"occurred_at": Range(before=min(times))})
    wanted = [{**_SAID, **when} for when in earlier]
    lacking = max(0, policy.look_back - len(own) // 2)  # a large batch is its own context
    span = Range(since=first, through=last)
    entries = _within(
        find_any(snapshot, wanted, occurred_at=span, derived=False, order="-occurred_at", limit=lacking), room
    )
    if any(map(is_troubled, new)):
        entries += _within(_troubles(snapshot, first, last, own | {entry.seq for entry in entries}), 2 * room)
    lines = read_lines(still_active(snapshot, entries)[::-1], WANTED) if entries else []
    return list(filter(could_recur, lines))


def _troubles(snapshot: Snapshot, first: int, last: int, known: set[int]) -> list[Item]:
    """Failures, the latest first, and then slighter trouble."""
    overlaps = {"until": Range(since=first), "from": Range(through=last)}
    stored = snapshot.find(kind=_LIST, body=overlaps, derived=True, order="-seq", limit=_LISTS_READ)
    lists = [TroubleList.of(item) for item in stored]
    grave = [seq for each in lists for seq in reversed(each.grave)]
    slight = [seq for each in lists for seq in reversed(each.slight)]
    wanted = [seq for seq in (*grave, *slight) if seq not in known][: snapshot.policy.distill.look_back]
    span = Range(since=first, through=last)
    found = {entry.seq: entry for entry in snapshot.find(seq=wanted, occurred_at=span, derived=False)}
    return [found[seq] for seq in wanted if seq in found]


def _within(entries: list[Item], characters: int) -> list[Item]:
    for place, entry in enumerate(entries):
        if (characters := characters - len(entry.text)) < 0:
            return entries[:place]
    return entries
