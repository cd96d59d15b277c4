"""Finds the files in a folder, and leaves out what is known not to be memory."""

import os
import re
import stat
from collections.abc import Callable, Collection, Iterator
from pathlib import Path

from slowwave.readers.files import CHAT_EXPORT, File
from slowwave.readers.reading import UnknownFormatError

# In an agent's own folder only these hold memory. The rest is plugins, caches and logs, full of other people's text.
_AGENT_FOLDERS = {
    ".claude": ("projects", "rules", "agent-memory", "CLAUDE."),
    ".codex": ("sessions", "archived_sessions", "AGENTS."),
    ".openclaw": ("agents", "workspace"),
    ".gemini": ("tmp", "GEMINI."),
    ".cursor": ("projects", "rules"),
    ".copilot": ("session-state",),
    ".cline": ("data", "rules"),
}
# The same for the folder of each project or session, by the two folders above it.
_SESSION_FOLDERS = {
    (".gemini", "tmp"): ("chats",),
    (".cursor", "projects"): ("agent-transcripts",),
    (".copilot", "session-state"): ("events.jsonl",),
}
_EXPORT_COMPANIONS = {"chat.html", "user.json", "users.json"}
# OpenAI's privacy portal puts the conversations in a zip of their own, beside payments and other account data.
_PORTAL_FOLDER, _PORTAL_CHATS = "User Online Activity", re.compile(r"Conversations_.*\.zip")
DREAMS = "OpenClaw's dreams"
_ATTACHMENTS = "attachments of a chat export"
_LEFT_OUT = {
    "dreams.md": DREAMS,
    ".dreams": DREAMS,
    "dreaming": DREAMS,
    "tool-results": "folders of tool output",  # as plain text, it would pass for the owner's notes
    "session-memory": "summaries that repeat a transcript",
    **dict.fromkeys(("node_modules", "__pycache__", "site-packages", "__macosx"), "folders of programs"),
    **dict.fromkeys(
        ("vendor", "vendored", "third_party", "third-party", "thirdparty", "bower_components", "venv", "dist-packages"),
        "vendored and dependency folders",
    ),
}


def left_out(name: str) -> str | None:
    """Why a file or folder of this name is passed over, if it is."""
    hidden = name.startswith((".", "~$")) and name not in (*_AGENT_FOLDERS, ".aider.chat.history.md")
    if name.endswith(".trajectory.jsonl"):
        return "traces that repeat a transcript"
    return _LEFT_OUT.get(name.lower()) or ("hidden files and folders" if hidden else None)


def is_dream(path: Path) -> bool:
    """Also when a shell's wildcard has named the file itself."""
    return DREAMS in map(left_out, path.parts[-3:]) and (
        path.name.lower() == "dreams.md" or "memory" in path.parts[-4:]
    )


def _attachments(names: Collection[str]) -> set[str]:
    """In a chat export, all but the conversations is uploads and account data."""
    if _PORTAL_FOLDER in names:
        return set(names) - {_PORTAL_FOLDER}
    if any(map(_PORTAL_CHATS.fullmatch, names)) or (any(map(_holds_chats, names)) and _EXPORT_COMPANIONS & set(names)):
        return {name for name in names if not _holds_chats(name)}
    return set()


def _holds_chats(name: str) -> bool:
    return bool(CHAT_EXPORT.fullmatch(name) or _PORTAL_CHATS.fullmatch(name))


def wanted_members(archive: str, found: list[File], skip: Callable[[str], None], *, named: bool) -> Iterator[File]:
    """An archive that merely lies in a folder is read only if it is a chat export."""
    export = any(_holds_chats(file.name) for file in found)
    if not export and not named:
        raise UnknownFormatError("it is an archive of no known kind")
    for file in found:
        reasons = filter(None, map(left_out, file.source.removeprefix(archive).split("/")))
        if reason := next(reasons, None) or (export and not _holds_chats(file.name) and _ATTACHMENTS):
            skip(reason)
        else:
            yield file


def files_in(
    root: Path, home: Path, apart: Collection[Path], skip: Callable[[str], None], fail: Callable[[Path, OSError], None]
) -> Iterator[Path]:
    """In order of name, less the paths in `apart`. Links are followed, and nothing is visited twice."""
    met, waiting, own = set[tuple[int, int]](), [root], (home / "spaces").resolve()
    while waiting:
        path = waiting.pop()
        try:
            found = path.stat()
            if found.st_ino and (found.st_dev, found.st_ino) in met:
                skip("links that loop, break or repeat")
                continue
            met.add((found.st_dev, found.st_ino))
            if stat.S_ISREG(found.st_mode):
                yield path
            elif not stat.S_ISDIR(found.st_mode):
                skip("pipes, sockets and devices")
            elif path.resolve().is_relative_to(own):
                skip("slowwave's own folders")
            else:
                waiting += (entry for entry in _entries(path, skip) if entry not in apart)
        except OSError as error:
            if os.path.islink(path):  # noqa: PTH114 (this one never raises)
                skip("links that loop, break or repeat")
            elif not isinstance(error, FileNotFoundError):
                fail(path, error)


def _wanted(folder: Path, names: list[str]) -> tuple[str, ...]:
    """How the names of the entries to read begin. A session's folder can be moved, so it is known by what it holds."""
    if "api_conversation_history.json" in names:
        return ("api_conversation_history.json",)
    if "events.jsonl" in names and "workspace.yaml" in names:
        return ("events.jsonl",)
    if f"{folder.name}.messages.json" in names:
        return tuple(name for name in names if name.endswith(".messages.json"))
    if folder.parts[-2:] == (".cline", "data"):
        return ("sessions", "tasks")
    above = (folder.parent.parent.name, folder.parent.name)
    return _AGENT_FOLDERS.get(folder.name, _SESSION_FOLDERS.get(above, ("",)))


def _entries(folder: Path, skip: Callable[[str], None]) -> Iterator[Path]:
    paths = sorted(folder.iterdir(), reverse=True)
    names = [path.name for path in paths]
    attached, wanted = _attachments(names), _wanted(folder, names)
    for path in paths:
        if reason := left_out(path.name) or (path.name in attached and _ATTACHMENTS):
            skip(reason)
        elif not path.name.startswith(wanted):
            skip("an agent's settings, plugins and caches")
        else:
            yield path
