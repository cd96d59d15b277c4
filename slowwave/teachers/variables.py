"""The variables that teachers need, kept for a timer, which has no shell to set them."""

import json
import os
from pathlib import Path

from slowwave.model.settings import Settings
from slowwave.warehouse.files import replacing


def variables_path(home: Path) -> Path:
    return home / "teacher-variables.json"


def keep_variables(home: Path, settings: Settings) -> list[str]:
    """Saves those that are set, in a file that only its owner can read, and returns their names."""
    wanted: set[str | None] = set()
    for teacher in settings.teachers.values():
        wanted |= {teacher.api_key_env, *teacher.variables, "PATH" if teacher.command else None}
    found = {name: value for name, value in environment(home).items() if name in wanted}
    if found:
        with replacing(variables_path(home)) as draft:
            draft.touch(mode=0o600)
            draft.chmod(0o600)
            draft.write_text(json.dumps(found), encoding="utf-8")
    return sorted(found)


def environment(home: Path) -> dict[str, str]:
    """This process's variables, with the kept ones behind them."""
    path = variables_path(home)
    kept: dict[str, str] = json.loads(path.read_text(encoding="utf-8")) if path.exists() else {}
    found = kept | dict(os.environ)
    if "PATH" in kept:
        folders = (*os.environ.get("PATH", "").split(os.pathsep), *kept["PATH"].split(os.pathsep))
        found["PATH"] = os.pathsep.join(dict.fromkeys(filter(None, folders)))
    return found
