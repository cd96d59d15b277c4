from concurrent.futures import ThreadPoolExecutor

import pytest
from support import a_month, column, contents, noon, said, sleep, space_of

from slowwave import Memory, SlowwaveError
from slowwave.cycle import step
from slowwave.tasks.stages import STAGES
from slowwave.warehouse.changes import Changes
from slowwave.warehouse.manifest import read_manifest


def test_a_cycle_runs_nine_stages_and_tells_what_it_found(memory):
    report = sleep(memory, "02-03", *a_month())
    assert [stage.name for stage in report.stages] == [
        *("assess", "claim", "consolidate", "compile", "reconcile", "metabolize", "forecast", "retain", "close")
    ]
    assert (report.pending, [promise.id for promise in report.overdue]) == (0, ["p1"])
    for words in ("Leuven", "bisque-fire", "2025-W05", "studio timezone", "Send the glaze samples", "Try next"):
        assert words in str(report)
    assert column(memory, "select count(*) from quarantine") == [0]
    assert memory.verify().ok

    before = read_manifest(space_of(memory))
    again = sleep(memory, "02-03", *a_month())
    assert (again.repeated, again.cycle, read_manifest(space_of(memory))) == (True, report.cycle, before)


def test_an_event_after_the_clock_waits_for_its_time(memory):
    report = sleep(
        memory, "01-10", said("later", "01-20", "I live in Bruges."), said("now", "01-06", "I live in Ghent.")
    )
    assert (report.pending, memory.show("later").consolidated, memory.show("now").consolidated) == (1, False, True)
    assert memory.recall("Bruges", at=noon("01-10")).items == []
    assert sleep(memory, "01-21").pending == 0
    assert memory.belief("mei", "lives_in").accepted == ["Bruges"]


def test_show_goes_by_the_index_and_not_by_the_report(memory):
    import shutil

    def progress():
        shown = memory.show("a")
        return shown.received, shown.consolidated, shown.recallable

    memory.ingest(said("a", "01-06", "Wedge the clay."))
    assert progress() == (True, False, False)
    sleep(memory, "01-07")
    assert progress() == (True, True, True)
    shutil.rmtree(space_of(memory).index)
    assert progress() == (True, True, False)


@pytest.mark.parametrize(
    ("clock", "message"), [(noon("01-06"), "earlier than the last"), ("2999-01-01", "future"), ("soon", "not a time")]
)
def test_a_wrong_clock_is_refused_before_anything_is_taken_in(memory, clock, message):
    sleep(memory, "01-07", quick=True)
    with pytest.raises(SlowwaveError, match=message):
        memory.sleep(said("a", "01-05", "Hello"), at=clock, direct=True)
    assert memory.status().evidence == 0


def test_work_past_the_budget_stays_pending_and_is_reported(memory):
    memory.policy({"budget.rows": 3, "budget.batches": 1})
    report = sleep(memory, "01-07", *(said(f"m{n}", "01-06", f"I like glaze{n}.") for n in range(4)))
    assert report.pending == 2
    assert "consolidate left work for the next cycle" in str(report)
    assert sleep(memory, "01-07").pending == 0


def test_small_batches_reach_the_same_conclusions(memory, home):
    batched = Memory(home, "batched")
    batched.policy({"budget.rows": 4})
    for each in (memory, batched):
        assert sleep(each, "02-03", *a_month()).pending == 0
    compared = memory.diff("batched")
    assert compared.differences == [] and [each.name for each in compared.policy] == ["budget.rows"]


def test_a_failed_stage_is_recorded_and_the_same_cycle_goes_on(memory, monkeypatch):
    def broken(snapshot, cycle):
        raise ValueError("the shelf cracked")

    with monkeypatch.context() as patch:
        patch.setitem(STAGES, "compile", (step()(broken),))
        report = memory.sleep(*a_month(), at=noon("02-03"), direct=True)
    assert (report.status, report.exit_code) == ("failed", 1)
    assert "compile" in report.error and "the shelf cracked" in column(memory, "select error from cycles")[0]
    assert "failed" in memory.wake().text
    assert sleep(memory, "02-03").cycle == "cycle-1"
    assert column(memory, "select status from cycles") == ["completed"]


def test_an_interrupted_cycle_finishes_under_its_own_clock_first(memory, monkeypatch):
    def interrupt(snapshot, cycle):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setitem(STAGES, "forecast", (step()(interrupt),))
        sleep(memory, "01-10", quick=True)
    sleep(memory, "01-20", quick=True)
    assert column(memory, "select status || ' ' || day(started_at) from cycles order by number") == [
        "completed 10",
        "completed 20",
    ]


def test_two_cycles_never_overlap(memory, monkeypatch):
    import time

    running, overlaps = [], []

    def slow(snapshot, cycle):
        overlaps.extend(running)
        running.append(cycle.id)
        time.sleep(0.3)
        running.pop()
        return Changes()

    monkeypatch.setitem(STAGES, "assess", (step()(slow),))
    with ThreadPoolExecutor(3) as pool:
        cycles = sorted(pool.map(lambda _: memory.sleep(direct=True, quick=True).cycle, range(3)))
    assert (cycles, overlaps) == (["cycle-1", "cycle-2", "cycle-3"], [])


def test_a_dry_run_shows_the_result_and_stores_nothing(memory, home):
    assert "Leuven" in str(sleep(memory, "02-03", *a_month(), dry_run=True))
    assert not home.exists()
    memory.ingest(a_month())
    before = contents(memory)
    assert sleep(memory, "02-03", dry_run=True, quick=True).dry_run
    assert contents(memory) == before


def test_basic_memory_works_with_everything_optional_switched_off(memory):
    memory.policy({"enabled.trials": False, "enabled.teachers": False, "enabled.webhooks": False})
    sleep(memory, "02-03", *a_month())
    assert memory.belief("mei", "lives_in").accepted == ["Leuven"]
    assert set(column(memory, "select policy_version from derived")) == {1}
