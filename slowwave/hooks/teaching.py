"""`connect HOST --teacher`: a coding agent that is already signed in becomes the cycle's teacher."""

import shutil

import tomlkit

from slowwave.hooks.hosts import HOSTS, PROGRAMS
from slowwave.model.errors import BadInputError, SlowwaveError
from slowwave.model.report import Report, counted
from slowwave.operations.timers import has_timer
from slowwave.session import Session, read_settings
from slowwave.study.backlog import waiting
from slowwave.teachers.variables import keep_variables
from slowwave.warehouse.files import write_text

_CODEX_TOOLS = (
    *("shell_tool", "view_image", "multi_agent", "goals", "apps", "plugins", "hooks"),
    *("browser_use", "computer_use", "image_generation"),
)
# No tools, no servers and no transcript: a prompt quotes tool output, and must not come back as the owner's words.
_ARGUMENTS = {
    "claude-code": ["-p", "--no-session-persistence", "--strict-mcp-config", "--tools", ""],
    "codex": [
        *("exec", "--ephemeral", "--ignore-user-config", "--skip-git-repo-check", "--sandbox", "read-only"),
        *(word for name in _CODEX_TOOLS for word in ("-c", f"features.{name}=false")),
        *("-c", 'web_search="disabled"', "-"),
    ],
}
_VARIABLES = {
    "claude-code": ["ANTHROPIC_API_KEY", "ANTHROPIC_BASE_URL", "CLAUDE_CODE_OAUTH_TOKEN", "CLAUDE_CONFIG_DIR"],
    "codex": ["CODEX_API_KEY", "CODEX_HOME"],
}
_SECTIONS = ("consolidate", "distill")


class Teaching(Report):
    host: str
    written: bool
    note: str

    def __str__(self) -> str:
        return self.note


def offer(session: Session, host: str) -> str:
    """What would be sent, and roughly how much."""
    session.require_owner("Choosing a teacher")
    if host not in HOSTS:
        raise BadInputError(f'"{host}" cannot teach. Choose one of: {", ".join(HOSTS)}.')
    settings, backlog = session.settings, ""
    if session.space.exists():
        with session.read() as snapshot:
            conversations, tokens = waiting(snapshot)
        backlog = f" Waiting now: {counted(conversations, 'conversation')}, roughly {round(tokens, -3):,} tokens."
    most = settings.consolidate.max_tokens + settings.distill.max_tokens
    return (
        f"Each cycle will send {host}, under your account, your finished conversations (both sides, commands and "
        "trimmed output), related memories, and the candidates for summaries. Credentials are redacted. It reads the "
        f"newest first, and uses at most about {most:,} tokens a cycle in each space.{backlog}"
    )


def connect_teacher(session: Session, host: str) -> Teaching:
    told, home = offer(session, host), session.space.home
    if not (program := shutil.which(PROGRAMS[host])):
        raise SlowwaveError(f"{PROGRAMS[host]} is not on PATH, so it cannot teach. Install it and sign in first.")
    document = _document(session)
    teacher = {"command": [program, *_ARGUMENTS[host]], "variables": _VARIABLES[host], "role": "cycle", "timeout": 600}
    document.setdefault("teachers", tomlkit.table(is_super_table=True)).setdefault(host, tomlkit.table()).update(
        teacher
    )
    for section in _SECTIONS:
        document.setdefault(section, tomlkit.table())["teacher"] = host
    write_text(home / "slowwave.toml", tomlkit.dumps(document))
    if has_timer(home):
        keep_variables(home, read_settings(session.space))
    note = (
        f"{host} is now the teacher. {told}\nTo try it: slowwave teachers --check. To stop: slowwave disconnect {host}"
    )
    return Teaching(host=host, written=True, note=note)


def disconnect_teacher(session: Session, host: str) -> bool:
    """Whether the host was the teacher."""
    document = _document(session)
    sections = [name for name in _SECTIONS if document.get(name, {}).get("teacher") == host]
    for name in sections:
        del document[name]["teacher"]
    if sections:
        write_text(session.space.home / "slowwave.toml", tomlkit.dumps(document))
    return bool(sections)


def _document(session: Session) -> tomlkit.TOMLDocument:
    path = session.space.home / "slowwave.toml"
    read_settings(session.space)  # raises a clear error if the file is not valid
    return tomlkit.parse(path.read_text(encoding="utf-8-sig") if path.exists() else "")
