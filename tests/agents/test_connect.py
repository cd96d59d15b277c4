import json
import subprocess
import tomllib

import pytest
from support import column, write_lines


@pytest.fixture(autouse=True)
def user(tmp_path, monkeypatch):
    folder = tmp_path / "my user"
    folder.mkdir()
    monkeypatch.setenv("HOME", str(folder))
    for name in ("CLAUDE_CONFIG_DIR", "CODEX_HOME"):
        monkeypatch.delenv(name, raising=False)
    return folder


def files(folder):
    return {path: path.read_text() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize("host", ["claude-code", "codex"])
def test_it_writes_only_when_asked_and_once_and_can_be_undone(cli, user, host):
    assert "slowwave-distill" in cli("connect", host).stdout
    assert files(user) == {}
    cli("connect", host, "--write")
    once = files(user)
    cli("connect", host, "--write")
    assert files(user) == once != {}
    cli("disconnect", host)
    assert files(user) == {}


def test_the_users_own_configuration_survives(cli, user):
    theirs = {"model": "opus", "hooks": {"Stop": [{"hooks": [{"type": "command", "command": "say done"}]}]}}
    (user / ".claude").mkdir()
    (user / "dotfiles.json").write_text(json.dumps(theirs))
    (user / ".claude" / "settings.json").symlink_to(user / "dotfiles.json")
    (user / ".codex").mkdir()
    (user / ".codex" / "config.toml").write_text(
        toml := '# mine\nmodel = "o"\n\n[mcp_servers.docs]\ncommand = "docs"\n'
    )
    for host in ("claude-code", "codex"):
        cli("connect", host, "--write")
    assert len(json.loads((user / "dotfiles.json").read_text())["hooks"]["Stop"]) == 2
    assert set(tomllib.loads((user / ".codex" / "config.toml").read_text())["mcp_servers"]) == {"docs", "slowwave"}
    for host in ("claude-code", "codex"):
        cli("disconnect", host)
    assert json.loads((user / ".claude" / "settings.json").read_text()) == theirs
    assert (user / ".codex" / "config.toml").read_text() == toml


def test_a_file_that_cannot_be_read_leaves_all_of_them_alone(cli, user):
    (user / ".claude.json").write_text("{broken")
    assert ".claude.json" in cli("connect", "claude-code", "--write", exits=1).stderr
    assert list(files(user).values()) == ["{broken"]


def test_the_hook_command_that_it_writes_works_in_a_shell(cli, user):
    from slowwave import Memory

    home = user / "it's $HOME"
    cli("connect", "claude-code", "--write", "--home", home, "--space", "work")
    command = json.loads((user / ".claude" / "settings.json").read_text())["hooks"]["Stop"][0]["hooks"][0]["command"]
    row = {
        "type": "user",
        "uuid": "u",
        "sessionId": "s",
        "timestamp": "2025-01-06T10:00:00Z",
        "message": {"role": "user", "content": "Hello"},
    }
    payload = {
        "hook_event_name": "Stop",
        "session_id": "s",
        "transcript_path": str(write_lines(user / "s.jsonl", [row])),
    }
    subprocess.run(command, shell=True, input=json.dumps(payload), text=True, check=True)
    assert column(Memory(home, "work"), "select text from evidence where kind = 'message'") == ["Hello"]
