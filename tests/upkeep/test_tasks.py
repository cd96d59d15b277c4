from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from support import column, event, refused_by, run_steps, said, sleep, snapshot_of, space_of

from slowwave import Memory
from slowwave.model.access import LOCAL_OWNER
from slowwave.model.errors import BadInputError, NotAllowedError, StaleError
from slowwave.model.item import Item
from slowwave.model.times import EPOCH, now
from slowwave.queue import leases
from slowwave.queue.tasks import claimable_tasks
from slowwave.upkeep.retention_steps import flag_quarantine
from slowwave.warehouse.snapshot import Snapshot


def task(id, date="01-05", action="translate", **fields):
    return event("task", id, date, action=action, **fields)


def lapse(memory, id):
    """A lease that was taken an hour ago, for a minute."""
    return leases.take(Snapshot(space_of(memory), now() - timedelta(hours=1)), LOCAL_OWNER, id, "slow", 60)


def listed(memory):
    fields = ("status", "failures", "result", "error")
    found = {each.id: tuple(getattr(each, name) for name in fields) for each in memory.tasks().tasks}
    assert found == {row["id"]: tuple(row[name] for name in fields) for row in memory.sql("FROM tasks").rows}
    return found


def test_tasks_are_claimed_by_priority_then_age(memory):
    memory.ingest(task("young", "01-07"), task("old"), task("urgent", "01-09", priority=5), task("other", action="x"))
    claimed = [memory.claim_task(actions=["translate"]).task for _ in range(4)]
    assert [each and each.id for each in claimed] == ["urgent", "old", "young", None]


def test_racing_workers_never_share_a_task(memory):
    memory.ingest(task(f"t{number}") for number in range(6))
    with ThreadPoolExecutor(8) as pool:
        claims = list(pool.map(lambda worker: memory.claim_task(worker=str(worker)).task, range(8)))
    assert sorted(each.id for each in claims if each) == [f"t{number}" for number in range(6)]


def test_a_claim_made_on_an_old_reading_is_refused(memory):
    memory.ingest(task("t"))
    earlier = snapshot_of(memory)
    memory.claim_task()
    with pytest.raises(StaleError, match="Another worker"):
        leases.take(earlier, LOCAL_OWNER, "t", "late", 60)


def test_an_expired_lease_is_taken_over_and_its_holder_cannot_finish(memory):
    memory.ingest(task("t"))
    old = lapse(memory, "t")
    with pytest.raises(StaleError, match="lease is over"):
        memory.complete_task("t", old)
    new = memory.claim_task().task.token
    assert new > old
    for finish in (memory.complete_task, memory.renew_task):
        with pytest.raises(StaleError, match=f"taken over with token {new}"):
            finish("t", old)
    assert memory.renew_task("t", new, seconds=86_400).task.expires_at > now() + timedelta(hours=23)
    assert listed(memory) == {"t": ("leased", 1, None, "the lease expired")}
    memory.complete_task("t", new, result="12 pages")
    assert listed(memory) == {"t": ("done", 1, "12 pages", None)}
    assert memory.claim_task().task is None


def test_a_task_that_keeps_failing_is_parked_with_its_error(memory, cli):
    cli("tasks", "add", "translate")
    id = memory.tasks().tasks[0].id
    lapse(memory, id)
    for error in ("no file", "still no file"):
        claimed = cli("tasks", "claim", "--json")["task"]
        cli("tasks", "fail", id, "--token", claimed["token"], "--error", error)
    assert listed(memory) == {id: ("parked", 3, None, "still no file")}
    assert "still no file" in cli("tasks", "list", "--status", "parked").output
    assert cli("tasks", "claim").output == "No task is waiting.\n"
    assert (memory.status().health.parked_tasks, memory.status().health.failed_operations) == (1, 1)
    cli("tasks", "retry", id)
    assert listed(memory)[id][:2] == ("waiting", 0)
    with pytest.raises(BadInputError, match="Only a parked task"):
        memory.retry_task(id)


def test_a_worker_finishes_only_its_own_lease_and_leaves_reviews_to_a_person(memory, home):
    memory.ingest(task("review", action="review_conflict", priority=9), task("t"))
    one, other = (Memory(home, token=memory.grant(name, ["read", "observe"]).token) for name in ("one", "other"))
    claimed = one.claim_task().task
    assert (claimed.id, other.claim_task().task) == ("t", None)
    with pytest.raises(NotAllowedError, match='claimed by "one"'):
        other.complete_task("t", claimed.token)
    with pytest.raises(NotAllowedError, match="observe"):
        Memory(home, token=memory.grant("reader", ["read"]).token).claim_task()
    assert memory.claim_task().task.id == "review"


def test_a_cycle_does_its_own_tasks_and_repeating_it_changes_nothing(memory):
    memory.ingest(
        said("m", "01-05", "Hello."),
        task("mine", action="consolidate", target="m"),
        task("lost", action="consolidate", target="nowhere"),
        task("taken", action="refresh_self_model"),
        task("theirs"),
    )
    memory.claim_task(id="taken", worker="outside")
    assert [each.id for each in claimable_tasks(snapshot_of(memory))] == ["mine", "lost"]
    sleep(memory, "01-06")
    assert listed(memory) == {
        "mine": ("done", 0, "done in cycle-1", None),
        "lost": ("waiting", 1, None, "its target is no event or conversation"),
        "taken": ("leased", 0, None, None),
        "theirs": ("waiting", 0, None, None),
    }
    assert sleep(memory, "01-06").repeated


def test_a_cycle_takes_over_from_one_that_failed_but_not_from_itself(memory):
    memory.policy({"tasks.lease_seconds": 7 * 86_400})
    memory.ingest(task("t", action="consolidate"))
    run_steps(memory, "01-06", "claim", "claim")
    run_steps(memory, "01-07", "claim")
    assert column(memory, "SELECT holder FROM leases ORDER BY token") == ["cycle-01-06", "cycle-01-07"]


def test_refused_rows_leave_one_task_until_it_is_done_and_more_are_refused(memory):
    def waiting_after_refusing(*ids):
        refused_by(
            memory, items=[Item(id=id, kind="insight", occurred_at=EPOCH, text=id, needs_all=["no"]) for id in ids]
        )
        run_steps(memory, "06-02", flag_quarantine)
        return memory.tasks(status="waiting", actions=["inspect_quarantine"]).tasks

    [first] = waiting_after_refusing("a")
    memory.review_accept(first.id)
    assert waiting_after_refusing() == []
    [second] = waiting_after_refusing("b")
    assert "2 rows" in second.text
    assert waiting_after_refusing("c") == [second]
