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
from slowwave.distill.summaries import FAILED, standing, unindexed
from slowwave.model.item import Item, make_id, to_json
from slowwave.model.times import to_micros
from slowwave.warehouse.snapshot import ANY_OF, Snapshot

_LIST = "trouble_list"
_SAID = f"kind IN ('message', 'note') AND origin IN ('person', 'agent', 'tool') OR {FAILED}"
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
    grave = [e for e, sign in zip(said, shown, strict=True) if sign & _GRAVE or e.kind == "tool_call"]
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
    if event.kind == "tool_call":
        return bool(event.body.get("failed"))
    return event.kind in ("message", "note") and event.origin in ("person", "agent", "tool")


def earlier_lines(snapshot: Snapshot, new: Sequence[Line]) -> list[Line]:
    """Of what arrived or happened earlier, within the window: the latest entries, and older trouble."""
    policy, times = snapshot.policy.distill, [line.entry.occurred_at for line in new]
    window = timedelta(days=policy.pattern_days) // timedelta(microseconds=1)
    first, last = to_micros(min(times)) - window, min(to_micros(max(times)) + window, to_micros(snapshot.clock))
    own, room = {line.entry.seq for line in new}, policy.look_back * _CHARACTERS_AN_ENTRY
    where = f"occurred_at BETWEEN ? AND ? AND (+seq < ? OR +occurred_at < ?) AND {unindexed(_SAID)}"
    bounds = (first, last, min(own), to_micros(min(times)))
    lacking = max(0, policy.look_back - len(own) // 2)  # a large batch is its own context
    entries = _within(snapshot.select(where, *bounds, derived=False, order="occurred_at DESC", limit=lacking), room)
    if any(map(is_troubled, new)):
        entries += _within(_troubles(snapshot, first, last, own | {entry.seq for entry in entries}), 2 * room)
    lines = read_lines(standing(snapshot, entries)[::-1], WANTED) if entries else []
    return list(filter(could_recur, lines))


def _troubles(snapshot: Snapshot, first: int, last: int, known: set[int]) -> list[Item]:
    """Failures, the latest first, and then slighter trouble."""
    overlaps = "kind = ? AND json_extract(body, '$.until') >= ? AND json_extract(body, '$.from') <= ?"
    lists = snapshot.select(overlaps, _LIST, first, last, derived=True, order="seq DESC", limit=_LISTS_READ)
    listed = [
        seq for sort in ("grave", "slight") for item in lists for seq in item.body[sort][::-1] if seq not in known
    ]
    wanted = listed[: snapshot.policy.distill.look_back]
    where = f"seq {ANY_OF} AND {unindexed('occurred_at BETWEEN ? AND ?')}"
    found = {entry.seq: entry for entry in snapshot.select(where, to_json(wanted), first, last, derived=False)}
    return [found[seq] for seq in wanted if seq in found]


def _within(entries: list[Item], characters: int) -> list[Item]:
    for place, entry in enumerate(entries):
        if (characters := characters - len(entry.text)) < 0:
            return entries[:place]
    return entries
