"""A systemd timer or a launchd job that runs `slowwave sleep --all`. Both run a missed cycle once, on waking."""

import os
import plistlib
import subprocess
import sys
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path

from slowwave.model.errors import BadInputError, SlowwaveError
from slowwave.model.item import fingerprint
from slowwave.warehouse.files import write_text


@dataclass(frozen=True)
class Timer:
    files: dict[Path, str]
    start: list[list[str]]
    stop: list[list[str]]


def timer_for(home: Path, every: timedelta, direct: bool, platform: str = sys.platform) -> Timer:
    hours, rest = divmod(every, timedelta(hours=1))
    if rest or not hours or 24 % hours:
        raise BadInputError("A timer runs every 1, 2, 3, 4, 6, 8, 12 or 24 hours. For other times use: slowwave serve")
    name = f"slowwave-{fingerprint(str(home))[:8]}"  # one timer a home
    command = [sys.executable, "-P", "-m", "slowwave", "sleep", "--all", "--if-needed", "--home", str(home)]
    if direct:
        command.append("--direct")
    times = sorted((3 + hour) % 24 for hour in range(0, 24, hours))
    if platform == "darwin":
        return _launchd(name, command, times, home)
    if platform == "linux":
        return _systemd(name, command, times)
    raise SlowwaveError(f"Timers need systemd or launchd. Have your scheduler run: {subprocess.list2cmdline(command)}")


def _systemd(name: str, command: list[str], hours: list[int]) -> Timer:
    folder = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config", "systemd", "user")
    service = (
        "[Unit]\nDescription=slowwave sleep cycle\n\n"
        f"[Service]\nType=oneshot\nNice=10\nSuccessExitStatus=3\nExecStart={' '.join(map(_unit_word, command))}\n"
    )
    timer = (
        "[Unit]\nDescription=slowwave sleep cycle\n\n"
        f"[Timer]\nOnCalendar=*-*-* {','.join(f'{hour:02}' for hour in hours)}:00:00\nPersistent=true\n\n"
        "[Install]\nWantedBy=timers.target\n"
    )
    systemctl = ["systemctl", "--user"]
    return Timer(
        {folder / f"{name}.service": service, folder / f"{name}.timer": timer},
        start=[[*systemctl, "daemon-reload"], [*systemctl, "enable", "--now", f"{name}.timer"]],
        stop=[[*systemctl, "disable", "--now", f"{name}.timer"]],
    )


def _unit_word(word: str) -> str:
    for plain, escaped in (("\\", "\\\\"), ('"', '\\"'), ("\n", "\\n"), ("%", "%%"), ("$", "$$")):
        word = word.replace(plain, escaped)
    return f'"{word}"'


def _launchd(name: str, command: list[str], hours: list[int], home: Path) -> Timer:
    path, domain = Path.home() / "Library" / "LaunchAgents" / f"{name}.plist", f"gui/{os.getuid()}"
    job = {
        "Label": name,
        "ProgramArguments": command,
        "StartCalendarInterval": [{"Hour": hour, "Minute": 0} for hour in hours],
        "RunAtLoad": True,  # launchd makes up for sleep by itself, but not for a shutdown
        "ProcessType": "Background",
        "StandardErrorPath": str(home / "schedule.log"),
    }
    return Timer(
        {path: plistlib.dumps(job).decode()},
        start=[["launchctl", "bootstrap", domain, str(path)]],
        stop=[["launchctl", "bootout", f"{domain}/{name}"]],
    )


def is_installed(timer: Timer) -> bool:
    return any(path.exists() for path in timer.files)


def has_timer(home: Path) -> bool:
    return sys.platform in ("linux", "darwin") and is_installed(timer_for(home, timedelta(days=1), direct=False))


def install(timer: Timer) -> None:
    remove(timer)
    for path, text in timer.files.items():
        write_text(path, text)
    for command in timer.start:
        if failure := _run(command):
            remove(timer)
            raise SlowwaveError(f"{' '.join(command)} failed: {failure}\nNothing was installed. Try: slowwave serve")


def remove(timer: Timer) -> None:
    if is_installed(timer):
        for command in timer.stop:
            _run(command)  # it fails if the timer is not running, which is what we want
        for path in timer.files:
            path.unlink(missing_ok=True)


def _run(command: list[str]) -> str | None:
    try:
        done = subprocess.run(command, capture_output=True, text=True, timeout=60, check=False)
    except (OSError, subprocess.TimeoutExpired) as error:
        return str(error)
    return (done.stderr.strip() or f"exit {done.returncode}") if done.returncode else None
