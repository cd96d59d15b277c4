"""What is finished costs a cycle nothing to load."""

import pytest
from support import event, noon, run_steps, said, snapshot_of

from slowwave import Memory
from slowwave.promises import steps as promises
from slowwave.promises.commitments import all_commitments, open_commitments
from slowwave.queue import steps as queue
from slowwave.queue.tasks import claimable_tasks, task_counts
from slowwave.warehouse import keyed

SWEEPS = (queue.claim, *promises.STEPS, queue.report_back)


def finished(number):
    return [
        event("task", f"t{number}", "01-02", action="refresh_self_model"),
        event("commitment", f"p{number}", "01-02", text=f"Fire batch {number}"),
        event("resolve", f"b{number}", "01-03", target=f"p{number}", status="blocked"),
        event("resolve", f"r{number}", "01-04", target=f"p{number}", status="fulfilled"),
        said(f"m{number}", "01-02", "I will send the glaze samples tomorrow.", conversation=f"c{number}"),
        event("watch", f"w{number}", "01-02", kind="delta", match={"actor": "nobody"}, due_at=noon("01-05")),
    ]


def rows_loaded(memory, count):
    memory.ingest([each for number in range(count) for each in finished(number)])
    run_steps(memory, "02-01", *SWEEPS)
    found = open_commitments(snapshot_of(memory))
    memory.ingest([event("resolve", f"r-{each.id}", "02-02", target=each.id, status="cancelled") for each in found])
    # The working state looks back over a fixed number of messages.
    memory.ingest([said(f"chat{number}", "02-02", "Hello") for number in range(200)])
    run_steps(memory, "02-03", *SWEEPS)
    assert task_counts(snapshot_of(memory))["done"] == count
    assert len(all_commitments(snapshot_of(memory))) == 2 * count
    memory.ingest([said("new", "02-04", "Hello"), event("task", "next", "02-04", action="refresh_self_model")])
    loaded, from_row = [], keyed.from_row
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(keyed, "from_row", lambda *row: loaded.append(row) or from_row(*row))
        assert [task.id for task in claimable_tasks(snapshot_of(memory))] == ["next"]
        run_steps(memory, "02-05", *SWEEPS)
        task_counts(snapshot_of(memory))
    return len(loaded)


def test_a_cycle_loads_no_more_rows_for_finished_tasks_promises_and_watches(home):
    assert 0 < rows_loaded(Memory(home, "few"), 2) == rows_loaded(Memory(home, "many"), 20)


def test_a_promise_whose_closing_no_longer_holds_is_open_again(memory):
    memory.ingest(
        [
            *(event("commitment", id, "01-02", text=id) for id in ("kept", "retracted", "blocked")),
            *(
                event("resolve", f"r-{id}", "01-04", target=id, status="fulfilled")
                for id in ("kept", "retracted", "blocked")
            ),
            event("retract", "x", "01-05", actor="owner", target="r-retracted"),
            event("resolve", "b", "01-05", target="blocked", status="blocked"),
        ]
    )
    assert open_commitments(snapshot_of(memory, "01-04")) == []
    assert {promise.id for promise in open_commitments(snapshot_of(memory))} == {"retracted", "blocked"}
