"""Watches as a snapshot holds them, and the moves that are due."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import product
from typing import Any

from slowwave.knowledge.archive import archived
from slowwave.knowledge.validity import item_states
from slowwave.model.item import Item, make_id
from slowwave.model.kinds.promises import Arms, Resolve, WatchResult
from slowwave.model.kinds.promises import Watch as WatchBody
from slowwave.model.report import Dated, one_line
from slowwave.model.times import parse_time, to_micros
from slowwave.promises.watch_rules import FOUND_IN_TEXT, Arming, Status
from slowwave.warehouse import frontier
from slowwave.warehouse.backlog import CONSOLIDATED, PROMISES, oldest_unread
from slowwave.warehouse.filters import Not
from slowwave.warehouse.scans import Texts, distinct, scan_between, scan_past_cursor
from slowwave.warehouse.snapshot import Snapshot

RESULT = "watch_result"
# Cursors over events and derived items: what the watches that were armed at the time have seen.
CURSORS = {False: "watched", True: "watched_findings"}
_WATCHED: dict[bool, dict[str, Any]] = {False: {"origin": Not(("system", "injected"))}, True: {"kind": FOUND_IN_TEXT}}
_COLUMNS = {"type": "kind", "actor": "actor", "contains": "text", "subject": "body", "predicate": "body"}


class Watch(Dated):
    """A watch in its latest generation."""

    watch_id: str
    kind: str
    match: dict[str, str]
    context: list[str]
    generation: int
    armed_at: datetime
    due_at: datetime | None
    status: Status
    settled_at: datetime | None
    event: str | None  # the match that settled it
    acknowledged: bool
    words: str | None = None  # that event's, where they may be shown

    @property
    def text(self) -> str:
        wanted = ", ".join(f'{field.replace("contains", "the words")} "{value}"' for field, value in self.match.items())
        wanted = wanted or "anything"
        by = f" by {self.minute(self.due_at)}" if self.due_at else ""
        if self.status != "fired":
            return f"{'Expecting' if self.kind == 'silence' else 'Watching for'} {wanted}{by}"
        if self.kind == "silence":
            return f"Nothing matched {wanted}{by}"
        quoted = f"“{self.words}” " if self.words else ""
        return f"{quoted}[#{self.event}] matched {wanted}"

    def __str__(self) -> str:
        return f"{self.text} [#{self.watch_id}]"


@dataclass(frozen=True)
class State:
    arming: Arming
    result: Item | None
    resolved: bool  # a `resolve` event disarms a watch, or acknowledges its firing

    @property
    def status(self) -> Status:
        return WatchResult.of(self.result).status if self.result else "disarmed" if self.resolved else "armed"

    def described(self, timezone: str) -> Watch:
        arming = self.arming
        return Watch(
            timezone=timezone,
            watch_id=arming.watch.id,
            kind=arming.kind,
            match=WatchBody.of(arming.watch).match,
            context=arming.watch.context,
            generation=arming.generation,
            armed_at=arming.record.occurred_at,
            due_at=arming.due_at,
            status=self.status,
            settled_at=self.result.occurred_at if self.result else None,
            event=WatchResult.of(self.result).event if self.result else None,
            acknowledged=self.status == "fired" and self.resolved,
        )


def result_id(watch: str, generation: int) -> str:
    """One id for however an arming ends, so that it can end only once."""
    return make_id("settled", watch, generation)


def states(snapshot: Snapshot, ids: list[str] | None = None) -> list[State]:
    watches = snapshot.of_kind("watch") if ids is None else snapshot.find(id=ids)
    armings = {watch.id: _arming(watch, watch) for watch in watches if watch.kind == "watch"}
    about = snapshot.targeting(armings, "rearm", "resolve", RESULT) if armings else []
    for record in sorted((each for each in about if each.kind == "rearm"), key=lambda each: each.seq):
        armings[record.target or ""] = _arming(armings[record.target or ""].watch, record)
    results = {each.id: each for each in about if each.kind == RESULT and each.derived}
    resolved = {
        each.target
        for each in about
        if each.kind == "resolve" and Resolve.of(each).status != "blocked" and armings[each.target or ""].follows(each)
    }
    return [State(a, results.get(result_id(id, a.generation)), id in resolved) for id, a in armings.items()]


def _arming(watch: Item, record: Item) -> Arming:
    due = Arms.of(record).due_at
    return Arming(watch, record, Arms.of(record).generation, parse_time(due) if due else None)


def _armed(snapshot: Snapshot, ids: list[str] | None = None) -> list[State]:
    """A watch that has ended, and was never armed again, is not loaded."""
    if ids is None:
        ended = distinct(snapshot, "target", kind=RESULT, derived=True) - distinct(snapshot, "target", kind="rearm")
        ids = list(distinct(snapshot, "id", kind="watch") - ended)
    return [state for state in states(snapshot, ids) if state.status == "armed"]


def armed_watches(snapshot: Snapshot) -> list[Watch]:
    return [state.described(snapshot.policy.timezone) for state in _armed(snapshot)]


def all_watches(snapshot: Snapshot) -> list[Watch]:
    return _with_words(snapshot, [state.described(snapshot.policy.timezone) for state in states(snapshot)])


def fired_watches(snapshot: Snapshot) -> list[Watch]:
    """Firings that still need attention, newest first. Resolving the watch, or arming it again, ends that."""
    fired = [
        state.described(snapshot.policy.timezone)
        for state in states(snapshot)
        if state.status == "fired" and not state.resolved
    ]
    return sorted(_with_words(snapshot, fired), key=lambda watch: (watch.settled_at, watch.watch_id), reverse=True)


def _with_words(snapshot: Snapshot, watches: list[Watch]) -> list[Watch]:
    """A firing reaches a briefing unasked, so it quotes no tool, no other project, and nothing withdrawn."""
    fired = [watch for watch in watches if watch.status == "fired" and watch.event and not watch.acknowledged]
    if not fired:
        return watches
    events = snapshot.fetch(watch.event or "" for watch in fired)
    liveness, hidden = item_states(snapshot, events.values()), archived(snapshot, events)
    for watch in fired:
        if (event := events.get(watch.event or "")) and liveness[event.id] == "active" and event.id not in hidden:
            shown = event.origin != "tool" and set(event.context) <= set(watch.context)
            watch.words = (shown and one_line(event.text, 160)) or None
    return watches


def watches_due(snapshot: Snapshot) -> bool:
    """Whether a cycle, even a quick one, would move a watch now."""
    return bool(settle(snapshot).results)


def watches_need_full_cycle(snapshot: Snapshot) -> bool:
    """Whether a watch is past its deadline, but waits for what consolidation may find in unread text."""
    return bool(settle(snapshot).waiting)


@dataclass
class Settlement:
    results: list[Item]
    armed: int = 0  # still, after these results
    waiting: int = 0  # of those, past their deadline


def settle(snapshot: Snapshot, ids: list[str] | None = None) -> Settlement:
    """How each armed watch stands, having read every event that the snapshot holds."""
    armed = [state.arming for state in _armed(snapshot, ids)]
    matches, settlement = _first_matches(snapshot, armed), Settlement([])
    unread = {cursor: oldest_unread(snapshot, cursor) for cursor in {_finder(arming) for arming in armed} if cursor}
    for arming in armed:
        read_until = snapshot.clock
        if oldest := unread.get(_finder(arming)):
            read_until = min(read_until, oldest - timedelta(microseconds=1))
        match = matches.get(arming.watch.id)
        status = arming.status(match is not None, read_until)
        if status == "armed":
            settlement.armed += 1
            settlement.waiting += arming.due_at is not None and arming.due_at <= snapshot.clock
            continue
        # The match is named in the body, not as an input: forgetting it must not arm the watch again.
        body = WatchResult(generation=arming.generation, status=status, event=match.id if match else None).as_dict()
        id = result_id(arming.watch.id, arming.generation)
        settlement.results.append(
            Item(id=id, kind=RESULT, occurred_at=snapshot.clock, key=status, target=arming.watch.id, body=body)
        )
    return settlement


def _finder(arming: Arming) -> str:
    """The cursor of the step that may yet find a match in text, if one can."""
    return "" if not arming.reads_findings else PROMISES if arming.match.get("type") == "commitment" else CONSOLIDATED


def marks_after_settling(snapshot: Snapshot) -> dict[str, frontier.Frontier]:
    """The cursors once the armed watches have seen all that the snapshot holds."""
    reach = {False: snapshot.last_seq, True: snapshot.manifest.last_derived}
    done, clock = snapshot.manifest.cursors, to_micros(snapshot.clock)
    return {name: frontier.advance(done.get(name, []), (reach[derived], clock)) for derived, name in CURSORS.items()}


def _first_matches(snapshot: Snapshot, armed: list[Arming]) -> dict[str, Item]:
    """A new arming reads back to its own time. The others read only what is new."""
    found: dict[str, Item] = {}
    for derived, is_old in product((False, True), repeat=2):
        asking = [
            arming
            for arming in armed
            if snapshot.processed(CURSORS[False], arming.record) == is_old and (arming.reads_findings or not derived)
        ]
        if not asking:
            continue
        for event in _unseen(snapshot, asking, derived) if is_old else _during(snapshot, asking, derived):
            for arming in asking:
                first = found.get(arming.watch.id)
                sooner = first is None or event.occurred_at < first.occurred_at
                if sooner and arming.matches(event) and item_states(snapshot, [event])[event.id] != "retracted":
                    found[arming.watch.id] = event
    return found


def _wanted(armings: list[Arming]) -> list[Texts]:
    """What every match holds, so that most events need not be read."""
    return [[(_COLUMNS[field], text) for field, text in arming.match.items()] for arming in armings]


def _unseen(snapshot: Snapshot, armings: list[Arming], derived: bool) -> Iterator[Item]:
    return scan_past_cursor(snapshot, CURSORS[derived], derived=derived, holding=_wanted(armings), **_WATCHED[derived])


def _during(snapshot: Snapshot, armings: list[Arming], derived: bool) -> Iterator[Item]:
    since = min(arming.record.occurred_at for arming in armings)
    until = max(arming.due_at or snapshot.clock for arming in armings)
    return scan_between(snapshot, since, until, derived=derived, holding=_wanted(armings), **_WATCHED[derived])
