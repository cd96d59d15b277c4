"""Records that have a menu of their own, as a tracker's projects do. One sample stands for all of its kind."""

import re
from dataclasses import dataclass
from urllib.parse import urlsplit

from slowwave.explorer.routes import ANY_RECORD, RECORD_ID, route_of
from slowwave.explorer.screen import Entry, Handle, Screen
from slowwave.explorer.words import cue, spaced, starts

_FEWEST_ENTRIES = 3


@dataclass(frozen=True)
class Sample:
    """A link to one record. Its name and its key are business data, so neither is stored."""

    handle: Handle
    name: str
    href: str
    folder: str  # the address up to the record's key
    key: str

    @property
    def route(self) -> str:
        return route_of(self.masked(self.href))

    def masked(self, url: str) -> str:
        return re.sub(f"^{re.escape(self.folder + self.key)}(?=[/?#]|$)", lambda _: self.folder + ANY_RECORD, url)

    def contains(self, url: str) -> bool:
        return self.masked(url).startswith(self.folder + ANY_RECORD)

    def entry(self, kind: str) -> Entry:
        return Entry(self.handle, [kind], self.masked(self.href), region="record")

    def own_menu(self, entries: list[Entry]) -> list[Entry]:
        """The entries of the bars that lead to several pages of this record, if they do more than act on it."""
        inside = [e for e in entries if e.href and self.contains(e.href)]
        acting = [*cue("labels.destructive"), *cue("labels.acting"), *cue("labels.row_actions")]
        pages = [entry for entry in inside if entry.region == "menu" and not starts(entry.label, acting)]
        if len({(entry.href or "").partition("?")[0] for entry in pages}) < _FEWEST_ENTRIES:
            return []
        bars = {(entry.handle.frame, entry.group) for entry in pages}
        return [entry for entry in entries if (entry.handle.frame, entry.group) in bars]


def sample_on(screen: Screen) -> Sample | None:
    """The first record of a list: a row of its table, or else a card whose address lies under the list's own."""
    here = screen.url.partition("?")[0].rstrip("/") + "/"
    links = [(row.handle, row.link, row.href) for row in screen.table.rows] if screen.table else []
    offers_new = any(control.makes for control in screen.of("button", "link"))
    if not links and (screen.type == "list" or screen.of("filter") or offers_new):
        cards = [link for link in screen.of("link") if (link.href or "").startswith(here) and not link.sends]
        links = [(card.handle, card.label, card.href) for card in cards]
    for handle, name, href in links:
        if name and href and not starts(name, [*cue("labels.destructive"), *cue("labels.acting"), *cue("labels.new")]):
            folder, key = _split(href.partition("?")[0].rstrip("/"), here)
            if key and urlsplit(folder).netloc and spaced(key) not in cue("labels.new"):
                return Sample(handle, name, href, folder, key)
    return None


def _split(address: str, listing: str) -> tuple[str, str]:
    segments = address.split("/")
    ids = [place for place, segment in enumerate(segments) if RECORD_ID.fullmatch(segment)]
    below = listing.count("/") if f"{address}/".startswith(listing) else len(segments) - 1
    place = ids[-1] if ids else below
    return "/".join(segments[:place]) + "/", "".join(segments[place : place + 1])
