"""Where a home and its spaces keep their files. Standard library only."""

import os
import re
import sys
from dataclasses import dataclass
from pathlib import Path

from slowwave.model.errors import BadInputError

_NAME = re.compile(r"\w[\w.@-]{0,99}")


def find_home(given: str | os.PathLike[str] | None = None) -> Path:
    # Not platformdirs, because hooks import nothing outside the standard library.
    if chosen := given or os.environ.get("SLOWWAVE_HOME"):
        return Path(chosen).expanduser().absolute()
    if sys.platform == "darwin":
        data = "~/Library/Application Support"
    else:
        data = os.environ.get("LOCALAPPDATA" if os.name == "nt" else "XDG_DATA_HOME") or "~/.local/share"
    return Path(data, "slowwave").expanduser()


def space_names(home: Path) -> list[str]:
    return sorted(inbox.parent.name for inbox in home.glob("spaces/*/inbox.sqlite"))


@dataclass(frozen=True, slots=True)
class Space:
    home: Path
    name: str
    folder: Path

    @classmethod
    def at(cls, home: str | os.PathLike[str] | None = None, name: str | None = None) -> "Space":
        name = name or os.environ.get("SLOWWAVE_SPACE") or "default"
        if not _NAME.fullmatch(name):
            raise BadInputError(f'"{name}" cannot name a space. Use up to 100 letters, digits and . _ @ -')
        found = find_home(home)
        return cls(found, name, found / "spaces" / name)

    @property
    def inbox(self) -> Path:
        return self.folder / "inbox.sqlite"

    @property
    def lookup(self) -> Path:
        return self.folder / "lookup.sqlite"

    @property
    def manifest(self) -> Path:
        return self.folder / "manifest.json"

    @property
    def spare_manifest(self) -> Path:
        return self.folder / "manifest.json.spare"

    @property
    def tables(self) -> Path:
        return self.folder / "tables"

    @property
    def index(self) -> Path:
        return self.folder / "index"

    def exists(self) -> bool:
        return self.inbox.exists() or self.manifest.exists()

    def create(self) -> None:
        if not self.folder.exists():
            self.home.mkdir(mode=0o700, parents=True, exist_ok=True)
            self.folder.mkdir(parents=True, exist_ok=True)
