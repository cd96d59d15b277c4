"""Levels 1 and 2: the top of the menu, then every entry and the type of page that it opens."""

from collections import defaultdict

from slowwave.explorer.browser import StuckError
from slowwave.explorer.changes import note_change, reconcile_menu, shown
from slowwave.explorer.containers import sample_on
from slowwave.explorer.ledger import MENU, OBSTACLE, PAGE, Body
from slowwave.explorer.login import asks_for_login
from slowwave.explorer.lookalikes import menu_entries, without_pictures
from slowwave.explorer.menus import MenuTree
from slowwave.explorer.navigation import Navigator, leaving
from slowwave.explorer.pages import record_page
from slowwave.explorer.rounds import Round
from slowwave.explorer.routes import ANY_RECORD, SLICED, UNADDRESSED, route_of
from slowwave.explorer.screen import Entry, Screen
from slowwave.explorer.words import cue, holds, spaced
from slowwave.text.key_stems import singular

_REDIRECTS = (301, 302, 303, 307, 308)
_AWAY = ("foreign", "outside")


class SideEffectError(Exception):
    """A step that should only have read seems to have changed something."""


def watch_for_side_effects(navigator: Navigator, before: Screen, after: Screen) -> None:
    if any(status == 201 for _, _, status in navigator.browser.answers):
        raise SideEffectError("the server answered 201 Created")
    for alert in set(after.alerts) - set(before.alerts):
        brief = len(alert) < 160 and not holds(alert, cue("labels.unchanged"))
        if brief and (word := holds(alert, cue("labels.changed"))):
            raise SideEffectError(f'a notice said "{word}"')


class Walk:
    def __init__(self, navigator: Navigator, round: Round):
        self.navigator, self.round = navigator, round
        self.browser, self.ledger = navigator.browser, round.ledger
        self.tree = MenuTree(self.ledger, {job["subject"] for job in round.jobs("open")})
        self._sampled = {node["href"] for node in self.tree.seen.values()}

    def start(self, job: Body) -> None:
        entries = self.browser.entries(self.navigator.loose)
        if sectional := self._sectional(entries):
            entries = [entry for entry in entries if (entry.label, entry.href) not in sectional]
        if self.round.state["level"] == 1:
            entries = [entry for entry in entries if len(entry.path) == 1]
        self._queue(self.tree.adopt(entries))
        if not self.tree.seen:
            raise StuckError("The first page shows no menu.")
        self.round.add("leftovers")
        self.round.add("compare")

    def _sectional(self, entries: list[Entry]) -> set[tuple[str, str | None]]:
        """The first page often shows the menu of one section. It is told by going away when another is opened."""
        bars: defaultdict[tuple[int, int], list[Entry]] = defaultdict(list)
        for entry in entries:
            if entry.region != "loose" and not entry.brand:
                bars[id(entry.handle.frame), entry.group].append(entry)
        if len(bars) < 2:
            return set()
        main, *others = sorted(bars.values(), key=lambda bar: (_sections(self.navigator, bar) == [], bar[0].top))
        gone: set[tuple[str, str | None]] = set()
        for label in _sections(self.navigator, main)[:2]:
            if opener := next((e for e in self.browser.entries() if e.path == [label]), None):
                self.browser.act(opener.handle, "click")
                now_shown = {(e.label, e.href) for e in self.browser.entries()}
                for bar in others if (opener.label, opener.href) in now_shown else ():
                    keys = {(e.label, e.href) for e in bar}
                    tops = {(e.label, e.href) for e in bar if len(e.path) == 1}
                    gone |= keys if len(tops & now_shown) <= len(tops) / 2 else set()
        if _sections(self.navigator, main):
            self.navigator.home()
        return gone - {(entry.label, entry.href) for entry in main}

    def leftovers(self, job: Body) -> None:
        """Entries of the first page that turned out to belong to no section."""
        self.navigator.home()
        self._queue(self.tree.adopt(self.browser.entries(self.navigator.loose), stale=True))

    def compare(self, job: Body) -> None:
        jobs = self.round.jobs("open")
        unsure = {job["subject"] for job in jobs if job["status"] != "done"}
        unsure |= {obstacle["ref"] for obstacle in self.ledger.all(OBSTACLE) if obstacle["open"]}
        seen = {job["subject"] for job in jobs}
        reconcile_menu(self.ledger, seen, unsure & seen)

    def _queue(self, nodes: list[Body]) -> None:
        for node in nodes:
            self.round.add("open", node["ref"], node["path"])

    def open(self, job: Body) -> None:
        node = self.ledger.items(MENU)[job["subject"]].body
        entry = self.navigator.reach(node)
        if refusal := self.navigator.refusal(entry):
            return self._unopened(node, *refusal)
        if entry.inert or node.get("sample"):
            return self._opened(node, "group")
        before = self.browser.screen(rows=0)
        self.browser.begin()
        self.browser.guard.blocked.clear()
        for how in ("hover", "expand"):
            if not self.tree.children(node) and (entry.expander if how == "expand" else not entry.in_tree):
                self.navigator.use(entry, node, how)
                self._look_for_menus(node, before)
                entry = self.navigator.reach(node)
        self.navigator.use(entry, node, "click")
        screen = self.browser.screen(rows=0)
        self._check(before, screen)
        if not self.browser.failed_with():
            hub = self.navigator.loose and screen.type == "page" and len(node["path"]) < 4
            self._look_for_menus(node, screen, hub, new_page=screen.url != before.url)
        self._conclude(node, entry, before, screen)
        if self.ledger.items(MENU)[node["ref"]].body["page"] and ANY_RECORD not in screen.url and not screen.dialog:
            self._look_in_a_record(node)
        return self.navigator.tidy()

    def _look_in_a_record(self, node: Body) -> None:
        """Opens one record of each kind that a list links to. A menu found there is recorded under the kind."""
        listing = self.browser.screen()
        sample, known = sample_on(listing), {other["href"] for other in self.tree.seen.values()}
        if not sample or sample.route in self._sampled or route_of(sample.href) in known:
            return
        *first, last = node["path"][-1].split()
        kind = " ".join([*first, singular(last)])
        kind += " (one)" if (*node["path"], kind) in self.tree.seen else ""
        if self.navigator.refusal(sample.entry(kind)):
            return
        self._sampled.add(sample.route)
        self.browser.begin()
        self.browser.act(sample.handle, "click")
        self.navigator.trail = []
        watch_for_side_effects(self.navigator, listing, self.browser.screen(rows=0))
        if sample.own_menu(self.browser.entries()):
            self.browser.samples[sample.folder] = sample, kind
            container = self.tree.adopt_sample(sample.entry(kind), node)
            own = menu_entries(sample.own_menu(self.browser.entries()), sample.masked(self.browser.page.url))
            self._queue([container, *self.tree.adopt(own, container)])
            self.navigator.trail = container["path"]
        else:
            self.navigator.home()  # or the record's links would be taken for the next entry's

    def _check(self, before: Screen, screen: Screen) -> None:
        watch_for_side_effects(self.navigator, before, screen)
        refused = any(status == 401 for _, _, status in self.browser.answers)
        if not refused and not 0 < len(screen.of("field")) <= 5:
            return
        if refused or (asks_for_login(self.browser) and (screen.dialog or not self._shows_menu())):
            raise StuckError("The page asks for a login.")

    def _shows_menu(self) -> bool:
        return sum(tuple(entry.path) in self.tree.seen for entry in self.browser.entries()) > 1

    def _look_for_menus(self, node: Body, screen: Screen, hub: bool = False, new_page: bool = False) -> None:
        entries = self.browser.entries(hub)
        usable = without_pictures(entries)
        entries = [e for e in entries if e in usable or (e.fresh and not new_page)]  # a popup may be mere text too
        own = {tuple(n["layout"][:1]) for n in self.tree.seen.values()}
        # A page's own header is not a menu, though what drops from the application's header is.
        banners = {(e.handle.frame, e.group) for e in entries if e.region == "banner" and tuple(e.path) in own}
        entries = [e for e in entries if e.region != "banner" or (e.handle.frame, e.group) in banners]
        real = menu_entries(entries, screen.url)
        self._queue(self.tree.adopt([e for e in entries if tuple(e.path[:1]) in own or e in real], node))

    def _conclude(self, node: Body, entry: Entry, before: Screen, screen: Screen) -> None:
        blocked = next((call for call in self.browser.guard.blocked if call.kind not in _AWAY), None)
        outside = next((call for call in self.browser.guard.blocked if call.kind == "outside"), None)
        foreign = next((call for call in self.browser.guard.blocked if call.kind == "foreign"), None)
        loaded = any(type == "document" and status not in _REDIRECTS for _, type, status in self.browser.answers)
        already_there = entry.href is not None and route_of(entry.href) == route_of(screen.url)
        moved = screen.signature != before.signature or loaded or already_there
        notice = screen.dialog and not screen.tables and not screen.of("field")
        is_group = bool(self.tree.children(node))
        if status := self.browser.failed_with():
            if status >= 500:
                raise StuckError(f"The server answered {status}.")
            self._unopened(node, "error", f"the server answered {status}")
        elif is_group and (not moved or (entry.toggle and screen.url == before.url and not loaded)):
            self._opened(node, "group")
        elif outside and (not moved or not screen.url.startswith("http")):
            self._unopened(node, "external", leaving(outside.name))
        elif blocked and (not moved or notice):
            self._unopened(node, "action", f"it needs a request that was blocked: {blocked.name}")
        elif foreign and (not moved or not screen.url.startswith("http")):
            self._unopened(node, "external", f"it leads to another origin, {foreign.name}")
        elif moved or spaced(screen.title) == spaced(entry.label):
            page = record_page(self.ledger, screen, entry.label, route=self._route(entry, screen, loaded))
            self._opened(node, page["type"], page)
        elif entry.expander or entry.toggle:
            self._opened(node, "group")  # with nothing in it for this role
        else:
            raise StuckError("Nothing happened when it was clicked.")

    def _route(self, entry: Entry, screen: Screen, loaded: bool) -> str:
        """Where the address does not tell pages apart, a name is added to it."""
        title = screen.title or entry.label
        if screen.dialog:  # it opens over any page, and its title may be a mere prompt
            route, name = "/", entry.label
        elif screen.url == self.navigator.start and not (entry.href or loaded):
            return f"{route_of(screen.url)}{UNADDRESSED}{spaced(title)}"
        else:
            route, name = route_of(screen.url), title
        apart = f"{route}{SLICED}{spaced(name)}"
        done = {job["subject"] for job in self.round.jobs("open") if job["status"] == "done"}
        taken = {node["page"] for node in self.ledger.all(MENU) if node["ref"] in done}
        for page in self.ledger.all(PAGE):
            differs = page["dialog"] == title if screen.dialog else screen.title and page["title"] != title
            if page["route"] == apart or (page["route"] == route and page["ref"] in taken and differs):
                return apart
        return route

    def _opened(self, node: Body, type: str, page: Body | None = None) -> None:
        if page and node["page"] not in (None, page["ref"]):
            note_change(self.ledger, "redirected", [node["ref"]], f'"{shown(node["path"])}" now opens another page.')
        self.ledger.put(MENU, node["ref"], type=type, page=page and page["ref"])
        self.round.clear(node["ref"])

    def _unopened(self, node: Body, type: str, why: str) -> None:
        self.ledger.put(MENU, node["ref"], type=type)
        self.round.obstruct(node["ref"], f"Not opened: {why}.", passing=type == "error")


def _sections(navigator: Navigator, bar: list[Entry]) -> list[str]:
    """The labels of a bar's entries that may each open a section."""
    parents = {entry.path[0] for entry in bar if len(entry.path) > 1}
    plain = [e for e in bar if len(e.path) == 1 and not (e.toggle or e.in_tree or navigator.refusal(e))]
    labels = [entry.label for entry in plain if entry.label not in parents]
    return labels if len(labels) > 1 else []
