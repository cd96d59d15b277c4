"""The project that a folder belongs to. Standard library only: hooks use it."""

import os
import re
import subprocess
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from slowwave.knowledge.projects import HOME, Checkout, Projects, projects_in
from slowwave.warehouse.snapshot import Snapshot

# Agents keep their worktrees inside the repository, and delete them when done.
_INNER_WORKTREE = re.compile(r"/\.(?:claude/)?worktrees/.*")
_SCRATCH = re.compile(
    rf"{HOME.pattern}/(?:Desktop|Documents|Downloads)"
    r"|(?:(?:/private)?(?:/var)?/tmp|(?:/private)?/var/folders/[^/]+/[^/]+/T|.*/AppData/Local/Temp)(?:/[^/]+)?"
    r"|.*/(?:te?mp|scratch)"
    r"|.*/\d{4}-\d\d-\d\d/[^/]+"  # desktop apps give each chat a folder under its date
)
_REMOTE = re.compile(r'^\s*\[remote "([^"]+)"\][^\[]*?^\s*url\s*=\s*(\S+)', re.MULTILINE)
_ADDRESS = re.compile(r"(?:\w[\w+]*://)?(?:[^/]*@)?(\w[\w.-]+)(?::\d+/|[:/])/*(\S+?)(?:\.git)?/*")


def project_of(path: str | os.PathLike[str] | None) -> str | None:
    """The name of the repository that holds the folder, else of the folder. A home or scratch folder is no project."""
    return checkout.name if (checkout := checkout_of(path)) else None


def checkout_of(path: str | os.PathLike[str] | None) -> Checkout | None:
    """The folder need not exist, as transcripts outlive their folders and come from other machines."""
    given = _INNER_WORKTREE.sub("", os.fspath(path or "").replace("\\", "/")).rstrip("/")
    if given == "~" or HOME.fullmatch(given):
        return None
    on_disk = False
    with suppress(OSError, ValueError, RuntimeError):
        folder = Path(os.path.abspath(given))  # noqa: PTH100 (links stay as the user names them)
        if folder == Path.home():
            return None
        on_disk = folder.exists()
        if on_disk or Path(given).is_absolute():
            if repository := _repository(folder):
                return repository
            given = folder.as_posix()
    name = given.rpartition("/")[2]
    return Checkout(given, name, on_disk) if name and not _SCRATCH.fullmatch(given) else None


def identified(checkout: Checkout, projects: Projects) -> Checkout:
    """Adds the first commit. Git walks the whole history for it, so it is asked only about what is new."""
    known = projects.known_as(checkout)
    if known and known.first_commit and known.remotes >= checkout.remotes:
        checkout.first_commit = known.first_commit
    elif checkout.on_disk and not (git := Path(checkout.folder, ".git")).joinpath("shallow").exists():
        with suppress(OSError, subprocess.SubprocessError):
            checkout.first_commit = _first_commit(git, git.stat().st_ctime_ns)
    return checkout


@lru_cache(maxsize=64)
def _first_commit(git: Path, changed: int) -> str:
    """Kept until the repository changes: every recall asks, and starting Git takes as long as the search."""
    command = ["git", "--git-dir", str(git), "rev-list", "--max-parents=0", "--first-parent", "HEAD"]
    return subprocess.run(command, capture_output=True, text=True, timeout=2, check=True).stdout.strip()


def context_at(snapshot: Snapshot, folder: str | os.PathLike[str]) -> str | None:
    """The context of the folder's project. From here on the snapshot knows the folder, even if nothing was stored."""
    if (checkout := checkout_of(folder)) is None:
        return None
    projects = projects_in(snapshot)
    checkout.name = projects.name_for(identified(checkout, projects))
    projects.add(checkout)
    return checkout.name


def branch_of(folder: str | os.PathLike[str]) -> str | None:
    with suppress(OSError, ValueError):
        for parent in (here := Path(folder).absolute(), *here.parents):
            if (git := parent / ".git").exists():
                head = ((_linked(git) if git.is_file() else git) / "HEAD").read_text(encoding="utf-8").strip()
                return head.removeprefix("ref: refs/heads/") if head.startswith("ref:") else None
    return None


def remote_name(address: str) -> str | None:
    """host/owner/repository, however the address was written, and without any password in it."""
    return f"{found[1]}/{found[2]}".lower() if (found := _ADDRESS.fullmatch(address)) else None


def _repository(folder: Path) -> Checkout | None:
    for parent in (folder, *folder.parents):
        git = parent / ".git"
        if parent == Path.home():
            return None  # a repository of dotfiles does not make everything one project
        if git.is_dir():
            return _checkout(parent, git)
        if git.is_file():
            private = _linked(git)
            if private.parent.name != "worktrees":
                return _checkout(parent, private)  # a submodule
            shared = private.parent.parent
            return _checkout(shared.parent if shared.name.startswith(".") else shared, shared)
    return None


def _linked(git: Path) -> Path:
    return (git.parent / git.read_text(encoding="utf-8", errors="replace").removeprefix("gitdir:").strip()).resolve()


def _checkout(root: Path, git: Path) -> Checkout:
    config = git / "config"
    remotes = dict(_REMOTE.findall(config.read_text(encoding="utf-8", errors="replace"))) if config.exists() else {}
    # One remote only: two projects may well have the same upstream.
    remote = remote_name(remotes.get("origin") or next(iter(remotes.values()), ""))
    return Checkout(root.as_posix(), root.name.removesuffix(".git"), True, {remote} if remote else set())
