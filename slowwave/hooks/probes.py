"""Runs the hooks and the MCP server as a client's own files say to, for `doctor`."""

import json
import shlex
import subprocess
import tempfile
import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from slowwave.hooks.clients import CLIENTS
from slowwave.hooks.entry import PATIENCE, PROBE
from slowwave.hooks.hosts import events_of, hooks_file, is_our_hook, server_file
from slowwave.model.errors import BadInputError

_SERVER_SECONDS = 30


def faults_of(host: str) -> Iterator[str]:
    hooks = {
        event: hook["command"]
        for event, groups in _read(hooks_file(host)).get("hooks", {}).items()
        for group in groups
        for hook in filter(is_our_hook, group.get("hooks", []))
    }
    config = _read(server_file(host))
    server = config.get("mcpServers", config.get("mcp_servers", {})).get("slowwave")
    launch = [server["command"], *server.get("args", [])] if server else []
    mend = f"Run: slowwave connect {host} --write"
    if any("-m" in words and "-P" not in words for words in (launch, *map(shlex.split, hooks.values()))):
        yield f"{host} starts Python without -P, so a repository's own modules could run in slowwave's place. {mend}"
    if missing := [event for event in events_of(host) if event not in hooks]:
        yield f"{host} lacks the hooks for {', '.join(missing)}. {mend}"
    with tempfile.TemporaryDirectory() as folder:
        failures: dict[str, list[str]] = {}
        for event, command in hooks.items():
            if failure := _hook_failure(event, command, folder):
                failures.setdefault(failure, []).append(event)
        for failure, events in failures.items():
            yield f"The hook of {host} fails at {', '.join(events)}: {failure}. {mend}"
        if failure := _server_failure(launch, folder) if launch else "it is not configured":
            yield f"The MCP server of {host} does not answer: {failure}. {mend}"


def used_since_connecting(host: str) -> bool:
    if not hooks_file(host).exists():
        return False
    connected = hooks_file(host).stat().st_mtime
    histories = [client.folder / name for client in CLIENTS if client.name == host for name in client.histories]
    return any(path.stat().st_mtime > connected for history in histories for path in history.rglob("*.jsonl"))


def _read(path: Path) -> dict[str, Any]:
    text = path.read_text(encoding="utf-8-sig") if path.exists() else ""
    try:
        return tomllib.loads(text) if path.suffix == ".toml" else dict(json.loads(text.strip() or "{}"))
    except ValueError as error:
        raise BadInputError(f"{path} cannot be read: {error}") from None


def _hook_failure(event: str, command: str, folder: str) -> str | None:
    call = {"hook_event_name": event, "session_id": PROBE, "cwd": folder, "prompt": "How are the tests run?"}
    call |= {"transcript_path": "", "agent_transcript_path": "", "tool_name": "Bash"}
    given = json.dumps({**call, "tool_input": {"command": "true"}})
    seconds = PATIENCE.get(event, 0) + 5
    try:
        done = subprocess.run(
            command, shell=True, input=given, cwd=folder, capture_output=True, text=True, timeout=seconds, check=False
        )
    except subprocess.TimeoutExpired:
        return "it ran out of time"
    # A hook always exits 0, so it says on stderr that it reached its end.
    return None if PROBE in done.stderr.splitlines() else _last_line(done.stderr) or "it ran out of time"


def _server_failure(launch: list[str], folder: str) -> str | None:
    import anyio
    from mcp import ClientSession, StdioServerParameters, stdio_client

    async def list_tools(errors: Any) -> None:
        server = StdioServerParameters(command=launch[0], args=launch[1:], cwd=folder, env={"SLOWWAVE_PROBE": "1"})
        with anyio.fail_after(_SERVER_SECONDS):
            async with stdio_client(server, errors) as streams, ClientSession(*streams) as session:
                await session.initialize()
                await session.list_tools()

    with tempfile.TemporaryFile("w+") as errors:
        try:
            anyio.run(list_tools, errors)
        except Exception as error:  # whatever stops it would stop the client too
            errors.seek(0)
            return _last_line(errors.read()) or str(error) or "it ran out of time"
    return None


def _last_line(text: str) -> str:
    return text.strip().rpartition("\n")[2].rstrip(".")
