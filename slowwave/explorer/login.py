"""Logs in: by user and password in one or two steps, by a profile's steps, or by hand."""

import time
from dataclasses import dataclass

from slowwave.explorer.browser import Browser
from slowwave.explorer.profile import PASSWORD, Access, LoginStep, Profile
from slowwave.explorer.routes import origin_of
from slowwave.explorer.screen import Handle
from slowwave.explorer.words import cue, holds, spaced, starts
from slowwave.model.errors import SlowwaveError
from slowwave.session import Progress

_HAND_SECONDS = 600


class LoginError(SlowwaveError):
    """The application wants a login that cannot be given."""


@dataclass(frozen=True)
class _Input:
    handle: Handle
    type: str
    empty: bool
    about: str


def _form(browser: Browser) -> tuple[list[_Input], list[tuple[Handle, str]]]:
    forms = browser.ask("loginForm")
    inputs = [_Input(**{**i, "handle": Handle(frame, i["handle"])}) for frame, form in forms for i in form["inputs"]]
    return inputs, [(Handle(frame, b["handle"]), b["label"]) for frame, form in forms for b in form["buttons"]]


def asks_for_login(browser: Browser) -> bool:
    inputs, buttons = _form(browser)
    passwords = sum(field.type == "password" for field in inputs)
    if passwords or not 0 < len(inputs) <= 2:
        return passwords == 1 and len(inputs) <= 4
    submits = any(spaced(label) in cue("labels.submit_login") for _, label in buttons)
    return submits and any(holds(i.about, cue("labels.user")) for i in inputs) and len(browser.entries()) < 4


def log_in(browser: Browser, user: str | None, access: Access, profile: Profile, progress: Progress) -> None:
    """From the application's first page. Each secret is tried once, so that no account gets locked."""
    guard = browser.guard
    try:
        if access.by_hand:
            return _by_hand(browser, progress)
        if user and access.password and not asks_for_login(browser):
            offered = [handle for handle, label in _form(browser)[1] if spaced(label) in cue("labels.login")]
            if offered:
                browser.act(offered[0], "click")
        if not asks_for_login(browser) and (access.state or not profile.login):
            return None
        if not (user and access.password):
            stale = "The saved browser state is no longer logged in. " if access.state else ""
            raise LoginError(
                f"{stale}The application asks for a login: give --user and set {PASSWORD}, or use --state or --by-hand."
            )
        guard.mode, guard.user, guard.password = "login", user, access.password
        if profile.login:
            _by_steps(browser, profile.login, user, access.password)
        else:
            _by_password(browser, user, access.password)
        if (status := browser.failed_with()) and status >= 500:
            raise LoginError(f"The server answered the login with {status}. Run the command again when it works.")
        if asks_for_login(browser):
            foreign = next((call.name for call in guard.blocked if call.kind == "foreign"), None)
            hint = f" If the login goes through {foreign}, add --allow-origin." if foreign else ""
            raise LoginError(f'The application did not accept the login of "{user}". Check {PASSWORD}.{hint}')
    finally:
        guard.mode, guard.user, guard.password = "read", "", ""


def _by_password(browser: Browser, user: str, password: str) -> None:
    for _ in range(2):  # the password may be asked for on a second screen
        inputs, _buttons = _form(browser)
        secret = next((field for field in inputs if field.type == "password"), None)
        plain = [field for field in inputs if field.type != "password"]
        named = [field for field in plain if holds(field.about, cue("labels.user"))] or [f for f in plain if f.empty]
        if named:
            browser.act(named[0].handle, "fill", user)
        if secret:
            browser.act(secret.handle, "fill", password)
        if not (last := secret or next(iter(named), None)):
            return
        _submit(browser, last)
        if secret:
            return


def _submit(browser: Browser, field: _Input) -> None:
    browser.begin()
    before = browser.screen().signature
    browser.act(field.handle, "press", "Enter")
    if not browser.answers and browser.screen().signature == before:
        for handle, label in _form(browser)[1]:
            if starts(label, cue("labels.submit_login")):
                browser.act(handle, "click")
                return


def _by_steps(browser: Browser, steps: list[LoginStep], user: str, password: str) -> None:
    for number, step in enumerate(steps, 1):
        inputs, buttons = _form(browser)
        if step.fill:
            found = [field.handle for field in inputs if holds(field.about, [spaced(step.fill)])]
        else:
            found = [handle for handle, label in buttons if spaced(label) == spaced(step.click or "")]
        if not found:
            raise LoginError(f'Login step {number} of the profile: the page shows no "{step.fill or step.click}".')
        if step.fill:
            browser.act(found[0], "fill", {"{user}": user, "{password}": password}.get(step.value, step.value))
        else:
            browser.act(found[0], "click")


def _by_hand(browser: Browser, progress: Progress) -> None:
    progress("Log in, in the window that has opened, and then leave it alone")
    deadline = time.monotonic() + _HAND_SECONDS
    while time.monotonic() < deadline:
        back = origin_of(browser.page.url) in browser.guard.rules.origins
        if back and not asks_for_login(browser) and not _form_only(browser) and browser.entries(loose=True):
            browser.guard.mode = "read"
            browser.settle()
            return
        browser.page.wait_for_timeout(500)
    raise LoginError("Nobody logged in within ten minutes.")


def _form_only(browser: Browser) -> bool:
    """A second factor, or a choice of provider."""
    inputs, buttons = _form(browser)
    return len(browser.entries()) < 3 and (bool(inputs) or any(holds(b, cue("requests.login")) for _, b in buttons))
