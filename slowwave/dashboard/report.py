"""Every section of the dashboard in one HTML file, with the items that they cite."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from markupsafe import Markup

from slowwave.dashboard.html import content_policy, hash_of, render
from slowwave.dashboard.pages import SECTIONS
from slowwave.dashboard.quotes import Quote, quotes, quotes_by_id
from slowwave.dashboard.visit import Context, Paged, T, Visit
from slowwave.model.item import Item, fingerprint
from slowwave.model.kinds.evidence import SPOKEN
from slowwave.model.report import counted
from slowwave.session import Session
from slowwave.text.stems import listed
from slowwave.warehouse.filters import Not, Range
from slowwave.warehouse.snapshot import Snapshot

# How a report begins, and so how one is told from other files.
OPENING = "<!doctype html>\n<!-- A slowwave report. -->"

PAGES_HELD = 5  # of each list
MOST_CITED = 1500  # items that each section may bring into the file
MOST_RECENT = 2000  # messages and notes that nothing cites
MOST_AROUND = 3000  # the other messages of the conversations that those belong to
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
        return None if asked or page not in SECTIONS else f"#{page}"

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
        bodies["evidence"] = render(
            "evidence", visit, {"conversations": _by_conversation(_evidence(visit)), "longest": LONGEST}
        )
        frame: Context = {"sections": SECTIONS, "bodies": bodies, "left_out": list(visit.left_out)}
        frame["stop_words"] = " ".join(sorted(listed("stop")))
        policy = content_policy(f"script-src {hash_of('report.js')}", "form-action 'none'")
        html = render("report", visit, {**frame, "opening": Markup(OPENING), "policy": policy})
        return Whole(html, list(visit.left_out))


def _evidence(visit: _Reporting) -> list[Quote]:
    """What the sections cite, down to its roots, the latest messages and notes, and their conversations."""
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
    held |= quotes(snapshot, _around(visit, held))
    if long := sum(len(quote.text) > LONGEST for quote in held.values()):
        visit.leave_out(f"the ends of {counted(long, 'text')} longer than {LONGEST:,} characters")
    return sorted(held.values(), key=lambda quote: (quote.item.occurred_at, quote.item.seq), reverse=True)


def _around(visit: _Reporting, held: dict[str, Quote]) -> list[Item]:
    """The messages that the held conversations lack. Those that something cites are completed first."""
    spoken = (quote.item for quote in held.values() if not quote.item.derived)
    found: list[Item] = []
    for conversation in dict.fromkeys(item.conversation for item in spoken if item.conversation):
        turns = visit.snapshot.find(conversation=conversation, kind=SPOKEN, origin=Not("injected"), derived=False)
        found += [turn for turn in turns if turn.id not in held]
        if len(found) > MOST_AROUND:
            visit.leave_out(f"the rest of their conversations after {MOST_AROUND:,} more messages")
            break
    return found[:MOST_AROUND]


def _by_conversation(newest_first: list[Quote]) -> dict[str | None, list[Quote]]:
    grouped: dict[str | None, list[Quote]] = {}
    for quote in newest_first:
        grouped.setdefault(None if quote.item.derived else quote.item.conversation, []).append(quote)
    apart = grouped.pop(None, None)
    return {**{name: turns[::-1] for name, turns in grouped.items()}, **({None: apart} if apart else {})}
