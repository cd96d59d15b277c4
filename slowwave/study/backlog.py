"""The finished conversations that a teacher has yet to read."""

from collections import Counter
from datetime import datetime, timedelta
from typing import NamedTuple

from slowwave.knowledge.withdrawal import item_states
from slowwave.model.item import Item, make_id
from slowwave.model.kinds.teachers import Reading
from slowwave.playbook.turns import Turn, turns_of
from slowwave.study.transcripts import shown
from slowwave.teachers.tool import estimate_tokens
from slowwave.warehouse.snapshot import Snapshot

_QUIET = timedelta(minutes=30)  # an agent's session that was active more recently may still go on
_TRIES = 2
_SAMPLE = 40
_TOKENS_BESIDES = 3000  # for each conversation: the instructions, what is known, and the reply
# What belongs to no conversation is read a day at a time.
_TURNS = """
    SELECT *, coalesce(conversation, occurred_at::DATE::VARCHAR) AS name FROM events
    WHERE occurred_at <= clock()
        AND (kind = 'tool_call' OR kind IN ('message', 'note') AND origin IN ('person', 'agent'))"""
_CONVERSATIONS = f"""
    SELECT name, epoch(max(occurred_at)) AS ended, bool_or(kind = 'tool_call') AS used_tools,
        list(seq) AS events
    FROM ({_TURNS}) GROUP BY name HAVING bool_or(origin = 'person') ORDER BY ended DESC, name"""


class Unread(NamedTuple):
    name: str
    events: list[int]


def unread(snapshot: Snapshot, reader: str) -> list[Unread]:
    """The newest first, but those that got no reply before go last, so that they hold up no others.

    A part that this reader has twice made nothing of is not paid for again.
    """
    done: set[int] = set()
    useless: Counter[int] = Counter()
    unanswered: Counter[int] = Counter()
    for reading in map(Reading.of, snapshot.find(kind=Reading.KIND.name, derived=True)):
        if reading.read:
            done.update(reading.events)
        elif reading.reader == reader:
            (unanswered if reading.unanswered else useless).update(reading.events)
    done |= {event for event, count in useless.items() if count >= _TRIES}
    found = []
    for row in snapshot.sql(_CONVERSATIONS):
        going_on = row["used_tools"] and row["ended"] > (snapshot.clock - _QUIET).timestamp()
        if not going_on and (events := sorted(set(row["events"]) - done)):
            found.append(Unread(row["name"], events))
    return sorted(found, key=lambda each: max(unanswered[event] for event in each.events))


def lines_of(snapshot: Snapshot, conversation: Unread) -> list[tuple[Turn, str]]:
    events = snapshot.find(seq=conversation.events, derived=False)
    states = item_states(snapshot, events)
    return shown(turns_of([event for event in events if states[event.id] == "active"]))


def reading(name: str, body: Reading, at: datetime) -> Item:
    id = make_id("reading", name, body.as_dict(), at)
    return Item(id=id, kind=Reading.KIND.name, occurred_at=at, body=body.as_dict())


def waiting(snapshot: Snapshot) -> tuple[int, int]:
    """How many conversations are unread, and roughly how many tokens they are, going by the newest few."""
    found = unread(snapshot, "")
    sample = found[:_SAMPLE]
    tokens = sum(estimate_tokens(words) for each in sample for _, words in lines_of(snapshot, each))
    share = sum(len(each.events) for each in sample) / sum(len(each.events) for each in found) if found else 1
    return len(found), round(tokens / share) + len(found) * _TOKENS_BESIDES
