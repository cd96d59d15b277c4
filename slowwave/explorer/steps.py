"""Carries out steps in the browser, and checks what they lead to. Only the interface is used, never its requests."""

from dataclasses import dataclass, field
from typing import Any

from slowwave.explorer.browser import StuckError
from slowwave.explorer.changes import shown, slot
from slowwave.explorer.contracts import Expectation, Step
from slowwave.explorer.ledger import Body
from slowwave.explorer.menus import node_by_path
from slowwave.explorer.navigation import Navigator
from slowwave.explorer.repairs import mark, traits
from slowwave.explorer.routes import route_of
from slowwave.explorer.screen import Control, Handle, Screen, Table
from slowwave.explorer.words import cue, spaced
from slowwave.model.item import to_json
from slowwave.text.names import name_key

Rows = list[dict[str, str]]
_ALL_ROWS, _MOST_SCROLLS = 100_000, 200


@dataclass
class Performance:
    """One run of some steps, and what it gathers."""

    navigator: Navigator
    output: dict[str, Any] = field(default_factory=dict)
    filters: dict[str, str] = field(default_factory=dict)
    gaps: list[str] = field(default_factory=list)
    checks: list[Body] = field(default_factory=list)
    depends: set[str] = field(default_factory=set)
    traits: dict[str, Body] = field(default_factory=dict)  # of the controls used, by the marks of their labels
    missing: tuple[str, list[Control]] | None = None  # the first label that matched nothing, and what was there
    entry: Body | None = None
    pages_read: int = 0
    _collected: Rows | None = None

    def screen(self) -> Screen:
        return self.navigator.browser.screen(_ALL_ROWS)

    def do(self, step: Step) -> None:
        """Raises StuckError if the step cannot be done, or is an expectation that does not hold."""
        if step.expect:
            if not self.holds(step.expect):
                failed = next(check for check in reversed(self.checks) if not check["passed"])
                raise StuckError(f"Expected {failed['expected']}; saw {failed['observed']}.")
        else:
            self._collected = None
            getattr(self, f"_{step.action}")(step)

    def _open(self, step: Step) -> None:
        if not (node := node_by_path(self.navigator.ledger, step.open or [])):
            raise StuckError(f'This role\'s menu has no "{shown(step.open or [])}", as far as it has been explored.')
        self.navigator.tidy()
        self.navigator.open(node)
        self.entry = node
        self.depends.add(node["ref"])

    def _matching(self, screen: Screen, label: str, *kinds: str) -> list[Control]:
        self.depends.add(slot(self.navigator.ledger, route_of(screen.url), label))
        for kind in kinds:
            if found := [c for c in screen.of(kind) if name_key(label) in (name_key(c.label), c.name)]:
                self.depends.add(slot(self.navigator.ledger, route_of(screen.url), found[0].label))
                self.traits[mark(label)] = traits(found[0], screen.of(*kinds))
                return found
        self.missing = self.missing or (label, screen.of(*kinds))
        return []

    def _control(self, step: Step, *kinds: str) -> Control:
        label = getattr(step, step.action)
        screen = self.screen()
        if "entry" in kinds:  # a record's own menu can be reached in no other way
            entries = self.navigator.browser.entries()
            screen.controls += [Control(e.handle, "entry", e.label, href=e.href) for e in entries if not e.inert]
        found = self._matching(screen, label, *kinds)
        if step.nth:
            found = found[step.nth - 1 if step.nth > 0 else step.nth :][:1] if abs(step.nth) <= len(found) else []
        if not found:
            raise StuckError(f'The page has no {kinds[0]} "{label}".')
        usable = [control for control in found if control.enabled or step.read]
        if step.write and len(usable) > 1:
            raise StuckError(f'{len(usable)} buttons are labelled "{label}". Say which one writes, with "nth".')
        if not usable:
            raise StuckError(f'The {kinds[0]} "{label}" is disabled.')
        return usable[0]

    def _tab(self, step: Step) -> None:
        self.navigator.browser.act(self._control(step, "tab").handle, "click")
        self.filters["tab"] = step.tab or ""

    def _click(self, step: Step) -> None:
        self.navigator.browser.act(self._control(step, "button", "link", "choice", "tab", "entry").handle, "click")

    def _press(self, step: Step) -> None:
        self.navigator.browser.press(step.press or "")

    def _read(self, step: Step) -> None:
        self.output[step.read or ""] = self._control(step, "field").value

    def _row(self, step: Step) -> None:
        before = self.screen()
        rows = [row for table in before.tables for row in table.rows]
        if not (row := next((r for r in rows if name_key(step.row or "") in map(name_key, r.cells)), None)):
            raise StuckError("No row has that text.")
        self.navigator.browser.act(row.handle, "click")
        if not row.href and len(self.screen().of("field")) == len(before.of("field")):
            self.navigator.browser.act(row.handle, "dblclick")

    def _fill(self, step: Step) -> None:
        control, browser, value = self._input(step), self.navigator.browser, step.value or ""
        if control.options or control.type == "select":
            self._select(control, value)
        elif control.type in ("checkbox", "radio", "switch"):
            if control.value != value.lower():
                browser.act(control.handle, "click")
        else:
            browser.act(control.handle, "fill", value)

    def _input(self, step: Step) -> Control:
        control = self._control(step, "field", "filter")
        if control.type == "password":
            raise StuckError("Steps do not type passwords.")
        if control.kind == "filter":
            self.filters[control.label] = step.value or ""
        else:
            self.depends.add(slot(self.navigator.ledger, route_of(self.navigator.browser.page.url), ""))
        return control

    def _select(self, control: Control, value: str) -> None:
        browser = self.navigator.browser
        if control.type == "select":
            for label in browser.element(control.handle).evaluate("e => [...e.options].map(o => o.label)"):
                if name_key(label) == name_key(value):
                    return browser.act(control.handle, "select_option", label)
        else:  # one of a group of radio buttons or check boxes
            for box in self._matching(self.screen(), control.label, control.kind):
                if name_key(value) in map(name_key, box.options):
                    return browser.act(box.handle, "click") if box.value != "true" else None
        raise StuckError(f'"{control.label}" does not offer that value.')

    def _choose(self, step: Step) -> None:
        control, browser, value = self._input(step), self.navigator.browser, step.value or ""
        if control.options or control.type == "select":
            return self._select(control, value)
        browser.act(control.handle, "click")
        if not browser.ask("withText", value):
            browser.act(control.handle, "fill", "")
            browser.act(control.handle, "type", " ".join(value.split()))  # a line break would press Enter
        for frame, number in browser.ask("withText", value)[:1]:
            return browser.act(Handle(frame, number), "click")
        raise StuckError(f'"{control.label}" does not suggest that value.')

    def _collect(self, step: Step) -> None:
        rows: Rows = []
        last: Rows | None = None
        for _ in range(step.max_pages):
            screen, table = self._whole_table()
            page = [table.record(row) for row in table.rows] if table else []
            if page == last:
                self.gaps.append("The next page showed the same rows, so collecting stopped.")
                break
            rows, last = rows + page, page
            self.pages_read += 1
            self.depends |= {slot(self.navigator.ledger, route_of(screen.url), c) for row in page[:1] for c in row}
            labels = [spaced(step.next)] if step.next else cue("labels.next")
            # Of several, the pager is the last: one above it steps through records.
            pagers = [control for control in screen.of("button", "link") if spaced(control.label) in labels]
            if not pagers or not pagers[-1].enabled:
                break
            self.navigator.browser.act(pagers[-1].handle, "click")
        else:
            self.gaps.append(f"Collecting stopped after {step.max_pages} pages, and there are more.")
        self.output[step.collect or ""] = self._collected = rows

    def _whole_table(self) -> tuple[Screen, Table | None]:
        """Some tables add rows as they are scrolled, or on "More"."""
        screen, browser = self.screen(), self.navigator.browser
        for _ in range(_MOST_SCROLLS):
            if not (table := screen.table) or not table.rows:
                break
            browser.act(table.rows[-1].handle, "hover")
            screen = self.screen()
            more = [
                b for b in screen.of("button") if b.enabled and spaced(b.label) in cue("labels.more") and not b.opens
            ]
            if more and screen.table and screen.table.count == table.count:
                browser.act(more[0].handle, "click")
                screen = self.screen()
            if not screen.table or screen.table.count == table.count:
                if screen.table and screen.table.rows[0].cells != table.rows[0].cells:
                    self.gaps.append("The table draws only the rows in view, so some are missing.")
                break
        else:
            self.gaps.append("The table kept growing as it was scrolled.")
        return screen, screen.table

    def holds(self, expected: Expectation) -> bool:
        screen, first = self.screen(), len(self.checks)

        def note(what: str, passed: object, observed: object) -> None:
            self.checks.append({"expected": what, "observed": str(observed)[:200], "passed": bool(passed)})

        text = name_key(" ".join([screen.title, screen.text, *screen.alerts]))
        for wanted, present in ((expected.text, True), (expected.no_text, False)):
            if wanted is not None:
                found = name_key(wanted) in text
                note(
                    f'{"the" if present else "no"} text "{wanted}"', found == present, "it" if found else "no such text"
                )
        if expected.page_type:
            note(f"a page of type {expected.page_type}", screen.type == expected.page_type, screen.type)
        if expected.column:
            self.depends.add(slot(self.navigator.ledger, route_of(screen.url), expected.column))
            columns = [column for table in screen.tables for column in table.columns if column]
            note(f'a column "{expected.column}"', name_key(expected.column) in map(name_key, columns), columns)
        for label, kinds in ((expected.field, ("field", "filter")), (expected.button, ("button", "link"))):
            if label:
                control = next(iter(self._matching(screen, label, *kinds)), None)
                note(f'a {kinds[0]} "{label}"', control, "it" if control else "none")
                for name in ("value", "required", "enabled") if kinds[0] == "field" else ("enabled",):
                    if control and (wanted := getattr(expected, name)) is not None:
                        seen = getattr(control, name)
                        note(f'"{label}" {name}: {wanted}', name_key(str(seen)) == name_key(str(wanted)), seen)
        on_show = [screen.table.record(row) for row in screen.table.rows] if screen.table else []
        for check in _row_checks(expected, on_show if self._collected is None else self._collected):
            note(*check)
        return all(check["passed"] for check in self.checks[first:])


def _row_checks(expected: Expectation, rows: Rows) -> list[tuple[str, bool, str]]:
    def fitting(cells: dict[str, str]) -> int:
        return sum(all(k in row and name_key(row[k]) == name_key(v) for k, v in cells.items()) for row in rows)

    checks, count = [], f"{len(rows)} rows"
    if expected.min_rows is not None:
        checks.append((f"at least {expected.min_rows} rows", len(rows) >= expected.min_rows, count))
    if expected.max_rows is not None:
        checks.append((f"at most {expected.max_rows} rows", len(rows) <= expected.max_rows, count))
    for which, cells, least in (("every row", expected.every, len(rows)), ("a row", expected.some, 1)):
        if cells:
            fit, absent = fitting(cells), [column for row in rows[:1] for column in cells if column not in row]
            seen = f'no column "{absent[0]}"' if absent else f"{fit} of {count}"
            checks.append((f"{which} to have {to_json(cells)}", fit >= least, seen))
    return checks
