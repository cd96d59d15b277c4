"""Stands between the browser and the network. Nothing that a page says or does can change its rules."""

import base64
import json
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Literal
from urllib.parse import unquote_plus, urlsplit

from playwright.sync_api import Browser, BrowserContext, Error, WebSocketRoute

from slowwave.explorer.area import within
from slowwave.explorer.requests import Call, Rules, matches, objection
from slowwave.explorer.routes import origin_of, route_of
from slowwave.explorer.words import cue, holds


@dataclass
class Pass:
    """Lets one request through. `record` must have returned before it leaves."""

    pattern: str
    record: Callable[[str], None]
    used: bool = False


class Guard:
    def __init__(self, rules: Rules):
        self.rules = rules
        self.mode: Literal["read", "login", "person"] = "read"
        self.user = self.password = ""  # while logging in, and until the password has been sent
        self.permit: Pass | None = None
        self.blocked: list[Call] = []
        self.home, self.folders = "", ["/"]  # on this origin, a window stays within these

    def attach(self, browser: Browser, context: BrowserContext) -> None:
        # At the level of the browser, unlike Playwright's routes, it sees each hop of a redirect, and beacons.
        devtools = browser.new_browser_cdp_session()

        def decide(paused: dict[str, Any]) -> None:
            request, answer = paused["request"], {"requestId": paused["requestId"]}
            allowed = False
            try:
                allowed = self.allows(request["method"], request["url"], _body(request), request["headers"])
                if allowed and paused["resourceType"] == "Document" and (way_out := self.way_out(request["url"])):
                    windows = devtools.send("Target.getTargets")["targetInfos"]
                    # What the application shows in a frame is part of it, wherever that lies.
                    if any(w["type"] == "page" and w["targetId"] == paused["frameId"] for w in windows):
                        allowed = False
                        self.blocked.append(way_out)
            finally:
                # An aborted navigation leaves the page as it was.
                reason = "Aborted" if paused["resourceType"] == "Document" else "BlockedByClient"
                with suppress(Error):  # the page may be gone
                    if allowed:
                        devtools.send("Fetch.continueRequest", answer)
                    else:
                        devtools.send("Fetch.failRequest", {**answer, "errorReason": reason})

        devtools.on("Fetch.requestPaused", decide)
        devtools.send("Fetch.enable", {"patterns": [{"urlPattern": "*"}]})
        context.route_web_socket(lambda _: True, self._relay)

    def allows(self, method: str, url: str, body: str = "", headers: dict[str, str] | None = None) -> bool:
        if self.mode == "person" or not url.startswith(("http", "ws", "file", "ftp")):
            return True
        calls = self.rules.judge(method, url, body, headers)
        logging_in = self.mode == "login" and method == "POST" and calls[0].kind in ("unknown", "write")
        return (logging_in and self._is_login(url, body, calls[0])) or self._passes(calls)

    def way_out(self, url: str) -> Call | None:
        """The login page is no way out: an expired session must be able to show."""
        path = urlsplit(url).path
        if origin_of(url) != self.home or within(url, self.folders) or holds(path, cue("labels.login")):
            return None
        return Call("outside", route_of(path, record=True))

    def _is_login(self, url: str, body: str, call: Call) -> bool:
        """The first page after a login loads while this is still asked, and its requests may name the user too."""
        if _carries(body, self.password):
            self.user = self.password = ""
            return True
        named = holds(f"{urlsplit(url).path} {call.name}", cue("requests.login"))
        return _carries(body, self.user) or bool(named and (self.password or call.kind == "unknown"))

    def _passes(self, calls: list[Call]) -> bool:
        if not (call := objection(calls)):
            return True
        alone = sum(other.kind != "read" for other in calls) == 1 and call.kind in ("write", "unknown")
        if (permit := self.permit) and not permit.used and alone and matches(call.name, [permit.pattern]):
            permit.used = True
            permit.record(call.name)
            return True
        self.blocked.append(call)
        return False

    def _relay(self, socket: WebSocketRoute) -> None:
        if not self.allows("GET", socket.url):
            return  # the page is left talking to nobody
        server = socket.connect_to_server()

        def forward(message: str | bytes) -> None:
            if self.mode == "person" or self._passes(self.rules.judge_message(message)):
                server.send(message)

        socket.on_message(forward)


def _carries(body: str, text: str) -> bool:
    return bool(text) and (text in body or text in unquote_plus(body) or json.dumps(text) in body)


def _body(request: dict[str, Any]) -> str:
    chunks = (base64.b64decode(entry.get("bytes", "")) for entry in request.get("postDataEntries", ()))
    return b"".join(chunks).decode(errors="replace") or str(request.get("postData", ""))
