"""Gets to a known menu entry from wherever the browser is, and clears away what a step left open."""

from collections.abc import Iterator
from contextlib import contextmanager

from slowwave.explorer.area import area_of
from slowwave.explorer.browser import Browser, StuckError, launched
from slowwave.explorer.containers import sample_on
from slowwave.explorer.guard import Guard
from slowwave.explorer.ledger import APP, MENU, Body, Ledger
from slowwave.explorer.login import LoginError, asks_for_login, log_in
from slowwave.explorer.menus import same_reach
from slowwave.explorer.profile import Access, Profile
from slowwave.explorer.requests import Rules, objection
from slowwave.explorer.routes import origin_of, route_of
from slowwave.explorer.screen import Control, Entry, Screen
from slowwave.explorer.words import cue, spaced, starts

_MOST_DIALOGS = 6


class ExpiredError(LoginError):
    """The login was good, and no longer is."""


@contextmanager
def logged_in(ledger: Ledger, access: Access) -> Iterator["Navigator"]:
    [site] = ledger.all(APP)
    profile, url = Profile.model_validate(site["profile"]), access.url or site["url"]
    guard = Guard(Rules(frozenset({origin_of(url), *profile.origins}), profile.reads, profile.never))
    # A password that is also a plain word, such as "admin", cannot be told from the application's own words.
    if access.password and len(access.password) >= 8 and not access.password.isalpha():
        ledger.secrets.add(access.password)
    ledger.session.progress("Starting the browser")
    with launched(guard, ledger.session.settings.explore, access.state, visible=access.by_hand) as browser:
        guard.mode = "person" if access.by_hand else "read"
        browser.visit(url)
        log_in(browser, site["user"], access, profile, ledger.session.progress)
        values = (cookie.get("value", "") for cookie in browser.context.cookies())
        ledger.secrets |= {value for value in values if len(value) >= 12 and not value.isalpha()}
        browser.user = site["user"]
        yield Navigator(browser, ledger, profile, url)


def leaving(path: str) -> str:
    return f'it leaves the application for {path}. To follow it, add that to "paths" in a profile'


class Navigator:
    def __init__(self, browser: Browser, ledger: Ledger, profile: Profile, named: str):
        self.browser, self.ledger, self.profile = browser, ledger, profile
        self.start = browser.page.url
        self.trail: list[str] = []  # the path of the entry used last, which decides the section on show
        self.tidy()
        self.loose = sum(entry.region == "menu" and not entry.brand for entry in browser.entries()) < 3
        links = [link for _, found in browser.ask("links") for link in found]
        self.folders = [area_of(named, self.start, links), *profile.paths]
        browser.guard.home = origin_of(named)

    @contextmanager
    def confined(self) -> Iterator[None]:
        """Exploring stays within the application. The steps that a person states may lead anywhere on its site."""
        self.browser.guard.folders = self.folders
        try:
            yield
        finally:
            self.browser.guard.folders = ["/"]

    def home(self) -> None:
        self.browser.visit(self.start)
        self.trail = []
        if asks_for_login(self.browser):
            raise ExpiredError("The login has expired.")
        self.tidy(reload=False)

    def node_at(self, path: list[str]) -> Body | None:
        return next((n for n in self.ledger.all(MENU) if n["path"] == path and n["present"]), None)

    def refusal(self, entry: Entry | Control) -> tuple[str, str] | None:
        """Why this must not be clicked: a type of entry, and a reason. The guard at the network stands behind it."""
        rules = self.browser.guard.rules
        if entry.href and not entry.href.startswith("http"):
            return "external", "it leaves the browser"
        call = objection(rules.judge("GET", entry.href)) if entry.href else None
        if call and call.kind == "foreign":
            return "external", f"it leads to another origin, {call.name}"
        if (call and call.kind == "logout") or starts(entry.label, cue("requests.logout")):
            return "action", "it logs out"
        if spaced(entry.label) in cue("labels.login"):
            return "action", "it logs in"
        if entry.href and (way_out := self.browser.guard.way_out(entry.href)):
            return "external", leaving(way_out.name)
        if spaced(entry.label) in map(spaced, self.profile.skip):
            return "action", "the profile skips it"
        if call or entry.sends or starts(entry.label, cue("labels.destructive")):
            return "action", "it may change data"
        if entry.submits:
            return "action", "it submits a form"
        return ("download", "it is a download") if isinstance(entry, Entry) and entry.download else None

    def reach(self, node: Body) -> Entry:
        if entry := self._uncover(node):
            return entry
        self.home()
        if entry := self._uncover(node):
            return entry
        for entry in self.browser.entries(node["loose"]):
            if entry.href and route_of(entry.href) == node["href"] and entry.path[:-1] == node["layout"][:-1]:
                raise StuckError(
                    f'The entry is no longer in the menu, but "{entry.label}" leads to the same address. '
                    "The next round of `slowwave explore` will follow the change."
                )
        raise StuckError("The entry is no longer in the menu.")

    def open(self, node: Body) -> Screen:
        entry = self.reach(node)
        if refusal := self.refusal(entry):
            raise StuckError(f"The entry is not opened, because {refusal[1]}.")
        self.use(entry, node, "click")
        return self.browser.screen()

    def use(self, entry: Entry, node: Body, how: str) -> None:
        """`how` is hover, expand or click."""
        if how == "expand" and entry.expander:
            self.browser.act(entry.expander, "click")
        else:
            self.browser.act(entry.handle, how)
        if how == "click" or node["path"][:1] == self.trail[:1]:
            self.trail = node["path"]

    def visible(self, node: Body, section_known: bool = False) -> Entry | None:
        if node.get("sample"):
            return self._sample(node)
        entries = self.browser.entries(node["loose"])
        placed = [entry for entry in entries if entry.path == node["layout"] and same_reach(entry, node)]
        if node["href"]:
            same = [e for e in entries if e.href and e.label == node["path"][-1] and route_of(e.href) == node["href"]]
            if same:
                return next((entry for entry in same if entry in placed), same[0])
        # Two sections may each have an entry of this name.
        section = node["path"][: node["section"]]
        if not placed or not (section_known or self.trail[: len(section)] == section):
            return None
        return placed[-1 if section else 0]

    def _sample(self, node: Body) -> Entry | None:
        sample = sample_on(self.browser.screen()) if self.trail == node["path"][:-1] else None
        if not sample or sample.route != node["href"]:
            return None
        self.browser.samples[sample.folder] = sample, node["path"][-1]
        return sample.entry(node["path"][-1])

    def _uncover(self, node: Body, depth: int = 0) -> Entry | None:
        if entry := self.visible(node):
            return entry
        for path in dict.fromkeys((tuple(node["path"][:-1]), tuple(node["shown_by"]))):
            if depth > 20 or not (opener := self.node_at(list(path))):
                continue
            for how in ("hover", "expand", "click"):
                if not (above := self._uncover(opener, depth + 1)):
                    break
                if how == "hover" and (entry := self.visible(node)):
                    return entry  # it came into view together with its parent
                if self._would_help(above, how):
                    self.use(above, opener, how)
                    if entry := self.visible(node, section_known=how != "hover" or not opener["page"]):
                        return entry
        return None

    def _would_help(self, entry: Entry, how: str) -> bool:
        if how == "hover":
            return not entry.in_tree and entry.region != "record"
        return not self.refusal(entry) and (entry.expander is not None if how == "expand" else not entry.inert)

    def tidy(self, reload: bool = True) -> None:
        """Closes popups, dialogs and a workspace's tabs. What will not close is left behind by loading the start."""
        self.browser.close_popups()
        seen: set[str] = set()
        for _ in range(_MOST_DIALOGS):
            screen = self.browser.screen(rows=0)
            if screen.dialog:
                self.dismiss(screen, again=screen.signature in seen)
            elif screen.closers and screen.signature not in seen:
                self.browser.act(screen.closers[-1], "click")
            else:
                return
            seen.add(screen.signature)
        if reload:
            self.home()

    def dismiss(self, dialog: Screen, again: bool = False) -> None:
        buttons = {spaced(button.label): button for button in dialog.of("button") if button.enabled}
        # "OK" agrees to nothing only where there is nothing else to choose.
        notice = len(buttons) == 1 and not dialog.of("field")
        ways_out = [*cue("labels.dismiss"), *(cue("labels.acknowledge") if notice else ())]
        button = next((buttons[label] for label in ways_out if label in buttons and not buttons[label].sends), None)
        if button and not again:
            self.browser.act(button.handle, "click")
        else:
            self.browser.press("Escape")
