"""The coding agents that `setup` looks for."""

import os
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
CLIENTS = (CLAUDE_CODE, CODEX)
