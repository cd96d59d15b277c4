"""The coding agents that `setup` looks for."""

import os
import sys
from pathlib import Path
from typing import NamedTuple


class Client(NamedTuple):
    name: str
    usual_folder: str
    variable: str | None  # moves that folder
    histories: tuple[str, ...]  # inside it

    @property
    def folder(self) -> Path:
        return Path(os.environ.get(self.variable or "") or self.usual_folder).expanduser()


CLAUDE_CODE = Client("claude-code", "~/.claude", "CLAUDE_CONFIG_DIR", ("projects",))
CODEX = Client("codex", "~/.codex", "CODEX_HOME", ("sessions", "archived_sessions"))
_SETTINGS = {"darwin": "~/Library/Application Support", "win32": "~/AppData/Roaming"}.get(sys.platform, "~/.config")
_EXTENSIONS = f"{_SETTINGS}/Code/User/globalStorage"
# Of these, only the history is read.
_OTHERS = (
    Client("gemini", "~/.gemini", None, ("tmp",)),
    Client("cursor", "~/.cursor", None, ("projects",)),
    Client("copilot", "~/.copilot", "COPILOT_HOME", ("session-state",)),
    Client("opencode", "~/.local/share", "XDG_DATA_HOME", ("opencode/opencode.db",)),
    Client("cline", "~/.cline", "CLINE_DIR", ("data/sessions", "data/tasks")),
    Client("cline", f"{_EXTENSIONS}/saoudrizwan.claude-dev", None, ("tasks",)),
    Client("roo", f"{_EXTENSIONS}/rooveterinaryinc.roo-cline", None, ("tasks",)),
)
CLIENTS = (CLAUDE_CODE, CODEX, *_OTHERS)
_AIDERS = ".aider.chat.history.md"


def existing_histories() -> list[Path]:
    """Aider keeps one in each repository, so it is looked for here, above, and near the home."""
    kept = [client.folder / name for client in CLIENTS for name in client.histories]
    near = [path for depth in ("*", "*/*") for path in Path.home().glob(f"{depth}/{_AIDERS}")]
    aiders = {folder / _AIDERS for folder in (Path.cwd(), *Path.cwd().parents)} | set(near)
    return [path for path in (*kept, *sorted(aiders)) if path.exists()]
