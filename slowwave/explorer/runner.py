"""Works through a round's queue in one browser."""

import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cached_property

from playwright.sync_api import Error

from slowwave.explorer.browser import StuckError
from slowwave.explorer.cases import run_case
from slowwave.explorer.changes import shown
from slowwave.explorer.contracts import Case
from slowwave.explorer.inspection import Inspection
from slowwave.explorer.interpretation import entries_in
from slowwave.explorer.ledger import MENU, Body, Ledger
from slowwave.explorer.navigation import ExpiredError, Navigator, logged_in
from slowwave.explorer.profile import Access
from slowwave.explorer.rounds import PauseError, Round
from slowwave.explorer.teacher import Tutor, unread_pages
from slowwave.explorer.walk import SideEffectError, Walk
from slowwave.model.errors import SlowwaveError


def observe(ledger: Ledger, round: str, access: Access) -> None:
    """Runs until the round ends, pauses or is cancelled. An error pauses it too, and is raised."""
    current = Round(ledger, round)
    try:
        with _interruptible(current), ExitStack() as stack:
            _Runner(current, lambda: stack.enter_context(logged_in(ledger, access))).run()
    except (PauseError, ExpiredError) as pause:
        current.close("paused", str(pause))
    except BaseException as error:
        plain = "It was interrupted." if isinstance(error, KeyboardInterrupt) else "It stopped on an error."
        current.close("paused", str(error) if isinstance(error, SlowwaveError) else plain)
        if isinstance(error, Error):  # its message may quote what was typed
            raise SlowwaveError("The browser stopped. Run the command again to go on.") from None
        raise
    else:
        if current.state["status"] == "running":
            current.close("ended")


@contextmanager
def _interruptible(round: Round) -> Iterator[None]:
    """The first interrupt pauses after the step in hand. A second one does not wait."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return

    def pause(*_: object) -> None:
        if round.interrupted:
            raise KeyboardInterrupt
        round.interrupted = True

    earlier = {number: signal.signal(number, pause) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield
    finally:
        for number, handler in earlier.items():
            signal.signal(number, handler)


class _Runner:
    def __init__(self, round: Round, connect: Callable[[], Navigator]):
        self.round, self.ledger, self._connect = round, round.ledger, connect
        self._navigator: Navigator | None = None

    @property
    def navigator(self) -> Navigator:
        """The browser starts when a job first needs it."""
        try:
            self._navigator = self._navigator or self._connect()
        except StuckError as error:  # logging in is no part of the job, which keeps its attempts
            raise SlowwaveError(str(error)) from None
        return self._navigator

    @cached_property
    def walk(self) -> Walk:
        return Walk(self.navigator, self.round)

    @cached_property
    def tutor(self) -> Tutor:
        return Tutor(self.ledger)

    def run(self) -> None:
        state = self.round.state
        if state["walk"]:
            self.round.add("start")
            self.round.add("choose", ", ".join(state["domains"]))
        for case in sorted(state["cases"], key=lambda case: bool(Case.model_validate(case).write)):
            self.round.add("case", case["name"], [case["name"]])
        while job := self.round.next_job() or self._ask_teacher():
            left = len(self.round.pending())
            self.ledger.session.progress(f"Level {job['level']}, {left} waiting: {shown(job['path']) or job['action']}")
            self._attempt(job)
        if failed := [job for job in self.round.jobs("start") if job["status"] == "failed"]:
            self.round.close("ended", failed[0]["reason"])

    def _ask_teacher(self) -> Body | None:
        """Observe first: the teacher's turn comes when the browser has nothing left to do."""
        if self.round.state["status"] != "running" or not self.round.state["walk"] or not self.tutor.teacher:
            return None
        for page in unread_pages(self.ledger):
            self.round.add("explain", page["ref"], [page["title"]])
        return self.round.next_job()

    def _attempt(self, job: Body) -> None:
        try:
            self._do(job)
        except StuckError as error:
            # The attempt counts even if the login has expired, or an entry that logs out would be opened for ever.
            self.round.finish(job, str(error))
            if job["action"] != "explain":
                self.navigator.home()  # an expired login shows here
        except SideEffectError as sign:
            where = shown(job["path"])
            self.round.obstruct(job["subject"], f"Opening it may have changed something: {sign}.", unsafe=True)
            self.round.finish(job)
            raise PauseError(f'"{where}" may have changed something: {sign}. It will not be opened again.') from None
        else:
            self.round.finish(job)
        finally:
            if self._navigator:
                self.round.note_blocked(self._navigator.browser.guard.blocked, job["subject"])

    def _do(self, job: Body) -> None:
        action, subject = job["action"], job["subject"]
        if action in ("open", "inspect") and self.round.is_unsafe(subject):
            return
        if action == "choose":
            for node in entries_in(self.ledger, self.round.state["domains"]):
                self.round.add("inspect", node["ref"], node["path"])
        elif action == "inspect":
            with self.navigator.confined():
                Inspection(self.navigator, self.ledger.items(MENU)[subject].body).run()
            self.round.clear(subject)
        elif action == "explain":
            self.round.spent.model_calls += 1
            self.tutor.explain(subject)
        elif action == "case":
            for case in (case for case in self.round.state["cases"] if case["name"] == subject):
                run_case(self.ledger, lambda: self.navigator, Case.model_validate(case))
        else:
            with self.navigator.confined():
                getattr(self.walk, action)(job)
