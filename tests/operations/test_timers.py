import os
import plistlib
import shutil
import subprocess
import sys
from datetime import timedelta

import pytest
from fake_teacher import add_settings

from slowwave.operations.timers import timer_for
from slowwave.teachers.variables import variables_path

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the stand-in for systemctl is for Linux")


@pytest.fixture
def systemctl(tmp_path, monkeypatch):
    """Records its calls, so that no test touches the real user's timers."""
    program = tmp_path / "bin" / "systemctl"
    program.parent.mkdir()
    program.write_text(
        f'#!/bin/sh\necho "$@" >> {tmp_path}/calls\n[ ! -e {tmp_path}/down ] || {{ echo no bus >&2; exit 1; }}\n'
    )
    program.chmod(0o755)
    monkeypatch.setenv("PATH", f"{program.parent}:{os.environ['PATH']}")
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))
    return tmp_path / "config" / "systemd" / "user"


def test_a_timer_is_installed_catches_up_and_is_removed(cli, systemctl, tmp_path):
    cli("schedule", "install", "--every", "8h")
    [timer] = systemctl.glob("*.timer")
    assert "OnCalendar=*-*-* 03,11,19:00:00\nPersistent=true" in timer.read_text()
    cli("schedule", "remove")
    assert list(systemctl.iterdir()) == []
    assert (tmp_path / "calls").read_text().splitlines()[-2:] == [
        f"--user {verb} --now {timer.name}" for verb in ("enable", "disable")
    ]


def test_a_teachers_key_is_kept_for_the_timer_but_not_in_its_unit(cli, systemctl, home, monkeypatch):
    monkeypatch.setenv("KILN_KEY", "made-up")
    add_settings(home, '[teachers.own]\nbase_url = "http://127.0.0.1:1"\nmodel = "any"\napi_key_env = "KILN_KEY"')
    cli("schedule", "install")
    assert "made-up" in variables_path(home).read_text()
    assert not any("made-up" in unit.read_text() for unit in systemctl.iterdir())
    cli("schedule", "remove")
    assert not variables_path(home).exists()


def test_without_a_running_systemd_nothing_is_left_behind(cli, systemctl, tmp_path):
    (tmp_path / "down").touch()
    assert "no bus" in cli("schedule", "install", exits=1).stderr
    assert list(systemctl.iterdir()) == []
    assert "1, 2, 3" in cli("schedule", "install", "--every", "5h", exits=1).stderr


def test_systemd_itself_accepts_the_units_for_an_odd_home(systemctl, tmp_path):
    if not shutil.which("systemd-analyze") and not os.environ.get("CI"):
        pytest.skip("systemd-analyze is not installed")
    files = timer_for(tmp_path / '100% "my" $HOME', timedelta(hours=12), direct=False).files
    systemctl.mkdir(parents=True)
    for path, text in files.items():
        path.write_text(text)
    assert '100%% \\"my\\" $$HOME' in next(iter(files.values()))
    checked = subprocess.run(["systemd-analyze", "verify", *files], capture_output=True, text=True)
    assert (checked.returncode, "slowwave" in checked.stderr) == (0, False), checked.stderr


def test_the_launchd_job_runs_by_the_calendar(home):
    [text] = timer_for(home, timedelta(hours=12), direct=True, platform="darwin").files.values()
    job = plistlib.loads(text.encode())
    assert [time["Hour"] for time in job["StartCalendarInterval"]] == [3, 15]
    assert job["ProgramArguments"][1:] == [
        "-P",
        "-m",
        "slowwave",
        "sleep",
        "--all",
        "--if-needed",
        "--home",
        str(home),
        "--direct",
    ]
