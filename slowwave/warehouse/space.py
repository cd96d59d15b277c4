"""Where a home and its spaces keep their files. Standard library only."""

import os
import re
import shlex
import sys
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from slowwave.model.errors import BadInputError

_NAME = re.compile(r"\w[\w.@-]{0,99}")
_ADDRESS = re.compile(r"[A-Za-z][\w+.-]+:/")  # one slash, because a Path has dropped the second
_BUCKET = re.compile(r"s3://[\w.-]+(/.*)?")


def find_home(given: str | os.PathLike[str] | None = None) -> Path:
    # Not platformdirs, because hooks import nothing outside the standard library.
    if chosen := given or os.environ.get("SLOWWAVE_HOME"):
        if _ADDRESS.match(os.fspath(chosen)):
            raise BadInputError(
                "A home is a folder, not an address. To keep the spaces in a bucket, "
                'put url = "s3://BUCKET/PREFIX" under [storage] in the home\'s slowwave.toml.'
            )
        return Path(chosen).expanduser().absolute()
    if sys.platform == "darwin":
        data = "~/Library/Application Support"
    else:
        data = os.environ.get("LOCALAPPDATA" if os.name == "nt" else "XDG_DATA_HOME") or "~/.local/share"
    return Path(data, "slowwave").expanduser()


def space_names(home: Path) -> list[str]:
    names = {inbox.parent.name for inbox in home.glob("spaces/*/inbox.sqlite")}
    if url := storage_url(home):
        from slowwave.warehouse.remote.bucket import Bucket

        names.update(filter(_NAME.fullmatch, Bucket(url).folders("spaces/")))
    return sorted(names)


def storage_url(home: Path) -> str | None:
    """Read apart from the other settings, which need pydantic: a hook must be quick."""
    path = home / "slowwave.toml"
    try:
        return _storage_in(path.read_bytes(), path)
    except (FileNotFoundError, NotADirectoryError):
        return None


@lru_cache(maxsize=8)
def _storage_in(settings: bytes, path: Path) -> str | None:
    if b"storage" not in settings.replace(b"\0", b""):  # so that UTF-16 is refused, not passed over
        return None
    import tomllib

    try:
        storage = tomllib.loads(settings.decode("utf-8-sig")).get("storage", {"url": None})
    except ValueError as error:
        raise BadInputError(f"{path} is not valid TOML in UTF-8: {error}") from None
    if isinstance(storage, dict) and "url" in storage:
        url: str | None = storage["url"]
        if url is None or _BUCKET.fullmatch(str(url)):
            return url
    raise BadInputError(f'{path}: [storage] needs a url like "s3://BUCKET/PREFIX".')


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

    @property
    def failure_note(self) -> Path:
        return self.folder / "failure.txt"

    @property
    def cache_mark(self) -> Path:
        return self.folder / "cache.json"

    @property
    def storage(self) -> str | None:
        """The bucket that holds the space, if this folder is only its cache. A throwaway copy has none."""
        if self.folder != self.home / "spaces" / self.name:
            return None
        if not (url := storage_url(self.home)) and self.cache_mark.exists():
            raise BadInputError(
                f"{self.folder} is the cache of a bucket, but slowwave.toml has no [storage]. "
                f"Put that back, or make this copy a space of its own by deleting {self.cache_mark}"
            )
        return url

    def refresh(self, *, create: bool = False) -> None:
        """Fetches what other machines have added, committed or forgotten. A local space has nothing to fetch."""
        if self.storage:
            from slowwave.warehouse.remote.cache import refresh

            refresh(self, create=create)

    def options(self) -> str:
        """What a printed command must end with to reach this space from the present environment."""
        usual = os.environ.get("SLOWWAVE_SPACE") or "default"
        home = f" --home {shlex.quote(str(self.home))}" if self.home != find_home() else ""
        return home + (f" --space {self.name}" if self.name != usual else "")

    def exists(self) -> bool:
        if not self.inbox.exists():
            self.refresh()
        return self.inbox.exists() or self.manifest.exists()

    def create(self) -> None:
        if not self.folder.exists():
            self.home.mkdir(mode=0o700, parents=True, exist_ok=True)
            self.folder.mkdir(parents=True, exist_ok=True)
