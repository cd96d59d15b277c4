import io
import subprocess
import sys

import pytest
from support import said, write_lines

from slowwave import Memory, __version__
from slowwave.cli.output import ProgressLine


def test_the_version_is_the_packages(cli):
    from importlib.metadata import version

    assert cli("--version").stdout.split() == ["slowwave", version("slowwave")] == ["slowwave", __version__]


def test_json_is_the_methods_result(cli, memory):
    memory.ingest(said("a", "01-06", "Wedge the clay."))
    at = "2025-02-01T00:00:00Z"
    assert cli("show", "a", "--at", at, "--json") == memory.show("a", at=at).model_dump(mode="json")


def test_a_space_is_chosen_before_or_after_the_command_or_by_the_environment(cli, home, monkeypatch):
    cli("--space", "one", "remember", "first")
    cli("remember", "second", "--space", "two")
    monkeypatch.setenv("SLOWWAVE_SPACE", "three")
    cli("remember", "third")
    assert [Memory(home, name).sql("select text from evidence").rows for name in ("one", "two", "three")] == [
        [{"text": text}] for text in ("first", "second", "third")
    ]
    assert "cannot name a space" in cli("status", "--space", "../outside", exits=1).stderr


def test_exit_codes_tell_failure_from_misuse_from_rejected_input(cli, tmp_path):
    path = write_lines(tmp_path / "chat.jsonl", [said("a", "01-06", "Wedge the clay."), {"type": "message"}])
    report = cli("sleep", path, "--direct", "--quick", "--json", exits=3)
    assert (report["status"], [(r["line"], "text" in r["reason"]) for r in report["ingested"]["rejected"]]) == (
        "completed",
        [(2, True)],
    )
    assert "nothing with the id" in cli("show", "missing", "--json", exits=1)["error"]
    cli("recall", exits=2)


@pytest.mark.parametrize(
    ("text", "named"),
    [("[shedule]\nevery = '1h'", "shedule"), ("[schedule]\nevry = '1h'", "schedule.evry"), ("[schedule", "TOML")],
)
def test_a_misspelt_setting_is_an_error_that_names_it(cli, home, text, named):
    home.mkdir()
    (home / "slowwave.toml").write_text(text)
    assert named in cli("sleep", "--direct", exits=1).stderr


def test_a_read_imports_nothing_heavy(memory):
    memory.remember("Wedge the clay.")
    done = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "slowwave", "recall", "clay"], capture_output=True, text=True
    )
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "Wedge the clay." in done.stdout and "typer" in imported
    assert not imported & {
        "prefect",
        "great_expectations",
        "pandas",
        "polars",
        "pyarrow",
        "duckdb",
        "scipy",
        "httpx",
        "mcp",
    }


def test_progress_rewrites_one_line_of_a_terminal(monkeypatch):
    terminal = io.StringIO()
    terminal.isatty = lambda: True
    monkeypatch.setattr(sys, "stderr", terminal)
    ProgressLine()("consolidate\x1b[2J")
    assert terminal.getvalue() == "\r\x1b[Kconsolidate\\x1b[2J …"


def test_a_mistyped_space_is_told_to_the_owner_alone(cli, home, monkeypatch):
    token = Memory(home, "journal").grant("bot", ["read"]).token
    for slip in ("jornal", "journall", "jounral", "Journal"):
        refusal = cli("wake", "--space", slip, exits=1).stderr
        assert f'no space "{slip}" yet. Choose one with --space: journal' in refusal
    for new in ("journal2", "journey", "ledger"):
        assert f'no space "{new}" yet' in cli("wake", "--space", new).stderr
    assert cli("wake", "--space", "journal").stderr == ""
    assert "no space" not in cli("sleep", "--all", "--direct").stderr
    monkeypatch.setenv("SLOWWAVE_TOKEN", token)
    refusal = cli("wake", "--space", "jornal", exits=1).stderr
    assert "slowwave grant bot --can read --space jornal" in refusal and "journal" not in refusal


def test_a_space_that_is_not_there_does_not_verify(cli, home):
    assert f'no space "default" in {home}' in cli("verify", "--json", exits=1)["error"]


@pytest.mark.parametrize("cited", ["#a", "[#a]"])
def test_a_citation_given_as_an_id_is_explained(cli, memory, cited):
    memory.ingest(said("a", "01-06", "Wedge the clay."))
    assert cli("show", cited, exits=1).stderr.strip().endswith("Give the id alone: a")


def test_a_missing_extra_is_installed_beside_the_others(cli, monkeypatch):
    monkeypatch.setattr("slowwave.model.extras.find_spec", lambda module: module in ("playwright", "onnxruntime"))
    refusal = cli("sleep", "--all", "--dask", "nowhere", exits=1).stderr
    assert 'uv tool install ".[dask,explore]"' in refusal


def test_recall_sets_what_is_in_force_apart_from_the_matches(cli, memory):
    memory.ingest([said("a", "01-06", "Wedge the clay."), {"type": "constraint", "text": "Wear a mask."}])
    first, matches = cli("recall", "clay").stdout.split("Matches:")
    assert "Wear a mask." in first and "Wedge the clay." in matches
    assert "Nothing related was found" in cli("recall", "quantum giraffe").stdout
    assert "Nothing related" not in cli("recall", "mask").stdout


def test_a_command_closes_its_stores(home):
    for arguments in (["remember", "Wedge the clay."], ["recall", "clay"]):
        subprocess.run([sys.executable, "-m", "slowwave", *arguments], check=True, capture_output=True)
        assert list(home.rglob("*-wal")) == []
