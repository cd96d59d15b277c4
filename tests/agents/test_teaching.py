"""One command makes a coding agent the teacher."""

from types import SimpleNamespace

import pytest
from fake_teacher import add_settings
from support import run_steps, said

from slowwave import Memory
from slowwave.study.steps import STEPS


@pytest.fixture
def claude(tmp_path, monkeypatch, user):
    """A stand-in that is signed out."""
    program = tmp_path / "bin" / "claude"
    program.parent.mkdir()
    program.write_text("#!/bin/sh\necho Please sign in. >&2\nexit 1\n")
    program.chmod(0o755)
    monkeypatch.setenv("PATH", str(program.parent))
    return program


def teachers(home):
    settings = Memory(home)._session.settings
    return settings.consolidate.teacher, settings.distill.teacher


def problems(cli):
    return [each["text"] for each in cli("doctor", "--json", exits=1)["findings"] if each["level"] == "problem"]


def test_connecting_says_what_is_sent_and_a_failure_shows_until_disconnecting(cli, memory, home, claude, monkeypatch):
    memory.ingest(said("a", "01-05", "Good morning."))
    add_settings(home, "[schedule]\n# mine\nevery = '8h'")
    assert "codex is not on PATH" in cli("connect", "codex", "--teacher", exits=1).stderr
    assert "1 conversation, roughly 3,000 tokens" in cli("connect", "claude-code", "--teacher").stdout
    assert teachers(home) == ("claude-code", "claude-code") and "# mine" in (home / "slowwave.toml").read_text()

    monkeypatch.setenv("PATH", "")  # as under a timer
    run_steps(Memory(home), "06-01", *STEPS)
    assert "Please sign in." in cli("wake").stdout and any("Please sign in." in each for each in problems(cli))
    cli("disconnect", "claude-code")
    assert teachers(home) == (None, None) and "Please sign in." not in cli("wake").stdout


def test_setup_offers_the_teacher_and_only_a_yes_to_that_turns_it_on(cli, home, claude, monkeypatch):
    assert "connect claude-code --teacher" in cli("setup", "--yes", "--no-schedule").stdout
    assert teachers(home) == (None, None)
    terminal = SimpleNamespace(stdin=SimpleNamespace(isatty=lambda: True))
    monkeypatch.setattr("slowwave.cli.commands.connections.sys", terminal)
    assert "tokens a cycle" in cli("setup", "--no-schedule", input="y\ny\n").stderr
    assert teachers(home) == ("claude-code", "claude-code")


def test_doctor_finds_a_script_beside_the_settings(cli, home, claude):
    add_settings(home, '[teachers.own]\ncommand = ["./teach"]')
    assert problems(cli) == ['The teacher "own" runs ./teach, which is not on PATH.']
    claude.rename(home / "teach")
    assert cli("doctor", "--json")["ok"]
