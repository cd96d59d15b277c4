"""Holds each choice for a minute before storing it. A stored decision is final, so this is what makes undo exact."""

import logging
import secrets
import threading
from collections.abc import Callable
from dataclasses import dataclass

from slowwave.model.errors import SlowwaveError, StaleError
from slowwave.review.agenda import Choice, check
from slowwave.session import Session

log = logging.getLogger(__name__)

UNDO_SECONDS = 60
Store = Callable[[Session, Choice], None]


@dataclass(frozen=True)
class Held:
    ticket: str
    session: Session
    choice: Choice
    about: str  # how the page named the entry
    timer: threading.Timer


class Desk:
    def __init__(self, store: Store):
        self.secret = secrets.token_urlsafe(24)
        self._store = store
        self._held: dict[str, Held] = {}
        self._failures: list[str] = []
        # Kept while a choice is stored, so that a page always finds it either held or stored.
        self._lock = threading.RLock()

    def opens_to(self, key: str) -> bool:
        return secrets.compare_digest(key.encode(errors="replace"), self.secret.encode())

    def held(self, session: Session) -> list[Held]:
        """Those of the session's space, oldest first."""
        with self._lock:
            return [each for each in self._held.values() if each.session.space == session.space]

    def hold(self, session: Session, choice: Choice, about: str) -> None:
        with self._lock:
            earlier = [each.choice for each in self.held(session)]
            if choice in earlier:  # a double click
                return
            if any(set(each.ids) & set(choice.ids) for each in earlier):
                raise StaleError("You have just decided that. Undo the earlier decision first.")
            check(session, choice)
            ticket = secrets.token_hex(8)
            timer = threading.Timer(UNDO_SECONDS, self._release, [ticket])
            timer.daemon = True
            self._held[ticket] = Held(ticket, session, choice, about, timer)
            timer.start()

    def undo(self, ticket: str) -> None:
        with self._lock:
            if ticket not in self._held:
                raise StaleError("That decision is already stored or undone, so it cannot be undone now.")
            self._held.pop(ticket).timer.cancel()

    def store_all(self) -> None:
        with self._lock:
            for ticket in list(self._held):
                self._release(ticket)

    def take_failures(self) -> list[str]:
        with self._lock:
            failures, self._failures = self._failures, []
            return failures

    def _release(self, ticket: str) -> None:
        with self._lock:
            if not (held := self._held.pop(ticket, None)):
                return
            held.timer.cancel()
            try:
                self._store(held.session, held.choice)
            except Exception as error:
                self._failures.append(f"“{held.choice.label}” could not be stored: {error}")
                log.error("A decision could not be stored: %r", error, exc_info=not isinstance(error, SlowwaveError))
