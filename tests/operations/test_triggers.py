from datetime import timedelta

import pytest
from support import event, noon, said, sleep, snapshot_of, space_of

from slowwave.model.settings.schedule import Schedule
from slowwave.model.times import now, parse_time
from slowwave.operations.alarms import stalled
from slowwave.operations.triggers import Wanted, newly_wanted, reasons_to_sleep
from slowwave.warehouse.snapshot import Snapshot

SCHEDULE = Schedule(backlog=10, long_conversation=6, eventful_conversation=3)


def chatter(count, **fields):
    return [said(f"m{n}", "01-06", f"Bowl {n}.", **{"conversation": f"chat-{n}", **fields}) for n in range(count)]


def wanted(memory, date="01-07"):
    with snapshot_of(memory, date) as snapshot:
        return reasons_to_sleep(snapshot, SCHEDULE)


@pytest.mark.parametrize(
    ("events", "expected"),
    [
        (chatter(9), None),
        (chatter(10), Wanted("full", ["backlog"])),
        (chatter(6, conversation="one"), Wanted("full", ["long conversation"])),
        (
            [event("constraint", f"r{n}", "01-06", text=f"Rule {n}", conversation="one") for n in range(3)],
            Wanted("full", ["eventful conversation"]),
        ),
        (
            [event("watch", "w", "01-05", kind="delta", match={"contains": "bowl"}), *chatter(1)],
            Wanted("quick", ["watch"]),
        ),
        (
            [event("watch", "w", "01-05", kind="silence", match={"actor": "lin"}, due_at=noon("01-06"))],
            Wanted("quick", ["watch"]),
        ),
        ([event("watch", "w", "01-05", kind="silence", match={"actor": "lin"}, due_at=noon("01-20"))], None),
    ],
)
def test_each_reason_asks_for_the_scope_that_serves_it(memory, events, expected):
    memory.ingest(events)
    assert wanted(memory) == expected


def test_a_conversation_still_going_on_asks_for_nothing(memory):
    memory.ingest(chatter(6, conversation="one"))
    assert wanted(memory, "01-06") is None


def test_retention_falling_due_asks_for_a_cycle(memory):
    memory.policy({"retention.archive_after_days": 30})
    sleep(memory, "01-07", *chatter(1))
    assert (wanted(memory, "01-20"), wanted(memory, "11-01")) == (None, Wanted("full", ["retention"]))
    sleep(memory, "11-01")
    assert wanted(memory, "11-02") is None


def test_a_burst_gives_one_request_until_it_is_served_or_lost(memory):
    clock, space = parse_time(noon("01-07")), space_of(memory)
    memory.ingest(chatter(10))
    asked = [newly_wanted(space, SCHEDULE, clock + timedelta(minutes=minutes)) for minutes in (0, 1, 2, 20)]
    assert [bool(request) for request in asked] == [True, False, False, True]
    assert "none starts" in stalled(Snapshot(space))[0]


def test_an_alarm_sounds_only_when_events_have_waited_too_long(memory):
    memory.remember("Wedge the clay.")
    assert stalled(Snapshot(space_of(memory), now() + timedelta(hours=20))) == []
    assert "waited 3 days" in memory.wake(at=now() + timedelta(days=3, hours=1)).text
    memory.sleep(direct=True)
    assert stalled(Snapshot(space_of(memory), now() + timedelta(days=3))) == []
