import pytest
from support import a_month, column, noon, said, sleep

from slowwave import Memory, SlowwaveError
from slowwave.cycle import step
from slowwave.operations.fleet import is_paused
from slowwave.tasks.stages import STAGES
from slowwave.warehouse.space import Space

SPAN = (noon("01-07"), noon("01-31"), "11d")  # 7, 18 and 29 January


@pytest.fixture(scope="module")
def backfilled(tmp_path_factory):
    memory = Memory(tmp_path_factory.mktemp("backfilled"))
    memory.ingest(a_month())
    assert memory.backfill(*SPAN, direct=True).cycles == 3
    return memory


def test_each_cycle_saw_only_its_own_past(backfilled):
    assert column(backfilled, "select day(started_at) from cycles order by number") == [7, 18, 29]
    assert [backfilled.as_of(n).belief("mei", "lives_in").accepted for n in (1, 2, 3)] == [
        ["Ghent"],
        ["Ghent"],
        ["Leuven"],
    ]
    assert column(backfilled.as_of("cycle-1"), "select period from digests") == []
    assert column(backfilled.as_of(noon("01-20")), "select period from digests") == ["2025-W02"]
    assert backfilled.as_of(2).recall("Leuven", kinds=["message", "belief"]).items == []


def test_the_past_cannot_be_written_and_must_exist(backfilled):
    with pytest.raises(SlowwaveError, match="only be read"):
        backfilled.as_of(1).remember("Too late.")
    with pytest.raises(SlowwaveError, match="No cycle matches"):
        backfilled.as_of(9).wake()


def test_running_it_again_changes_nothing(backfilled):
    commit = backfilled.status().basis.commit
    report = backfilled.backfill(*SPAN, direct=True)
    assert (report.cycles, report.ran, backfilled.status().basis.commit) == (3, 0, commit)


def test_it_never_rewrites_cycles(backfilled):
    with pytest.raises(SlowwaveError, match="--into"):
        backfilled.backfill(noon("01-08"), noon("01-20"), "7d", direct=True)


def test_diff_tells_what_changed_between_cycles(backfilled):
    changed = {(d.topic, d.name): (d.left, d.right) for d in backfilled.diff("cycle-2", "cycle-3").differences}
    assert changed["beliefs", "mei lives_in Leuven"] == (None, "accepted")
    assert changed["beliefs", "mei lives_in Ghent"][0] == "accepted"
    assert any(topic == "lines of summaries" and "釉藥" in name for topic, name in changed)


def test_evidence_replays_into_a_new_space_under_another_policy(backfilled, cli):
    home = backfilled._session.space.home
    span = ("--from", noon("01-29"), "--to", noon("01-29"), "--direct", "--home", home)
    assert cli("backfill", *span, "--into", "nomad", "--set", 'beliefs.one_value=["timezone"]', "--json")["cycles"] == 1
    assert sorted(Memory(home, "nomad").belief("mei", "lives_in").accepted) == ["Ghent", "Leuven"]
    differences = cli("diff", "nomad", "--home", home).stdout
    assert "mei lives_in Ghent" in differences and "beliefs.one_value" in differences
    assert backfilled.sleep_all(match="nomad").paused == ["nomad"]
    Memory(home, "nomad").policy({"enabled.cycles": True})
    assert not is_paused(Space.at(home, "nomad"))
    Memory(home, "nomad").archive("m3")
    assert "archived message: 1" in cli("diff", "nomad", "--home", home).stdout
    Memory(home, "taken").remember("Someone else's memory.")
    assert "already holds" in cli("backfill", *span, "--into", "taken", exits=1).stderr
    assert cli("belief", "mei", "lives_in", "--as-of", "cycle-2", "--home", home, "--json")["accepted"] == ["Ghent"]


def test_it_resumes_after_a_failure(memory, monkeypatch):
    def fails_once(snapshot, cycle):
        if cycle.number == 2:
            monkeypatch.undo()
            raise OSError("power cut")
        return original[0](snapshot, cycle)

    original = STAGES["assess"]
    memory.ingest(said("a", "01-06", "Wedge the clay."))
    monkeypatch.setitem(STAGES, "assess", (step()(fails_once),))
    assert memory.backfill(*SPAN, direct=True).model_dump(include={"status", "ran"}) == {"status": "failed", "ran": 1}
    assert memory.backfill(*SPAN, direct=True).ran == 2
    assert column(memory, "select status from cycles") == ["completed"] * 3


@pytest.mark.parametrize(
    ("span", "message"),
    [
        ((noon("02-01"), noon("01-01"), "1d"), "earlier"),
        ((noon("01-01"), "2999-01-01", "9w"), "future"),
        ((noon("01-01"), noon("02-01"), "0d"), "length of time"),
        ((noon("01-01"), noon("12-01"), "1s"), "longer --every"),
    ],
)
def test_a_wrong_span_is_explained(memory, span, message):
    with pytest.raises(SlowwaveError, match=message):
        memory.backfill(*span, direct=True)


def test_all_spaces_sleep_and_one_failure_leaves_the_others_alone(home):
    for name in "abc":
        Memory(home, name).ingest(said("a", "01-06", f"This is space {name}."))
    sleep(Memory(home, "b"), "03-01", quick=True)
    report = Memory(home).sleep_all(at=noon("02-01"), direct=True, quick=True)
    assert [(space.space, space.status) for space in report.spaces] == [
        ("a", "completed"),
        ("b", "failed"),
        ("c", "completed"),
    ]
    assert "earlier than the last" in report.spaces[1].error and report.exit_code == 1
