"""`doctor`: checks the set-up, and says how to mend what is wrong. It changes nothing, and calls no teacher."""

import difflib
import os
import platform
import shutil
import sqlite3
from collections.abc import Callable, Iterator
from datetime import UTC, datetime
from fnmatch import fnmatchcase
from typing import Literal

import psutil

from slowwave import __version__
from slowwave.hooks.connections import connected_hosts
from slowwave.hooks.probes import faults_of, used_since_connecting
from slowwave.model.errors import SlowwaveError
from slowwave.model.extras import EXTRAS, missing_extra
from slowwave.model.report import Record, Report, counted
from slowwave.model.times import minute_in
from slowwave.operations import timers
from slowwave.operations.alarms import stalled
from slowwave.readers.sources import list_sources
from slowwave.recall.index import index_fault
from slowwave.session import Session
from slowwave.tasks.history import last_cycle
from slowwave.warehouse.hook_log import last_call
from slowwave.warehouse.repair import looks_cut_short
from slowwave.warehouse.space import space_names

Level = Literal["ok", "note", "problem"]
Found = Iterator[tuple[Level, str]]

_VARIABLES = [f"SLOWWAVE_{name}" for name in ("HOME", "SPACE", "TOKEN", "APP_PASSWORD", "DEBUG", "ATTEMPT", "TEACHING")]
_NETWORK_FILE_SYSTEMS = ("nfs", "cifs", "smb", "afpfs", "fuse.sshfs")
_LITTLE_SPACE = 500 * 2**20


class Finding(Record):
    topic: str
    level: Level
    text: str


class Diagnosis(Report):
    ok: bool
    findings: list[Finding]

    @property
    def exit_code(self) -> int:
        return 0 if self.ok else 1

    def __str__(self) -> str:
        problems = sum(finding.level == "problem" for finding in self.findings)
        lines = [f"{finding.level:<8}{finding.topic:<10}{finding.text}" for finding in self.findings]
        return "\n".join([*lines, "", f"{counted(problems, 'problem')} found." if problems else "No problems found."])


def diagnose(session: Session) -> Diagnosis:
    session.require_owner("Checking the set-up")
    findings: list[Finding] = []
    for topic, check in _CHECKS.items():
        try:
            for level, text in check(session):
                findings.append(Finding(topic=topic, level=level, text=text))
        except (SlowwaveError, OSError, sqlite3.Error) as error:
            # Wrong settings stop several checks, and are told once.
            if all(finding.text != str(error) for finding in findings):
                findings.append(Finding(topic=topic, level="problem", text=str(error)))
    return Diagnosis(ok=all(finding.level != "problem" for finding in findings), findings=findings)


def _versions(session: Session) -> Found:
    yield "ok", f"slowwave {__version__}, Python {platform.python_version()}, SQLite {sqlite3.sqlite_version}"


def _home(session: Session) -> Found:
    home = session.space.home
    nearest = next(folder for folder in (home, *home.parents) if folder.exists())
    if not nearest.is_dir() or not os.access(nearest, os.W_OK):
        yield "problem", f"{nearest} is not a folder that you can write to. Choose another with --home."
        return
    free = shutil.disk_usage(nearest).free
    made = "" if nearest == home else ", made by the first write"
    yield "problem" if free < _LITTLE_SPACE else "ok", f"{home}{made}; {free / 2**30:,.1f} GB free"
    mounts = [mount for mount in psutil.disk_partitions(all=True) if nearest.resolve().is_relative_to(mount.mountpoint)]
    kind = max(mounts, key=lambda mount: len(mount.mountpoint)).fstype if mounts else ""
    if kind.startswith(_NETWORK_FILE_SYSTEMS):
        yield "note", f"It is on {kind}, so two machines must never have one space open at the same time."
    if nearest == home and os.name == "posix" and home.stat().st_mode & 0o007:
        yield "note", f"Other users can open it. To stop that: chmod 700 {home}"


def _settings(session: Session) -> Found:
    settings, path = session.settings, session.space.home / "slowwave.toml"
    yield "ok", f"{path} is valid" if path.exists() else f"the defaults; there is no {path}"
    for pattern in settings.spaces:
        if not any(fnmatchcase(name, pattern) for name in space_names(session.space.home)):
            yield "note", f"[spaces.{pattern}] matches no space yet."
    keys = {teacher.api_key_env for teacher in settings.teachers.values()} | {settings.webhook.secret_env}
    for name in sorted(name for name in os.environ if name.startswith("SLOWWAVE_")):
        if name not in _VARIABLES and name not in keys:
            meant = difflib.get_close_matches(name, _VARIABLES, n=1, cutoff=0.85)
            yield "problem", f"The variable {name} is unknown." + "".join(f" Did you mean {it}?" for it in meant)
    for name in sorted(key for key in keys if key and not os.environ.get(key)):
        yield "problem", f"The settings name the variable {name}, which is not set."


def _own_checks(session: Session) -> Found:
    from slowwave.expectations.check import all_checks
    from slowwave.expectations.own_checks import checks_of

    if own := [check for check in checks_of(session.space) if check not in all_checks()]:
        from slowwave.expectations.frames import frame_of
        from slowwave.warehouse.parquet import from_dicts

        with session.read() as snapshot:
            for check in own:
                frame_of(snapshot, check.table, from_dicts(check.table, []), [check])
        yield "ok", f"{counted(len(own), 'check')} of your own can run"


def _teachers(session: Session) -> Found:
    from slowwave.teachers.program import located

    teachers = session.settings.teachers
    for name, teacher in teachers.items():
        if teacher.command and not shutil.which(located(teacher.command[0], session.space.home)):
            yield "problem", f'The teacher "{name}" runs {teacher.command[0]}, which is not on PATH.'
    if teachers:
        yield "ok", f"{', '.join(teachers)}. To call each once: slowwave teachers --check"
    else:
        yield "ok", "none; everything works without one"


def _space(session: Session) -> Found:
    space = session.space
    if not space.exists():
        yield "note", session.other_spaces() or f'"{space.name}" is empty. Start with: slowwave sleep PATH'
        return
    if looks_cut_short(space):
        yield "problem", f'A file of "{space.name}" is missing or cut off. Run: slowwave verify --repair'
        return
    with session.read() as snapshot:
        last = last_cycle(snapshot)
        slept = f"last slept as of {minute_in(last.started_at, snapshot.policy.zone)}" if last else "has never slept"
        yield "ok", f'"{space.name}" holds {counted(snapshot.last_seq, "event")}, and {slept}'
        for fault in filter(None, [index_fault(snapshot), *stalled(snapshot)]):
            yield "problem", fault.removesuffix(" Run: slowwave doctor")


def _sources(session: Session) -> Found:
    sources = list_sources(session.space)
    for source in sources:
        if not source.exists:
            yield "note", f"{source.path} is gone. To stop looking: slowwave sources remove {source.path}"
        elif not os.access(source.path, os.R_OK):
            yield "problem", f"{source.path} cannot be read."
    if sources:
        yield "ok", f"each cycle looks at {counted(len(sources), 'source')}"


def _prefect(session: Session) -> Found:
    from slowwave.flows.host import configured_server

    yield "ok", f"{url} answers" if (url := configured_server()) else "no server is configured, so sleep starts its own"


def _schedule(session: Session) -> Found:
    if timers.has_timer(session.space.home):
        yield "ok", "a timer is installed"
    else:
        yield "note", "No timer. Unless `slowwave serve` runs, set one with: slowwave schedule install"


def _agents(session: Session) -> Found:
    if not (hosts := connected_hosts(session)):
        yield "note", "None is connected. Run: slowwave setup"
    for host in hosts:
        faults = list(faults_of(host))
        for fault in faults:
            yield "problem", fault
        if not faults:
            yield "ok", f"connected to {host}; its hooks and its MCP server run"
        if called := last_call(session.space, host):
            yield "ok", f"{host} last called at {minute_in(datetime.fromtimestamp(called, UTC), session.policy.zone)}"
        else:
            mend = "Approve slowwave's hooks on its /hooks screen." if host == "codex" else "Restart it."
            if used_since_connecting(host):
                yield "problem", f"{host} has never called a hook, though it has run since it was connected. {mend}"
            else:
                yield "note", f"{host} has never called a hook. {mend}"


def _extras(session: Session) -> Found:
    semantic = session.settings.semantic
    needs_model = semantic.enabled and bool(semantic.reranker or not semantic.teacher)
    for extra in EXTRAS:
        if advice := missing_extra(extra):
            yield "problem" if extra == "semantic" and needs_model else "note", advice
        elif extra == "explore":
            from slowwave.explorer.browser import find_chromium

            browser = find_chromium(session.settings.explore)
            yield ("ok", f"explore, with {browser}") if browser else ("note", "Exploring needs Chromium on PATH.")
        else:
            yield "ok", extra


_CHECKS: dict[str, Callable[[Session], Found]] = {
    "versions": _versions,
    "home": _home,
    "settings": _settings,
    "checks": _own_checks,
    "teachers": _teachers,
    "space": _space,
    "sources": _sources,
    "prefect": _prefect,
    "schedule": _schedule,
    "agents": _agents,
    "extras": _extras,
}
