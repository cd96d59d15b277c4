import subprocess

import pytest


@pytest.fixture(autouse=True)
def user(tmp_path, monkeypatch):
    folder = tmp_path / "my user"
    folder.mkdir()
    monkeypatch.setenv("HOME", str(folder))
    for name in ("CLAUDE_CONFIG_DIR", "CODEX_HOME", "XDG_CONFIG_HOME"):
        monkeypatch.delenv(name, raising=False)
    return folder


@pytest.fixture
def repository(tmp_path):
    def make(path, remote=None):
        git = ["git", "-C", tmp_path / path, "-c", "user.name=Mei", "-c", "user.email=mei@example.com"]
        (tmp_path / path).mkdir(parents=True)
        subprocess.run([*git, "init", "-q"], check=True)
        subprocess.run([*git, "commit", "-q", "--allow-empty", "-m", path], check=True)
        if remote:
            subprocess.run([*git, "remote", "add", "origin", remote], check=True)
        return tmp_path / path

    return make
