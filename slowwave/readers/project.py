"""The context name of a folder. Standard library only: hooks use it."""

import os
import re
from pathlib import Path

_HOME = re.compile(r"(?:[A-Za-z]:)?(?:/(?:home|Users)/[^/]+|/root)?|~")
# Agents keep their worktrees inside the repository, and delete them when done.
_INNER_WORKTREE = re.compile(r"/\.(?:claude/)?worktrees/.*")


def project_of(path: str | os.PathLike[str] | None) -> str | None:
    """The name of the repository that holds the folder, else of the folder. A home folder is no project.

    The folder need not exist, as transcripts outlive their folders and come from other machines.
    """
    given = _INNER_WORKTREE.sub("", os.fspath(path or "").replace("\\", "/")).rstrip("/")
    if _HOME.fullmatch(given):
        return None
    try:
        folder = Path(os.path.abspath(given))  # noqa: PTH100 (links stay as the user names them)
        if folder == Path.home():
            return None
        here = Path(given).is_absolute() or folder.exists()
        return (_repository(folder) if here else None) or folder.name or None
    except (OSError, ValueError, RuntimeError):
        return given.rpartition("/")[2]


def _repository(folder: Path) -> str | None:
    for parent in (folder, *folder.parents):
        git = parent / ".git"
        if parent == Path.home():
            return None  # a repository of dotfiles does not make everything one project
        if git.is_dir():
            return parent.name
        if git.is_file():
            link = git.read_text(encoding="utf-8", errors="replace").removeprefix("gitdir:").strip()
            private = (parent / link).resolve()
            if private.parent.name != "worktrees":
                return parent.name  # a submodule
            shared = private.parent.parent
            return shared.parent.name if shared.name.startswith(".") else shared.name.removesuffix(".git")
    return None
