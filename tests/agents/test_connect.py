import json
import os
import subprocess
import tomllib
from pathlib import Path

import pytest
from support import column, write_lines

from slowwave.hooks.hosts import READ_ONLY_TOOLS, hook_groups
from slowwave.mcp.tools import TOOLS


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


def test_doctor_flags_what_the_first_release_wrote_and_connect_upgrades_it(cli, user, home):
    def problems():
        findings = cli("doctor", "--json", exits=1)["findings"]
        return " ".join(f["text"] for f in findings if f["level"] == "problem" and f["topic"] == "agents")

    old = {"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "/gone/python -m slowwave hook --space a"}]}]}}
    (user / ".claude").mkdir()
    (user / ".claude" / "settings.json").write_text(json.dumps(old))
    before = problems()
    assert all(part in before for part in ("without -P", "lacks the hooks", "fails at Stop", "MCP server"))
    cli("connect", "claude-code", "--write")
    (user / ".claude/projects/p").mkdir(parents=True)
    os.utime(write_lines(user / ".claude/projects/p/s.jsonl", []), (2**32, 2**32))
    assert problems().startswith("claude-code has never called") and not home.exists()


def test_the_plugin_and_the_allowed_tools_match_the_code():
    hooks = json.loads((Path(__file__).parents[2] / "plugin/hooks/hooks.json").read_text())["hooks"]
    assert hooks == {event: [group] for event, group in hook_groups("claude-code", "slowwave hook").items()}
    assert set(READ_ONLY_TOOLS) == {tool.name for tool in TOOLS if tool.reads_only}


def test_setup_finds_aiders_history_in_repositories_near_the_home(cli, user, monkeypatch):
    monkeypatch.setenv("PATH", "")
    for repository in ("shop", "code/blog", "code/blog/vendor/lib"):
        (user / repository).mkdir(parents=True)
        (user / repository / ".aider.chat.history.md").write_text("# aider chat started at 2025-01-06 10:00:00\n")
    plan = cli("setup", input="n\n", exits=1).stderr
    assert plan.count(".aider.chat.history.md") == 2 and "vendor" not in plan


def test_setup_asks_first_then_connects_reads_and_briefs(cli, user, monkeypatch):
    monkeypatch.setenv("PATH", "")
    said = {"role": "user", "content": "From now on, always answer in British English."}
    (user / ".claude/projects/p").mkdir(parents=True)
    row = {"type": "user", "sessionId": "s", "timestamp": "2025-01-06T10:00:00Z", "message": said}
    history = write_lines(user / ".claude/projects/p/s.jsonl", [row])
    assert "Connect claude-code" in cli("setup", input="n\n", exits=1).stderr
    assert list(files(user)) == [history]
    report = cli("setup", "--yes", "--json", exits=1)  # with no PATH there is no systemctl
    assert "British English" in report["briefing"] and len(report["failed"]) == 1
    assert (user / ".claude.json").exists()
