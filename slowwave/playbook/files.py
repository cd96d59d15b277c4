"""Notices when a file or a script that an entry names has left its repository."""

import json
import re
import subprocess
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path

from slowwave.model.item import Item, make_id
from slowwave.model.kinds.evidence import ToolCall
from slowwave.model.kinds.playbook import FileCheck, Fix, KnownCommand
from slowwave.playbook.entries import latest
from slowwave.text.shell import commands
from slowwave.warehouse.snapshot import Snapshot

_PATH = re.compile(r"(?:\./)?((?:[\w.-]+/)*\w[\w.-]*\.[A-Za-z]\w{0,4}|(?:[\w.-]+/)+[\w-]+)")
# For each runner, the file that defines its scripts, and how a script's name stands in it.
_SCRIPTS = {
    "make": ("Makefile", r"^[\w -]*\b{}\b[\w -]*:|^-?include |^%"),
    "just": ("justfile", r"^(?:alias )?@?{}\b|^(?:import|mod) "),
    "task": ("Taskfile.yml", r"^\s+['\"]?{}['\"]?:|^includes:"),
}
_NODE = ("npm", "pnpm", "yarn", "bun")
_LATEST = 300  # entries of each kind


def file_checks(snapshot: Snapshot) -> Iterator[Item]:
    """A new check for each entry whose missing files are no longer those of its last one."""
    entries = [item for kind in ("command", "fix") for item in latest(snapshot, kind, None, _LATEST)]
    entries += snapshot.find(kind="finding", derived=True, order="-seq", limit=_LATEST)
    entries = [entry for entry in entries if entry.text]
    evidence = snapshot.fetch(entry.needs_all[0] for entry in entries)
    checks = defaultdict(list)
    for check in snapshot.targeting((entry.id for entry in entries), "file_check"):
        checks[check.target].append(check)
    root_of, was_tracked = cache(_repository), cache(_was_tracked)
    for entry in entries:
        source = evidence.get(entry.needs_all[0])
        if not source or not (root := root_of(ToolCall.of(source).folder)):
            continue
        folder = root / KnownCommand.of(entry).folder
        paths = [path for path in _named_paths(entry) if not (folder / path).exists() and not (root / path).exists()]
        missing = [*(path for path in paths if was_tracked(root, folder / path)), *_missing_scripts(entry, folder)]
        last = checks[entry.id][-1] if checks[entry.id] else None
        if missing != (FileCheck.of(last).missing if last else []):
            yield Item(
                id=make_id("file_check", entry.id, last and last.id),
                kind="file_check",
                occurred_at=snapshot.clock,
                target=entry.id,
                replaces=last.id if last else None,
                body=FileCheck(missing=missing).as_dict(),
            )


def _repository(folder: str | None) -> Path | None:
    """None if it is not on this machine, where nothing can be said of its files."""
    if not folder or not Path(folder).is_absolute() or not Path(folder).is_dir():
        return None
    return next((each for each in (Path(folder), *Path(folder).parents) if (each / ".git").exists()), None)


def _spans(entry: Item) -> list[str]:
    """Of a fix, only the remedy: what failed may well name something that never existed."""
    return re.findall(r"`([^`]+)`", Fix.of(entry).remedy if entry.kind == "fix" else entry.text)


def _named_paths(entry: Item) -> list[str]:
    found = (_PATH.fullmatch(word) for span in _spans(entry) for word in span.split())
    return list(dict.fromkeys(path[1] for path in found if path and ".." not in path[1]))


def _was_tracked(root: Path, path: Path) -> bool:
    """A name that the repository never held may be a package's, a build's output, or no file at all."""
    command = ["git", "-C", str(root), "--literal-pathspecs", "rev-list", "-1", "HEAD", "--", str(path)]
    with suppress(OSError, subprocess.SubprocessError):
        return bool(subprocess.run(command, capture_output=True, timeout=10, check=True).stdout)
    return False


def _missing_scripts(entry: Item, folder: Path) -> Iterator[str]:
    for command in (command for span in _spans(entry) for command in commands(span) if not command.flags):
        program, *rest = command.name.split()
        with suppress(OSError, ValueError, AttributeError):
            if program in _NODE and len(rest) == 2 and rest[0] == "run":
                if rest[1] not in json.loads((folder / "package.json").read_bytes()).get("scripts", {}):
                    yield command.name
            elif program in _SCRIPTS and rest:
                name, pattern = _SCRIPTS[program]
                text = (folder / name).read_text(encoding="utf-8", errors="replace")
                if not re.search(pattern.format(re.escape(rest[0])), text, re.MULTILINE):
                    yield command.name
