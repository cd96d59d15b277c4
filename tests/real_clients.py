"""The real Claude Code and Codex, as .ci/run installs them, against a scripted model on loopback."""

import json
import os
import subprocess
import sys
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count
from pathlib import Path

import pytest

INSTALLED = Path(os.environ.get("AGENT_CLIENTS") or Path(__file__).parents[1] / ".ci" / "clients")
_PROGRAMS = {"claude-code": "@anthropic-ai/claude-code-*/claude", "codex": "@openai/codex-*/**/codex"}
_numbers = count()


def _anthropic_events(step):
    n = next(_numbers)
    if step:
        block = {"type": "tool_use", "id": f"toolu_{n}", "name": step[0], "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(step[1])}
    else:
        block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": "Finished."}
    usage = {"input_tokens": 1, "output_tokens": 1}
    yield (
        "message_start",
        {"message": {"id": f"msg_{n}", "role": "assistant", "content": [], "model": "m", "usage": usage}},
    )
    yield "content_block_start", {"index": 0, "content_block": block}
    yield "content_block_delta", {"index": 0, "delta": delta}
    yield "content_block_stop", {"index": 0}
    yield "message_delta", {"delta": {"stop_reason": "tool_use" if step else "end_turn"}, "usage": usage}
    yield "message_stop", {}


def _openai_events(step):
    n = next(_numbers)
    if step:
        item = {"type": "function_call", "call_id": f"call_{n}", "name": step[0], "arguments": json.dumps(step[1])}
    else:
        item = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": "Finished."}]}
    yield "response.output_item.done", {"item": item}
    yield "response.completed", {"response": {"id": f"resp_{n}"}}


class _Model(BaseHTTPRequestHandler):
    def do_POST(self):
        body, step = self.rfile.read(int(self.headers["Content-Length"])).decode(), None
        self.server.bodies.append(json.loads(body))
        if json.loads(body).get("tools") and "count_tokens" not in self.path:  # else it only wants a title or a count
            self.server.requests.append(body)
            step = next(self.server.script, None)
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        for name, fields in (_openai_events if "responses" in self.path else _anthropic_events)(step):
            self.wfile.write(f"event: {name}\ndata: {json.dumps({'type': name, **fields})}\n\n".encode())

    def log_message(self, *_):
        pass


@contextmanager
def _scripted_model(steps, bodies=None):
    with ThreadingHTTPServer(("127.0.0.1", 0), _Model) as server:
        server.script, server.requests = iter(steps), []
        server.bodies = [] if bodies is None else bodies
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}", server.requests
        finally:
            server.shutdown()


class RealClient:
    def __init__(self, host, user):
        found = [path for path in (INSTALLED / "node_modules").glob(_PROGRAMS[host]) if path.is_file()]
        if not found:
            (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{host} is not in {INSTALLED}; .ci/run installs it")
        self.host, self.program, self.user = host, min(found), user

    def shell(self, command):
        return ("Bash", {"command": command}) if self.host == "claude-code" else ("exec_command", {"cmd": command})

    def session(self, folder, prompt, *steps, options=()):
        """Returns the body of each request that the model received."""
        with _scripted_model(steps) as (address, requests):
            if self.host == "codex":
                command = [*self._codex(address), "exec", prompt]
            else:
                command = [self.program, "-p", prompt, *options, "--allowedTools", "Bash"]
            environment = self._environment(address)
            done = subprocess.run(
                command, cwd=folder, env=environment, input="", capture_output=True, text=True, timeout=120
            )
        assert done.returncode == 0, done.stdout + done.stderr
        return requests

    def teach(self, arguments, prompt, folder):
        """Returns what it printed, and every request that the model received."""
        bodies = []
        with _scripted_model([], bodies) as (address, _):
            command = [*(self._codex(address) if self.host == "codex" else [self.program]), *arguments]
            environment = self._environment(address)
            done = subprocess.run(
                command, cwd=folder, env=environment, input=prompt, capture_output=True, text=True, timeout=120
            )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout, bodies

    def approve_hooks(self, folder):
        """What the person does on Codex's /hooks screen."""
        calls = [
            {"id": 0, "method": "initialize", "params": {"clientInfo": {"name": "tests", "version": "0"}}},
            {"method": "initialized"},
            {"id": 1, "method": "hooks/list", "params": {"cwds": [str(folder)]}},
        ]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        with (
            _scripted_model([]) as (address, _),
            subprocess.Popen([*self._codex(address), "app-server"], env=self._environment(address), **pipes) as codex,
        ):
            for call in calls:
                print(json.dumps(call), file=codex.stdin, flush=True)
                while "id" in call and (reply := json.loads(codex.stdout.readline())).get("id") != call["id"]:
                    pass
            codex.terminate()
        with (self.user / ".codex" / "config.toml").open("a") as config:
            for hook in reply["result"]["data"][0]["hooks"]:
                config.write(f'\n[hooks.state."{hook["key"]}"]\ntrusted_hash = "{hook["currentHash"]}"\n')

    def _codex(self, address):
        settings = [
            'model="scripted"',
            'model_provider="scripted"',
            f'model_providers.scripted={{name="scripted", base_url="{address}/v1", wire_api="responses"}}',
            'sandbox_mode="danger-full-access"',
            'web_search="disabled"',
            "check_for_update_on_startup=false",
            "analytics.enabled=false",
            *(f"features.{name}=false" for name in ("apps", "plugins", "remote_plugin", "enable_request_compression")),
            *(f"features.{name}=false" for name in ("daemon_auto_start", "daemon_updates", "api_key_model_discovery")),
        ]
        return [self.program, *(word for setting in settings for word in ("-c", setting))]

    def _environment(self, address):
        return {
            "HOME": str(self.user),
            "PATH": f"{Path(sys.executable).parent}:/usr/bin:/bin",
            "PYTHONPATH": str(Path(__file__).parents[1]),
            "SLOWWAVE_HOME": os.environ["SLOWWAVE_HOME"],
            "ANTHROPIC_BASE_URL": address,
            "ANTHROPIC_API_KEY": "made-up",
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            # Whatever else a client asks for goes to the scripted model too, which refuses it.
            "HTTPS_PROXY": address,
            "HTTP_PROXY": address,
            "NO_PROXY": "127.0.0.1",
        }
