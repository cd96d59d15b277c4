"""One guarded Chromium: reads its frames, acts on them, and waits until they rest."""

import json
import os
import re
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any

from playwright.sync_api import BrowserContext, ElementHandle, Error, Frame, Page, Request, Response, sync_playwright

from slowwave.explorer.containers import Sample
from slowwave.explorer.guard import Guard
from slowwave.explorer.lookalikes import without_user
from slowwave.explorer.routes import origin_of, public, route_of
from slowwave.explorer.screen import Entry, Handle, Screen
from slowwave.model.errors import BadInputError, SlowwaveError
from slowwave.model.settings.explorer import Explore
from slowwave.text.cues import cues

_NAMES = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome", "msedge")
_FLAGS = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
_FLAGS += ["--disable-sync", "--no-first-run", "--no-pings", "--dns-prefetch-disable"]
# This replaces Playwright's own list. The address bar's pop-ups cost a second of CPU, even with no window.
_UNWANTED = ["HttpsUpgrades", "HttpsFirstBalancedModeAutoEnable", "PaintHolding", "MediaRouter", "OptimizationHints"]
_UNWANTED += ["NetworkTimeServiceQuerying", "PreconnectToSearch", "AimEnabled", "AvoidUnnecessaryBeforeUnloadCheckSync"]
_UNWANTED += ["DestroyProfileOnBrowserClose", "WebUIOmniboxPopup", "WebUIOmniboxAimPopup", "WebUIOmniboxFullPopup"]
_FLAGS += [f"--disable-features={','.join(_UNWANTED)}"]
_AWAITED = ("document", "script", "stylesheet", "xhr", "fetch")
# How long a page with no request under way may go on moving, or showing a spinner, before it is read anyway.
_PATIENCE = {"changing": 3.0, "waiting": 8.0}


class StuckError(SlowwaveError):
    """A step could not be done. The message may be stored, so it never quotes the browser."""


def find_chromium(settings: Explore) -> str | None:
    if settings.chromium and not shutil.which(settings.chromium):
        raise BadInputError(f'[explore] chromium = "{settings.chromium}" is not a program that can be run.')
    return next(filter(None, map(shutil.which, [settings.chromium] if settings.chromium else _NAMES)), None)


def sandboxed(settings: Explore) -> bool:
    """Chromium refuses to start its sandbox as root."""
    return settings.sandbox and not (hasattr(os, "geteuid") and os.geteuid() == 0)


@cache
def _script() -> str:
    folder = Path(__file__).with_name("scripts")
    parts = [(folder / f"{name}.js").read_text(encoding="utf-8") for name in ("watch", "elements", "menus", "page")]
    words = f"const CUES = {json.dumps(cues('explorer')['scripts'])};"
    exported = "{ rest, menus, page, links, loginForm, withText, element: number => held[number]?.deref() }"
    exposed = f'Object.defineProperty(window, "__slowwave", {{ value: Object.freeze({exported}) }});'
    return "\n".join(["(() => {", "if (window.__slowwave) return;", words, *parts, exposed, "})();"])


@contextmanager
def launched(guard: Guard, settings: Explore, state: Path | None = None, visible: bool = False) -> Iterator["Browser"]:
    options: dict[str, Any] = {"storage_state": _saved_state(state)} if state else {}
    with sync_playwright() as playwright:
        path = find_chromium(settings) or playwright.chromium.executable_path
        if not Path(path).exists():
            raise SlowwaveError("Chromium is not on PATH. Install it, or name it in slowwave.toml: [explore] chromium")
        sandbox = sandboxed(settings)
        try:
            chromium = playwright.chromium.launch(
                executable_path=path,
                headless=not visible,
                args=_FLAGS,
                chromium_sandbox=sandbox,
                handle_sigint=False,
                handle_sigterm=False,
            )
        except Error as error:
            hint = " A window needs a display." if visible else ""
            if sandbox and re.search(r"sandboxing failed|no usable sandbox|namespace", error.message, re.IGNORECASE):
                hint = " Its sandbox needs user namespaces. To do without it, set [explore] sandbox = false."
            raise SlowwaveError(f"{path} did not start.{hint}") from None
        context = chromium.new_context(
            viewport={"width": 1600, "height": 1200},
            service_workers="block",
            accept_downloads=False,
            reduced_motion="reduce",
            ignore_https_errors=not settings.verify_tls,
            **options,
        )
        try:
            guard.attach(chromium, context)
            context.add_init_script(_script())
            yield Browser(context, guard, settings.timeout_seconds)
        finally:
            with suppress(Error):
                context.close()  # first, so that the guard still sees what a closing page sends
                chromium.close()


def _saved_state(path: Path) -> dict[str, Any]:
    try:
        state = json.loads(path.read_text(encoding="utf-8-sig"))
    except (OSError, ValueError):
        state = None
    if not isinstance(state, dict) or not state.keys() & {"cookies", "origins"}:
        raise BadInputError(f"{path} is not a browser state. Make one with: playwright open --save-storage FILE URL")
    return state


class Browser:
    def __init__(self, context: BrowserContext, guard: Guard, timeout: float):
        self.context, self.guard, self.timeout = context, guard, timeout
        self.answers: list[tuple[str, str, int]] = []  # method, resource type and status, since `begin`
        self.user: str | None = None
        self.samples: dict[str, tuple[Sample, str]] = {}  # the records that stand for a kind, each with the kind's name
        self._under_way: set[Request] = set()
        self._endless: set[str] = set()
        self._traffic = 0
        context.set_default_timeout(timeout * 1000)
        context.on("request", self._started)
        context.on("response", self._answered)
        context.on("requestfinished", self._ended)
        context.on("requestfailed", self._ended)
        context.on("dialog", lambda dialog: dialog.accept() if dialog.type == "beforeunload" else dialog.dismiss())
        self._first = context.new_page()

    @property
    def page(self) -> Page:
        """The newest window."""
        return self.context.pages[-1] if self.context.pages else self._first

    def _started(self, request: Request) -> None:
        if request.resource_type in _AWAITED and route_of(request.url, record=True) not in self._endless:
            self._under_way.add(request)
            self._traffic += 1

    def _answered(self, response: Response) -> None:
        self.answers.append((response.request.method, response.request.resource_type, response.status))

    def _ended(self, request: Request) -> None:
        if request in self._under_way:
            self._under_way.discard(request)
            self._traffic += 1

    def begin(self) -> None:
        """Forgets the traffic so far, so that what follows can be laid to the next action."""
        self.answers.clear()
        self._under_way.clear()

    def failed_with(self) -> int | None:
        """The status of the last page that was loaded since `begin`, if it is an error."""
        pages = [status for _, type, status in self.answers if type == "document"]
        return pages[-1] if pages and pages[-1] >= 400 else None

    def close_popups(self) -> None:
        for page in self.context.pages[1:]:
            page.close()

    def visit(self, url: str) -> None:
        self.close_popups()
        try:
            self.page.goto("about:blank")  # or a change of hash alone would not load the page again
            self.begin()
            self.page.goto(url, wait_until="commit")
        except Error as error:
            if foreign := next((call for call in self.guard.blocked[-1:] if call.kind == "foreign"), None):
                raise StuckError(f"{public(url)} leads to {foreign.name}. To go there, add --allow-origin.") from None
            cause = next((word for word in error.message.split() if word.startswith("net::")), "no answer in time")
            raise StuckError(f"{public(url)} could not be opened ({cause}).") from None
        self.settle()

    def settle(self) -> None:
        """Waits until no request, short timer, animation or spinner is left."""
        began = quiet_since = time.monotonic()
        while (now := time.monotonic()) - began < self.timeout:
            traffic, states = self._traffic, [state for _, state in self._everywhere("rest()", failed="loading")]
            if self._under_way or traffic != self._traffic or "loading" in states:
                quiet_since = time.monotonic()
            elif all(now - quiet_since >= _PATIENCE.get(state, 0) for state in states):
                return
        slow = {request for request in self._under_way if request.resource_type in ("xhr", "fetch")}
        if self._under_way - slow:
            raise StuckError(f"The page did not load within {self.timeout:g} seconds.")
        self._endless |= {route_of(request.url, record=True) for request in slow}  # long polls
        self._under_way.clear()

    def _frames(self) -> Iterator[Frame]:
        for frame in self.page.frames:
            if frame.parent_frame is None:
                yield frame
            elif origin_of(frame.url) in self.guard.rules.origins or frame.url == "about:srcdoc":
                with suppress(Error):
                    if (box := frame.frame_element().bounding_box()) and min(box["width"], box["height"]) > 20:
                        yield frame

    def _everywhere(self, call: str, failed: Any = None) -> list[tuple[Frame, Any]]:
        results = []
        for frame in list(self._frames()):
            try:
                results.append((frame, frame.evaluate(f"window.__slowwave?.{call}")))
            except Error as error:
                if self.page.is_closed():
                    raise SlowwaveError("The browser was closed.") from None
                if failed is None and "context was destroyed" not in error.message and not frame.is_detached():
                    raise StuckError("The page could not be read.") from error
                results.append((frame, failed))
        return [(frame, result) for frame, result in results if result is not None]

    def ask(self, function: str, *arguments: object) -> list[tuple[Frame, Any]]:
        """What one of the scripts' functions returns in each visible frame."""
        return self._everywhere(f"{function}(...{json.dumps(arguments)})")

    def entries(self, loose: bool = False) -> list[Entry]:
        """With `loose`, plain links count too: for an application that marks nothing as a menu."""
        entries = [
            Entry(**{**e, "handle": Handle(f, e["handle"]), "expander": _held(f, e["expander"])})
            for f, found in self.ask("menus", loose)
            for e in found
        ]
        for entry in entries:
            entry.href, entry.path = entry.href and self.masked(entry.href), list(map(self._kind_of, entry.path))
        return without_user(entries, self.user)

    def masked(self, url: str) -> str:
        for sample, _ in self.samples.values():
            url = sample.masked(url)
        return url

    def _kind_of(self, label: str) -> str:
        return next((kind for sample, kind in self.samples.values() if sample.name == label), label)

    def screen(self, rows: int = 3) -> Screen:
        """The frames as one page, named after the inner frame that shows the most."""
        screens = [Screen.read(frame, found) for frame, found in self.ask("page", rows)] or [Screen(self.page.url)]
        for screen in screens:
            screen.url = self.masked(screen.url)
            for sample, kind in self.samples.values():
                if sample.contains(screen.url):
                    screen.title = "" if screen.title == sample.name else screen.title.replace(sample.name, kind)
        if dialog := next((screen for screen in screens if screen.dialog), None):
            for framed in (screen for screen in screens[1:] if screen is not dialog and _in_dialog(screen.frame)):
                dialog.take_in(framed, "field", "hidden", "tab", "button")
            return dialog
        main = max(screens[1:] or screens, key=lambda screen: len(screen.text) + 20 * len(screen.controls))
        if len(screens[0].of("field")) > len(main.controls) or (screens[0].tables and not main.controls):
            main = screens[0]  # the frame is only a preview or a widget
        for other in (screen for screen in screens if screen is not main):
            main.closers += other.closers
            main.alerts += other.alerts
            main.title = main.title or other.title
            if main is not screens[0] and other is not screens[0]:
                main.take_in(
                    other, "field", "hidden", "filter", "tab", "button"
                )  # a toolbar or a form in a frame beside it
        return main

    def element(self, handle: Handle) -> ElementHandle:
        found = handle.frame.evaluate_handle("number => window.__slowwave.element(number)", handle.number)
        element: ElementHandle | None = found.as_element()
        if element is None:
            raise StuckError("The page changed while it was being used.")
        return element

    def act(self, handle: Handle, action: str, *arguments: str) -> None:
        """Calls one of Playwright's actions on the element, then waits for the page to rest."""
        try:
            element = self.element(handle)
            if action in ("click", "dblclick", "hover"):
                self._point(element, action)
            else:
                getattr(element, action)(*arguments)
        except Error:
            raise StuckError(f"The page did not accept a {action.replace('_', ' ')}.") from None
        self.settle()

    def _point(self, element: ElementHandle, action: str) -> None:
        # The mouse goes only where this very element is on top, so nothing that covers it is pressed instead.
        if spot := element.evaluate(_SPOT):
            getattr(self.page.mouse, "move" if action == "hover" else action)(*self._on_page(element, spot))
        elif action == "click":
            element.evaluate("e => e.click ? e.click() : e.dispatchEvent(new MouseEvent('click', {bubbles: true}))")
        else:
            element.dispatch_event("mouseover" if action == "hover" else action)

    def _on_page(self, element: ElementHandle, spot: dict[str, float]) -> tuple[float, float]:
        if spot["framed"] and (box := element.bounding_box()):
            return box["x"] + spot["x"] - spot["left"], box["y"] + spot["y"] - spot["top"]
        return spot["x"], spot["y"]

    def press(self, key: str) -> None:
        try:
            self.page.keyboard.press(key)
        except Error:
            raise StuckError(f'"{key}" is not a key.') from None
        self.settle()


def _in_dialog(frame: Frame) -> bool:
    with suppress(Error):
        return bool(frame.frame_element().evaluate("e => !!e.closest('dialog, [role=dialog], [aria-modal], .modal')"))
    return False


def _held(frame: Frame, number: int | None) -> Handle | None:
    return None if number is None else Handle(frame, number)


_SPOT = """element => {
    element.scrollIntoView({ block: "nearest", inline: "nearest", behavior: "instant" });
    const { left, top, width, height } = element.getBoundingClientRect();
    const x = left + width / 2, y = top + Math.min(height / 2, 12);
    const hit = element.getRootNode().elementFromPoint(x, y);
    return element.contains(hit) ? { x, y, left, top, framed: window !== window.top } : null;
}"""
