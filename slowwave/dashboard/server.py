"""`slowwave ui`: a server on loopback, which is read-only unless the address holds its secret."""

import logging
import re
import socketserver
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from urllib.parse import parse_qs, parse_qsl, urlencode

from slowwave.dashboard.desk import UNDO_SECONDS, Desk, Store
from slowwave.dashboard.html import content_policy, hash_of, render
from slowwave.dashboard.pages import PAGES, SECTIONS
from slowwave.dashboard.visit import Visit
from slowwave.model.access import LOCAL_OWNER
from slowwave.model.errors import BadInputError, NotAllowedError, NotFoundError, SlowwaveError, StaleError
from slowwave.review.agenda import Choice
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
    StaleError: HTTPStatus.CONFLICT,
}
_LONGEST_FORM = 1_000_000  # bytes
_HEADERS = {
    "Content-Type": "text/html; charset=utf-8",
    "Cache-Control": "no-store",  # or what was forgotten would live on in the browser's cache
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",  # other sites never see the secret, and the pages' own forms name their origin
    "X-Content-Type-Options": "nosniff",
}


class Dashboard(socketserver.ThreadingTCPServer):
    """Listens from the moment it is made. Port 0 takes any free one. With no `store`, nobody can decide."""

    allow_reuse_address = daemon_threads = True

    def __init__(self, session: Session, port: int, store: Store | None = None):
        session.require("read")
        self.session, self.desk = session, Desk(store) if store else None
        try:
            super().__init__(("127.0.0.1", port), _Handler)
        except OSError as error:
            raise SlowwaveError(f"Port {port} cannot be used: {error.strerror}. Choose another with --port.") from None

    @property
    def url(self) -> str:
        return f"http://127.0.0.1:{self.server_address[1]}/"

    @property
    def address(self) -> str:
        """With the secret that allows deciding."""
        return f"{self.url}?key={self.desk.secret}" if self.desk else self.url

    def server_close(self) -> None:
        super().server_close()
        if self.desk:
            self.desk.store_all()


class _Handler(BaseHTTPRequestHandler):
    server: Dashboard
    timeout = 30
    desk: Desk | None = None  # the server's, once the address has shown its secret

    def do_GET(self) -> None:
        self._answer(self._show)

    do_HEAD = do_GET

    def do_POST(self) -> None:
        if self.server.desk:
            self._answer(self._decide)
        else:
            self.send_error(HTTPStatus.NOT_IMPLEMENTED)

    def _answer(self, work: Callable[[], None]) -> None:
        hosts = self.headers.get_all("Host", [])
        if len(hosts) != 1 or not _OWN_HOST.fullmatch(hosts[0]):
            self.send_error(HTTPStatus.FORBIDDEN, "The dashboard answers only at 127.0.0.1 and localhost.")
            return
        path, _, query = self.path.partition("?")
        self.page, self.asked = path.removeprefix("/") or "overview", dict(parse_qsl(query))
        if self.server.desk and self.server.desk.opens_to(self.asked.get("key", "")):
            self.desk = self.server.desk
        try:
            if self.page not in PAGES:
                raise NotFoundError("There is no such page.")
            work()
        except SlowwaveError as error:
            self.send_error(_STATUS.get(type(error), HTTPStatus.INTERNAL_SERVER_ERROR), str(error))
        except Exception:
            log.exception("A page of the dashboard failed")
            self.send_error(HTTPStatus.INTERNAL_SERVER_ERROR, "slowwave has a bug. Its terminal shows where.")

    def _session(self) -> Session:
        session = self.server.session
        name = self.asked.get("space", session.space.name)
        return session if name == session.space.name else _switched(session, name)

    def _show(self) -> None:
        session, page = self._session(), PAGES[self.page]
        held = self.desk.held(session) if self.desk else []  # before the snapshot, which then has all the others
        with session.read() as snapshot:
            visit = Visit(session, snapshot, self.page, self.asked, self.desk, held)
            frame = {
                "title": page.title,
                "sections": SECTIONS,
                "owner": session.caller is LOCAL_OWNER,
                "body": render(self.page, visit, page.read(visit)),
                "failures": self.desk.take_failures() if self.desk else [],
                "undo_seconds": UNDO_SECONDS,
            }
            self._send(HTTPStatus.OK, render("served", visit, frame))

    def _decide(self) -> None:
        form, own = self._form(), f"http://{self.headers['Host']}"
        if self.headers.get("Origin", own) != own or self.headers.get("Sec-Fetch-Site", "same-origin") != "same-origin":
            raise NotAllowedError("Only the dashboard's own pages may decide.")
        if not self.desk:
            raise NotAllowedError("To decide, open the whole address that `slowwave ui` printed when it last started.")
        given = {name: values[0] for name, values in form.items()}
        match given.get("do"):
            case "accept" | "reject" as action:
                ids, words = tuple(form.get("id", ())), given.get("words")
                words = words and words.replace("\r\n", "\n")
                choice = Choice(given.get("sort", ""), action == "accept", ids, words, given.get("keep"))
                self.desk.hold(self._session(), choice, words or given.get("about", ""))
            case "undo":
                self.desk.undo(given.get("ticket", ""))
            case "store":
                self.desk.store_all()
            case _:
                raise BadInputError("The form does not say what to do.")
        self._send(HTTPStatus.SEE_OTHER, "", Location=f"/{self.page}?{urlencode(self.asked)}")

    def _form(self) -> dict[str, list[str]]:
        length = self.headers.get("Content-Length", "0")
        if not (length.isdecimal() and len(length) < 10 and int(length) <= _LONGEST_FORM):
            raise BadInputError(f"A form may have at most {_LONGEST_FORM:,} bytes.")
        return parse_qs(self.rfile.read(int(length)).decode(errors="replace"), keep_blank_values=True)

    def send_error(self, code: int, message: str | None = None, explain: str | None = None) -> None:
        if code == HTTPStatus.NOT_IMPLEMENTED:
            code, message = HTTPStatus.METHOD_NOT_ALLOWED, "This address is read-only."
        back = "/"
        if self.desk:
            decided = self.command == "POST" and self.page in PAGES
            back = f"/{self.page}?{urlencode(self.asked)}" if decided else f"/?key={self.desk.secret}"
        html = render("error", None, {"title": HTTPStatus(code).phrase, "message": message or "", "back": back})
        self._send(code, html, Allow="GET, HEAD, POST" if self.server.desk else "GET, HEAD")

    def _send(self, status: int, html: str, **headers: str) -> None:
        body = html.encode(errors="replace")
        scripts = [f"script-src {hash_of('deciding.js')}"] if self.desk else []
        policy = content_policy("form-action 'self'", "frame-ancestors 'none'", *scripts)
        headers |= {"Content-Security-Policy": policy, "Content-Length": str(len(body))}
        self.send_response(status)
        for name, value in (_HEADERS | headers).items():
            self.send_header(name, value)
        with suppress(ConnectionError):  # the reader has moved on
            self.end_headers()
            if self.command != "HEAD":
                self.wfile.write(body)

    def log_message(self, format: str, *args: object) -> None:
        """Addresses hold queries, ids and the secret, so none is logged."""


def _switched(session: Session, name: str) -> Session:
    if session.caller is not LOCAL_OWNER:
        raise NotAllowedError("Only the owner of the home may switch spaces.")
    if not (space := Space.at(session.space.home, name)).exists():
        raise NotFoundError(f'There is no space "{name}".')
    return replace(session, space=space)
