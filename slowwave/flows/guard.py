"""Keeps web pages away from the Prefect server that slowwave starts, where starting a run acts as the owner."""

from collections.abc import Awaitable, Callable
from typing import Any
from urllib.parse import urlsplit

App = Callable[[Any, Any, Any], Awaitable[None]]
_THIS_MACHINE = ("127.0.0.1", "localhost", "::1")
_REFUSAL = b"This server answers only its own pages and programs on this machine.\n"


def is_allowed(headers: dict[str, str]) -> bool:
    """A name that was pointed at loopback shows in Host. Another page, even on this machine, shows in the other two."""
    host = headers.get("host", "")
    try:
        if urlsplit(f"//{host}").hostname not in _THIS_MACHINE:
            return False
    except ValueError:
        return False
    if headers.get("origin", f"http://{host}") != f"http://{host}":
        return False
    follows_a_link = headers.get("sec-fetch-dest") == "document"
    return follows_a_link or headers.get("sec-fetch-site", "none") in ("none", "same-origin")


def guarded(app: App) -> App:
    async def guard(scope: Any, receive: Any, send: Any) -> None:
        headers = {name.decode("latin-1"): value.decode("latin-1") for name, value in scope.get("headers", ())}
        if scope["type"] == "lifespan" or is_allowed(headers):
            await app(scope, receive, send)
        elif scope["type"] == "websocket":
            await send({"type": "websocket.close"})
        else:
            await send({"type": "http.response.start", "status": 403, "headers": [(b"content-type", b"text/plain")]})
            await send({"type": "http.response.body", "body": _REFUSAL})

    return guard
