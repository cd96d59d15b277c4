"""Many spaces: which of them sleep, their settings, their health, and queries across them."""

import subprocess
import sys

import pyarrow.parquet as pq
import pytest
from support import column, event, noon, said, sleep, space_of

from slowwave import Memory, SlowwaveError
from slowwave.model.times import parse_time
from slowwave.operations.idleness import is_idle
from slowwave.session import read_settings


def test_a_space_is_idle_until_input_comes_or_something_falls_due(memory, home):
    def idle(date):
        return is_idle(space_of(memory), parse_time(noon(date)))

    memory.ingest(
        said("m", "01-06", "Wedge the clay."), event("commitment", "p", "01-06", text="Fire", due_at=noon("01-09"))
    )
    assert not idle("01-07")
    sleep(memory, "01-07")
    assert idle("01-07") and idle("01-08") and not idle("01-10")  # the promise is overdue
    sleep(memory, "01-10")
    assert idle("01-12") and not idle("01-13")  # the week has ended
    sleep(memory, "02-03")
    assert idle("02-03") and idle("06-01")

    script = "import sys, slowwave; print(slowwave.Memory().sleep_all(if_needed=True).idle, *sys.modules)"
    idle_round = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout.split()
    assert idle_round[0] == "['default']" and not {"prefect", "great_expectations"} & set(idle_round)
    memory.remember("The kiln is hot.")
    assert not idle("06-01")


def test_settings_give_a_home_its_policy_and_one_space_a_teacher_or_a_pause(home, cli):
    spaces = {name: Memory(home, name) for name in ("acme-1", "acme-2", "zenith")}
    for memory in spaces.values():
        memory.remember("Wedge the clay.")
    (home / "slowwave.toml").write_text(
        '[policy]\ntimezone = "Asia/Taipei"\n[teachers.local]\ncommand = ["cat"]\n'
        '[spaces.zenith]\nconsolidate.teacher = "local"\n[spaces."*-2"]\npolicy.enabled.cycles = false\n'
    )
    assert [read_settings(space_of(each)).consolidate.teacher for each in spaces.values()] == [None, None, "local"]
    report = cli("sleep", "--match", "acme-*", "--direct", "--quick", "--json")
    assert ([each["space"] for each in report["spaces"]], report["paused"]) == (["acme-1"], ["acme-2"])
    assert spaces["acme-1"].policy().policy.timezone == "Asia/Taipei"
    with pytest.raises(SlowwaveError, match="sets that under"):
        spaces["zenith"].policy({"timezone": "UTC"})
    assert "No space matches" in cli("sleep", "--match", "acne-*", exits=1).stderr


def test_a_run_that_dies_before_its_cycle_shows_until_one_completes(memory, home, cli):
    memory.sleep(said("m", "01-06", "Wedge the clay."), direct=True, quick=True)
    Memory(home, "other").remember("Centre it.")
    (home / "slowwave.toml").write_text("[spaces.default]\nschedul = 1")
    with pytest.raises(SlowwaveError):
        memory.sleep(direct=True)
    (home / "slowwave.toml").unlink()
    assert memory.status().health.failed_cycles == 1
    assert "schedul" in str(memory.status()) and "did not finish" in str(memory.wake())
    assert [each["healthy"] for each in cli("status", "--all", "--json", exits=1)["spaces"]] == [False, True]
    memory.sleep(direct=True, quick=True)
    assert memory.status().healthy


def test_a_query_runs_in_every_space_and_keeps_its_types(home, cli, tmp_path):
    for name in "ab":
        Memory(home, name).ingest(said("m", "01-06", f"Bowl {name}."))
    query = "select text, occurred_at from evidence"
    assert [(row["space"], row["text"]) for row in cli("sql", query, "--all", "--json")["rows"]] == [
        ("a", "Bowl a."),
        ("b", "Bowl b."),
    ]
    cli("sql", query, "--match", "b", "--parquet", "out.parquet")
    expected = [{"space": "b", "text": "Bowl b.", "occurred_at": parse_time(noon("01-06"))}]
    assert (
        pq.read_table(tmp_path / "out.parquet").to_pylist() == Memory().polars(query, match="b").to_dicts() == expected
    )
    assert column(Memory(home, "a"), "select comment from duckdb_views() where view_name = 'holds'") == [
        "The items that are held."
    ]
    outsider = Memory(home, "a", token=Memory(home, "a").grant("reader", ["read"]).token)
    for ask in (lambda: outsider.sql(query, all_spaces=True), outsider.status_all):
        with pytest.raises(SlowwaveError):
            ask()


def test_an_address_is_not_taken_for_a_folder(cli, tmp_path):
    assert "[storage]" in cli("remember", "hello", "--home", "s3://bucket/memory", exits=1).stderr
    assert not (tmp_path / "s3:").exists()
