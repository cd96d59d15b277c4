"""Level 3: opens a page's tabs, filters, dialogs, blank form and one record. It types nothing."""

from collections.abc import Callable
from contextlib import suppress

from slowwave.explorer.browser import StuckError
from slowwave.explorer.containers import sample_on
from slowwave.explorer.ledger import PAGE, Body
from slowwave.explorer.login import asks_for_login
from slowwave.explorer.navigation import Navigator
from slowwave.explorer.pages import controls_of, record_controls, record_page, record_sample
from slowwave.explorer.requests import objection
from slowwave.explorer.routes import SLICED, UNADDRESSED, route_of
from slowwave.explorer.screen import Control, Row, Screen
from slowwave.explorer.walk import watch_for_side_effects
from slowwave.explorer.words import cue, holds, spaced, starts

_MOST_TABS, _MOST_SECTIONS, _MOST_DIALOGS, _ROWS_READ = 12, 8, 4, 20
Controls = dict[tuple[str, str], Body]


class Inspection:
    def __init__(self, navigator: Navigator, node: Body):
        self.navigator, self.node = navigator, node
        self.browser, self.ledger = navigator.browser, navigator.ledger
        self.page = self.ledger.items(PAGE)[node["page"]].body
        self._tab_with_rows: str | None = None
        # Of the page being surveyed: the buttons pressed, and the controls that its tabs and dialogs showed.
        self._pressed: set[str] = set()
        self._elsewhere: set[tuple[str, str]] = set()

    def run(self) -> None:
        first = self._reopen()
        self._sample(self.page, first)
        self._survey(self.page, first)
        if not first.dialog and self.page["type"] != "form":
            if self._new_button(first):
                self._blank_form()
            opened = bool(_first_record(first) or self._tab_with_rows) and self._one_record()
            if not (opened or self._new_button(first)) and any(map(_is_switch, first.of("button"))):
                self._form_view()
        self.navigator.tidy()

    def _reopen(self) -> Screen:
        self.navigator.tidy()
        self.navigator.open(self.node)
        screen = self.browser.screen(_ROWS_READ)
        if (screen.type, screen.title) != (self.page["type"], self.page["title"]) and asks_for_login(self.browser):
            raise StuckError("The page asks for a login.")
        return screen

    def _click(self, target: Control | Row, before: Screen, action: str = "click") -> Screen:
        self.browser.begin()
        if isinstance(target, Control) and target.opens == "list":
            first = self.browser.element(target.handle).evaluate("list => list.options[1].label")
            self.browser.act(target.handle, "select_option", first)
        else:
            self.browser.act(target.handle, action)
        after = self.browser.screen(_ROWS_READ)
        watch_for_side_effects(self.navigator, before, after)
        return after

    def _safe(self, control: Control) -> bool:
        return control.enabled and not self.navigator.refusal(control)

    def _sample(self, page: Body, screen: Screen) -> None:
        record_sample(self.ledger, page, screen, self.ledger.session.settings.explore.sample_rows)

    def _survey(self, page: Body, screen: Screen) -> None:
        controls, hidden = controls_of(screen), controls_of(screen, hidden=True)
        self._pressed, self._elsewhere = set(), set()
        screen = self._tabs(page, self._unfold(page, screen, controls), controls)
        self._overlays(page, screen, controls)
        unseen = {key: field for key, field in hidden.items() if key not in {*controls, *self._elsewhere}}
        record_controls(self.ledger, page, controls | unseen)

    def _unfold(self, page: Body, screen: Screen, controls: Controls) -> Screen:
        """Opening one panel may close another, so each is read while it shows."""
        done: set[str] = set()
        for _ in range(_MOST_SECTIONS if screen.of("field") else 0):
            folded = (b for b in screen.of("button") if b.opens == "section" and b.label not in done and self._safe(b))
            if not (button := next(folded, None)):
                break
            done.add(button.label)
            after = self._click(button, screen)
            if after.dialog and not screen.dialog:
                self.navigator.dismiss(after)
                after = self.browser.screen(_ROWS_READ)
            controls |= controls_of(after) | controls
            screen = self._overlays(page, after, controls)
        return screen

    def _tabs(self, page: Body, screen: Screen, controls: Controls) -> Screen:
        tabs = screen.of("tab")
        done, alike = {tab.label for tab in tabs if tab.selected} or {tab.label for tab in tabs[:1] if not tab.href}, 0
        for _ in range(_MOST_TABS):
            left = [t for t in screen.of("tab") if t.label not in done and self._safe(t) and not self._leaves(t, page)]
            # A list's tabs are mostly slices of it: the one for all rows, and one more, are enough to tell.
            left.sort(key=lambda tab: spaced(tab.label) not in cue("labels.every"))
            if not left or (page["type"] == "list" and alike == 2):
                break
            done.add(label := left[0].label)
            was_dialog, screen = screen.dialog, self._click(left[0], screen)
            if screen.dialog != was_dialog:
                self.navigator.dismiss(screen)
                screen = self.browser.screen(_ROWS_READ)
                continue
            shown = controls_of(screen)
            self._elsewhere |= shown.keys()
            own = {key: control for key, control in shown.items() if key not in controls}
            for key in shown.keys() & controls.keys():
                controls[key]["values"] += shown[key]["values"]
            if page is self.page and not self._tab_with_rows and screen.table and screen.table.rows:
                self._tab_with_rows = label
                self._sample(page, screen)
            if any(kind != "button" for kind, _ in own):
                where = {"route": page["route"], "type": page["type"], "tab": label, "opened_by": label}
                record_controls(self.ledger, record_page(self.ledger, screen, label, parent=page, **where), own)
            else:
                alike += 1
        return screen

    def _overlays(self, page: Body, screen: Screen, controls: Controls) -> Screen:
        """Filter panels, and buttons that say they open a dialog."""
        done = self._pressed
        for _ in range(0 if screen.dialog else _MOST_DIALOGS):
            filters = [b for b in screen.of("button") if spaced(b.label) in cue("labels.filters")]
            dialogs = [b for b in screen.of("button") if b.opens == "dialog" and not b.makes]
            if not (button := next((b for b in filters + dialogs if b.label not in done and self._safe(b)), None)):
                break
            done.add(button.label)
            before, screen = controls_of(screen), self._click(button, screen)
            appeared = {key: control for key, control in controls_of(screen).items() if key not in before}
            if button in filters:
                inputs = {name: c for (kind, name), c in appeared.items() if kind in ("field", "filter")}
                controls |= {("filter", name): control | {"control": "filter"} for name, control in inputs.items()}
            elif screen.dialog:
                where = {"route": page["route"], "opened_by": button.label}
                dialog = record_page(self.ledger, screen, button.label, parent=page, **where)
                record_controls(self.ledger, dialog, controls_of(screen))
                self._elsewhere |= appeared.keys()
            if screen.dialog:
                self.navigator.dismiss(screen)
                screen = self.browser.screen(_ROWS_READ)
        return screen

    def _leaves(self, tab: Control, page: Body) -> bool:
        """Some tabs are links to the blank form, or back to the list."""
        others = {known["route"] for known in self.ledger.all(PAGE)} - {page["route"]}
        return tab.makes or (tab.href is not None and route_of(tab.href) in others)

    def _new_button(self, screen: Screen) -> Control | None:
        return next(filter(self._safe, screen.makers(self.page["title"])), None)

    def _blank_form(self) -> None:
        listing = self._reopen()
        if button := self._new_button(listing):
            self._enter(listing, lambda: self._past_choice(listing, button), button.label, record=False)

    def _past_choice(self, listing: Screen, button: Control) -> Screen:
        """Some applications first ask which type to make. The first stands for all."""
        before = {entry.href for entry in self.browser.entries()} if button.opens == "menu" else None
        screen = self._click(button, listing)
        if _new_fields(listing, screen):
            return screen
        if screen.url == listing.url:  # the types may drop from the button
            dropped = [e for e in self.browser.entries() if e.href and e.href not in before] if before else []
            choices = [Control(e.handle, "link", e.label) for e in dropped if not self.navigator.refusal(e)]
            return self._click(choices[0], screen) if choices else screen
        makers = (c for c in screen.of("link", "button") if c.href and holds(route_of(c.href), cue("labels.new")))
        choice = next((c for c in makers if c.href != screen.url and self._safe(c)), None)
        return self._click(choice, screen) if choice else screen

    def _form_view(self) -> None:
        """With no row that opens a form, and no right to make one, a list may still switch to its form."""
        listing = self._reopen()
        if (row := _first_record(listing)) and not row.href:
            listing = self._click(row, listing)  # this selects it
        if button := next((b for b in listing.of("button") if _is_switch(b) and self._safe(b)), None):
            self._enter(listing, lambda: self._click(button, listing), button.label, record=True)

    def _one_record(self) -> bool:
        listing = self._reopen()
        if not _first_record(listing):
            tab = next((tab for tab in listing.of("tab") if tab.label == self._tab_with_rows), None)
            listing = self._click(tab, listing) if tab else listing
        if not (row := _first_record(listing)):
            return False
        if row.href and objection(self.browser.guard.rules.judge("GET", row.href)):
            return False
        if row.href and self.browser.guard.way_out(row.href):
            return False
        if row.link and starts(row.link, [*cue("labels.destructive"), *cue("labels.acting")]):
            return False

        def open_row() -> Screen:
            screen = self._click(row, listing)
            if not row.href and not _new_fields(listing, screen):
                with suppress(StuckError):
                    return self._click(row, listing, "dblclick")
            return screen

        return self._enter(listing, open_row, "a row", record=True)

    def _enter(self, listing: Screen, go: Callable[[], Screen], opened_by: str, record: bool) -> bool:
        screen = go()
        failed = any(type == "document" and status >= 400 for _, type, status in self.browser.answers)
        if failed or not _new_fields(listing, screen):
            return False
        type = "dialog" if screen.dialog else "detail" if record else "form"
        route = self.page["route"]
        if not (UNADDRESSED in route or screen.dialog):
            route = "".join([route_of(screen.url, record=True), *route.partition(SLICED)[1:]])
        of_entries = {page["route"] for page in self.ledger.all(PAGE) if not page["parent"]} - {self.page["route"]}
        if route in of_entries:  # an entry of the menu opens this form too, and a page has only one parent
            route += f"{SLICED}{spaced(opened_by)}"
        known: Body = {"type": type, "record": record, "opened_by": opened_by}
        self._survey(record_page(self.ledger, screen, opened_by, route=route, parent=self.page, **known), screen)
        return True


def _is_switch(button: Control) -> bool:
    return spaced(button.label) in cue("labels.switch")


def _first_record(listing: Screen) -> Row | None:
    """A row of its table, or else a card."""
    if listing.table and listing.table.rows:
        return listing.table.rows[0]
    card = sample_on(listing)
    return Row(card.handle, [], card.href, card.name) if card else None


def _new_fields(before: Screen, after: Screen) -> bool:
    return bool({c.label for c in after.of("field")} - {c.label for c in before.of("field")})
