"""`slowwave ui`: a read-only server on loopback."""

import logging
import re
import socketserver
from contextlib import suppress
from dataclasses import replace
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from urllib.parse import parse_qsl

from slowwave.dashboard.html import content_policy, render
from slowwave.dashboard.pages import PAGES, SECTIONS
from slowwave.dashboard.visit import Visit
from slowwave.model.access import LOCAL_OWNER
from slowwave.model.errors import BadInputError, NotAllowedError, NotFoundError, SlowwaveError
from slowwave.session import Session
from slowwave.warehouse.space import Space

log = logging.getLogger(__name__)

# A web page can point a name of its own at 127.0.0.1, but cannot make the browser send one of these. Any port will
# do, so that a tunnel works.
_OWN_HOST = re.compile(r"(127\.0\.0\.1|localhost|\[::1\])(:\d{1,5})?", re.IGNORECASE)
_STATUS = {
    BadInputError: HTTPStatus.BAD_REQUEST,
    NotAllowedError: HTTPStatus.FORBIDDEN,
    NotFoundError: HTTPStatus.NOT_FOUND,
}
_HEADERS = {
    "Content-Type": "text/html; charset=utf-8",
    "Allow": "GET, HEAD",
    "Cache-Control": "no-store",  # or what was forgotten would live on in the browser's cache
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}


class Dashboard(socketserver.ThreadingTCPServer):
    """Listens from the moment it is made. Port 0 takes any free one."""

    allow_reuse_address = daemon_threads = True

    def __init__(self, session: Session, port: int):
        session.require("read")
        self.session = session
        try:
            super().__init__(("127.0.0.1", port), _Handler)
        except OSError as error:
            raise SlowwaveError(f"Port {port} cannot be used: {error.strerror}. Choose another with --port.") from None

    @property
    def url(self) -> str:
        return f"http://127.0.0.1:{self.server_address[1]}/"


class _Handler(BaseHTTPRequestHandler):
    server: Dashboard
    timeout = 30

    def do_GET(self) -> None:
        hosts = self.headers.get_all("Host", [])
        if len(hosts) != 1 or not _OWN_HOST.fullmatch(hosts[0]):
            self.send_error(HTTPStatus.FORBIDDEN, "The dashboard answers only at 127.0.0.1 and localhost.")
            return
        try:
            html = _page(self.server.session, self.path)
        except SlowwaveError as error:
            self.send_error(_STATUS.get(type(error), HTTPStatus.INTERNAL_SERVER_ERROR), str(error))
        except Exception:
            log.exception("A page of the dashboard failed")
            self.send_error(HTTPStatus.INTERNAL_SERVER_ERROR, "slowwave has a bug. Its terminal shows where.")
        else:
            self._send(HTTPStatus.OK, html)

    do_HEAD = do_GET

    def send_error(self, code: int, message: str | None = None, explain: str | None = None) -> None:
        if code == HTTPStatus.NOT_IMPLEMENTED:
            code, message = HTTPStatus.METHOD_NOT_ALLOWED, "The dashboard is read-only."
        self._send(code, render("error", None, {"title": HTTPStatus(code).phrase, "message": message or ""}))

    def _send(self, status: int, html: str) -> None:
        body = html.encode(errors="replace")
        policy = content_policy("form-action 'self'", "frame-ancestors 'none'")
        self.send_response(status)
        for name, value in {**_HEADERS, "Content-Security-Policy": policy, "Content-Length": str(len(body))}.items():
            self.send_header(name, value)
        with suppress(ConnectionError):  # the reader has moved on
            self.end_headers()
            if self.command != "HEAD":
                self.wfile.write(body)

    def log_message(self, format: str, *args: object) -> None:
        """Addresses hold queries and ids, so none is logged."""


def _page(session: Session, address: str) -> str:
    path, _, query = address.partition("?")
    name, asked = path.removeprefix("/") or "overview", dict(parse_qsl(query))
    if name not in PAGES:
        raise NotFoundError("There is no such page.")
    if asked.get("space", session.space.name) != session.space.name:
        session = _switched(session, asked["space"])
    with session.read() as snapshot:
        visit, page = Visit(session, snapshot, name, asked), PAGES[name]
        frame = {"title": page.title, "sections": SECTIONS, "owner": session.caller is LOCAL_OWNER}
        return render("served", visit, {**frame, "body": render(name, visit, page.read(visit))})


def _switched(session: Session, name: str) -> Session:
    if session.caller is not LOCAL_OWNER:
        raise NotAllowedError("Only the owner of the home may switch spaces.")
    if not (space := Space.at(session.space.home, name)).exists():
        raise NotFoundError(f'There is no space "{name}".')
    return replace(session, space=space)
