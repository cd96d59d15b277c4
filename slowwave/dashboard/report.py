"""Every section of the dashboard in one HTML file, with the items that they cite."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from markupsafe import Markup

from slowwave.dashboard.html import content_policy, hash_of, render
from slowwave.dashboard.pages import SECTIONS
from slowwave.dashboard.quotes import Quote, quotes, quotes_by_id
from slowwave.dashboard.visit import Paged, T, Visit
from slowwave.model.item import fingerprint
from slowwave.model.kinds.evidence import SPOKEN
from slowwave.model.report import counted
from slowwave.session import Session
from slowwave.warehouse.filters import Not, Range
from slowwave.warehouse.snapshot import Snapshot

# How a report begins, and so how one is told from other files.
OPENING = "<!doctype html>\n<!-- A slowwave report. -->"

PAGES_HELD = 5  # of each list
MOST_CITED = 1500  # items that each section may bring into the file
MOST_RECENT = 2000  # messages and notes that nothing cites
LONGEST = 2000  # characters of each of those texts
_EVIDENCE = "Evidence"


@dataclass(frozen=True)
class Whole:
    html: str
    left_out: list[str]


class _Reporting(Visit):
    live = False

    def __init__(self, session: Session, snapshot: Snapshot):
        super().__init__(session, snapshot, "", {})
        self.cited: dict[str, None] = {}
        self.left_out: dict[str, None] = {}
        self._title, self._room = "", 0

    def begin(self, title: str) -> None:
        self.session.progress(title)
        self._title, self._room = title, MOST_CITED

    def leave_out(self, what: str) -> None:
        self.left_out[f"{self._title}: {what}."] = None

    def paged(self, name: str, size: int, first: Callable[[int], Sequence[T]]) -> Paged[T]:
        found = super().paged(name, size * PAGES_HELD, first)
        if found.more:
            self.leave_out(f"{name} after the first {len(found):,}")
        return found

    def href(self, page: str, /, **asked: object) -> str | None:
        return None if asked else f"#{page}"

    def item_href(self, id: str) -> str | None:
        if id not in self.cited:
            if not self._room:
                self.leave_out(f"cited items after the first {MOST_CITED:,}")
                return None
            if not self.snapshot.exists(id=id):
                return None
            self.cited[id], self._room = None, self._room - 1
        return f"#{self.anchor(id)}"

    def anchor(self, id: str) -> str:
        return f"item-{fingerprint(id)[:16]}"


def whole_report(session: Session) -> Whole:
    with session.read() as snapshot:
        visit = _Reporting(session, snapshot)
        bodies: dict[str, Markup] = {}
        for name, page in SECTIONS.items():
            visit.begin(page.title)
            bodies[name] = render(name, visit, page.read(visit))
        visit.begin(_EVIDENCE)
        bodies["evidence"] = render("evidence", visit, {"held": _evidence(visit), "longest": LONGEST})
        frame = {"sections": SECTIONS, "bodies": bodies, "left_out": list(visit.left_out)}
        policy = content_policy(f"script-src {hash_of('report.js')}", "form-action 'none'")
        html = render("report", visit, {**frame, "opening": Markup(OPENING), "policy": policy})
        return Whole(html, list(visit.left_out))


def _evidence(visit: _Reporting) -> list[Quote]:
    """What the sections cite, down to its roots, and the latest messages and notes."""
    snapshot = visit.snapshot
    held: dict[str, Quote] = {}
    read = 0
    while unread := list(visit.cited)[read:]:
        read += len(unread)
        for quote in quotes_by_id(snapshot, unread).values():
            held[quote.item.id] = quote
            for source in quote.item.sources if quote.item.kind != "digest" else ():
                visit.item_href(source)
    # Leading with seq reads back from the end, and stops at the limit.
    recent = snapshot.find(
        seq=Range(), kind=SPOKEN, origin=Not("injected"), derived=False, order="-seq", limit=MOST_RECENT + 1
    )
    if len(recent) > MOST_RECENT:
        visit.leave_out(f"messages and notes before the latest {MOST_RECENT:,}, unless they are cited")
    held |= quotes(snapshot, recent[:MOST_RECENT])
    if long := sum(len(quote.text) > LONGEST for quote in held.values()):
        visit.leave_out(f"the ends of {counted(long, 'text')} longer than {LONGEST:,} characters")
    return sorted(held.values(), key=lambda quote: (quote.item.occurred_at, quote.item.seq), reverse=True)
