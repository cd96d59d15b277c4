"""Tells reads from everything else, by the request alone. What is not recognised is not a read."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from typing import Any, Literal
from urllib.parse import parse_qsl, unquote, urlsplit

from slowwave.explorer.routes import RECORD_ID, origin_of, route_of
from slowwave.explorer.words import cue, holds, spaced, starts

Kind = Literal["read", "write", "unknown", "logout", "foreign", "outside"]
_ASSET = re.compile(r"\.(m?js|css|map|png|jpe?g|gif|svg|ico|webp|avif|woff2?|ttf|otf|eot|wasm)$", re.IGNORECASE)
_ACTION_KEYS = ("method", "action", "op", "operation", "cmd", "command", "do", "act", "task", "fn", "_method")
_GRAPHQL_NOISE = re.compile(r'"""(?:\\"""|[\s\S])*?"""|"(?:\\.|[^"\\])*"|#[^\n\r]*')
_SOCKET_UPKEEP = {"connection_init", "ping", "pong", "complete", "stop", "subscribe", "unsubscribe", "heartbeat"}


@dataclass(frozen=True, slots=True)
class Call:
    """`name` is what profiles and approvals match: an RPC's method, "mutation Name", or "POST /path"."""

    kind: Kind
    name: str


@dataclass(frozen=True)
class Rules:
    origins: frozenset[str]
    reads: Sequence[str] = ()
    never: Sequence[str] = ()

    def judge(self, method: str, url: str, body: str = "", headers: Mapping[str, str] | None = None) -> list[Call]:
        """One call for each operation that the request carries."""
        if origin_of(url) not in self.origins:
            return [Call("foreign", origin_of(url))]
        override = next((v for k, v in (headers or {}).items() if k.lower().startswith("x-http-method")), None)
        return [self._by_profile(call) for call in _calls((override or method).upper(), url, body)]

    def judge_message(self, message: str | bytes) -> list[Call]:
        """A WebSocket message that the page wants to send."""
        return [self._by_profile(call) for call in _message_calls(message)]

    def _by_profile(self, call: Call) -> Call:
        if matches(call.name, self.never):
            return Call("write", call.name)
        return Call("read", call.name) if matches(call.name, self.reads) else call


def matches(name: str, patterns: Sequence[str]) -> bool:
    return any(fnmatchcase(name, pattern) for pattern in patterns)


def objection(calls: Sequence[Call]) -> Call | None:
    return next((call for call in calls if call.kind != "read"), None)


def _calls(method: str, url: str, body: str) -> list[Call]:
    parts = urlsplit(url)
    path, query = unquote(parts.path), parse_qsl(parts.query, keep_blank_values=True)
    name = f"{method} {route_of(parts.path, record=True)}"
    actions = [value for key, value in query if spaced(key) in _ACTION_KEYS]
    flags = [key for key, value in query if value.lower() in ("", "true", "yes") or RECORD_ID.fullmatch(value)]
    if method == "GET" and _ASSET.search(path) and not actions:
        return [Call("read", name)]
    if any(holds(part, cue("requests.logout")) for part in [*path.split("/"), *actions, *flags]):
        return [Call("logout", name)]
    if method in ("GET", "HEAD", "OPTIONS"):
        if any(key == "query" and _graphql(value).kind == "write" for key, value in query):
            return [Call("write", name)]
        return [Call("write" if _destructive(path, actions, flags, query) else "read", name)]
    if method != "POST":
        return [Call("write", name)]
    document = _parsed(body)
    operations = document if isinstance(document, list) and document else [document]
    calls = [_operation(operation, name) or _by_path(path, name) for operation in operations]
    calls = [_named(action, f"{name} {action}") for action in actions] + [
        call for call in calls if not (actions and call == Call("unknown", name))
    ]
    # A harmless body does not excuse a path that says otherwise.
    if not objection(calls) and holds(path, [w for w in cue("requests.writes") if w not in ("run", "execute")]):
        return [Call("write", name)]
    return calls


def _destructive(path: str, actions: list[str], flags: list[str], query: list[tuple[str, str]]) -> bool:
    segments = [segment for segment in path.split("/") if segment]
    strong, weak = cue("requests.destructive"), cue("requests.destructive_on_record")
    if any(holds(part, strong) for part in [*segments, *actions]) or any(spaced(flag) in strong for flag in flags):
        return True
    if any(starts(action, [*weak, "put", "patch", "post", "update", "insert", "write"]) for action in actions):
        return True
    values = [*segments, *(value for key, value in query if spaced(key).endswith(("id", "ids", "pk")))]
    on_record = any(RECORD_ID.fullmatch(value) for value in values)
    last = next((segment for segment in reversed(segments) if not RECORD_ID.fullmatch(segment)), "")
    return starts(last, weak) and (on_record or spaced(last).endswith((" all", " now")))


def _parsed(body: str) -> Any:
    try:
        return json.loads(body)
    except (ValueError, RecursionError):
        if re.match(r"\s*(query|mutation)\b[^=]*\{", body):
            return {"query": body}
        pairs = parse_qsl(body)
        # Servers differ on which of two values counts.
        repeated = [key for key, _ in pairs if key in _ACTION_KEYS]
        return [{key: value} for key, value in pairs if key in repeated] if len(repeated) > 1 else dict(pairs)


def _operation(document: Any, name: str) -> Call | None:
    """The JSON-RPC, GraphQL or `action` call in a body, if it holds one."""
    if not isinstance(document, dict):
        return None
    calls = []
    if isinstance(text := document.get("query"), str):
        if "{" in text:
            calls.append(_graphql(text))
        elif starts(text, [*cue("requests.writes"), "alter", "truncate"]):
            calls.append(Call("write", name))
    elif "operationName" in document or "extensions" in document:
        calls.append(Call("unknown", f"persisted {str(document.get('operationName'))[:80]}"))
    for key in _ACTION_KEYS:
        if isinstance(action := document.get(key), str):
            inner = document.get("params")
            if action == "call" and isinstance(inner, dict):  # an envelope around the real call
                if not isinstance(action := inner.get("method"), str):
                    continue
                action = f"{inner['model']}.{action}" if isinstance(inner.get("model"), str) else action
            is_rpc = key == "method" and ("params" in document or "jsonrpc" in document)
            calls.append(_named(action, action[:120] if is_rpc else f"{name} {action[:80]}"))
    return objection(calls) or next(iter(calls), None)


def _named(action: str, name: str) -> Call:
    verb = spaced(re.split(r"[./:]", action)[-1])
    if holds(verb, cue("requests.logout")):
        return Call("logout", name)
    # What follows "on change" is a field's name, which may be any word.
    if starts(verb, ["on change", "onchange", "autocomplete"]):
        return Call("read", name)
    if holds(verb, cue("requests.writes")):
        return Call("write", name)
    reads = cue("requests.reads")
    ends = verb.rpartition(" ")[2] in ("get", "read", "search", "count")
    return Call("read" if starts(verb, reads) or ends or verb in cue("requests.read_names") else "unknown", name)


def _by_path(path: str, name: str) -> Call:
    last = path.rstrip("/").rpartition("/")[2]
    if holds(last, ["refresh"]) and holds(path, cue("requests.login")):
        return Call("read", name)  # it keeps the login alive
    call = _named(last, name)
    # POST /orders/7/status sets one, and POST /messages/read-all marks them: only a verb that asks will do.
    on_record = any(RECORD_ID.fullmatch(part) for part in path.split("/"))
    marks = holds(last, ["read"]) and not holds(last, ["search"])
    asks = not (on_record or marks) and spaced(last) not in (*cue("requests.read_names"), "load")
    return call if call.kind != "read" or asks else Call("unknown", name)


def _graphql(text: str) -> Call:
    outline, depth = "", 0
    for character in _GRAPHQL_NOISE.sub(" ", text):
        if character in "{(":
            outline += "{" if depth == 0 and character == "{" else ""
            depth += 1
        elif character in "})":
            depth -= 1
        elif depth == 0:
            outline += character
    heads = [head.replace(",", " ").split() or ["query"] for head in outline.split("{")[:-1]]
    if mutation := next((head for head in heads if head[0].startswith("mutation")), None):
        return Call("write", " ".join(mutation[:2]))
    sound = heads and depth == 0 and all(head[0] in ("query", "subscription", "fragment") for head in heads)
    return Call("read", " ".join(heads[0][:2])) if sound else Call("unknown", "graphql")


def _message_calls(message: str | bytes) -> list[Call]:
    unknown = Call("unknown", "websocket message")
    if isinstance(message, bytes):
        return [unknown]
    if message in ("ping", "pong", "2", "3", "5", "40", "2probe"):  # the digits are Socket.IO's handshake and pulse
        return [Call("read", "websocket ping")]
    document = _parsed(message)
    calls = []
    for part in document if isinstance(document, list) and document else [document]:
        call = _operation(part, "websocket") or (
            isinstance(part, dict) and _operation(part.get("payload"), "websocket")
        )
        if not call and isinstance(part, dict) and isinstance(type := part.get("type"), str):
            name = f"websocket {type[:80]}"
            call = Call("read", name) if type in _SOCKET_UPKEEP else _named(type, name)
        calls.append(call or unknown)
    return calls
