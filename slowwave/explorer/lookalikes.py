"""Links that are laid out like a menu and are none: dates, saved filters, a record's actions, and the user's name."""

import re
from dataclasses import replace
from urllib.parse import parse_qsl, urlsplit

from slowwave.explorer.routes import ANY_RECORD, RECORD_ID, route_of, stem_of
from slowwave.explorer.screen import Entry
from slowwave.explorer.words import cue, holds, spaced, starts

_ADDRESS = re.compile(r"[^\s@]+@[^\s@]+\.\w+")
USER = "(user)"
ICONS = ("(settings)", "(icon)")  # what menus.js calls an icon that has no name


def without_user(entries: list[Entry], user: str | None) -> list[Entry]:
    """The user's name, as text or a link, is left out. A menu that drops from it stays, without the name."""

    def is_user(label: str) -> bool:
        return label == user or bool(_ADDRESS.search(label))

    def is_name(entry: Entry) -> bool:
        """A full name differs from the login, but links to the user's own record."""
        own_record = entry.personal and _is_record(entry.href) and not holds(entry.label, cue("labels.own_pages"))
        return (is_user(entry.label) or own_record) and (entry.bare or bool(entry.href and not entry.toggle))

    kept = [entry for entry in entries if not is_name(entry)]
    return [replace(entry, path=[USER if is_user(label) else label for label in entry.path]) for entry in kept]


def menu_entries(entries: list[Entry], here: str) -> list[Entry]:
    """Of the entries that came with the page at `here`. A heading goes when all that was under it does."""
    kept = [e for e in entries if not (e.incidental or _is_date(e.label) or _slices(e, here) or _acts(e))]
    kept = [e for e in kept if not (e.button and _is_record(here))]
    return [e for e in kept if not e.inert or any(k.path[: len(e.path)] == e.path and not k.inert for k in kept)]


def without_pictures(entries: list[Entry]) -> list[Entry]:
    """A page for arranging the menu shows it as mere text, or as single buttons that lead nowhere."""
    bars = [(entry.handle.frame, entry.group) for entry in entries]
    usable = {
        bar
        for bar, entry in zip(bars, entries, strict=True)
        if not (entry.bare or entry.inert or (entry.button and not entry.href and bars.count(bar) == 1))
    }
    return [entry for bar, entry in zip(bars, entries, strict=True) if bar in usable]


def _is_record(url: str | None) -> bool:
    last = urlsplit(url or "").path.rstrip("/").rpartition("/")[2]
    return last != ANY_RECORD and bool(RECORD_ID.fullmatch(last))


def _is_date(label: str) -> bool:
    words = re.findall(r"\d+|[^\W\d]+", label.casefold())
    return any(map(str.isdigit, words)) and all(word.isdigit() or word in cue("labels.dates") for word in words)


def _slices(entry: Entry, here: str) -> bool:
    """Another order or selection of some records, or a step onward or back."""
    if entry.label == "+":
        return False
    if not spaced(entry.label) or starts(entry.label, [*cue("labels.paging"), *cue("labels.filters")]):
        return True
    if not entry.href or "?" not in entry.href or entry.href == here:
        return False
    names = " ".join(name for name, _ in parse_qsl(entry.href.partition("?")[2]))
    if holds(names, cue("requests.selecting")) or route_of(entry.href) == route_of(here):
        return True
    return stem_of(route_of(entry.href)) == stem_of(route_of(here)) and not holds(names, cue("requests.sections"))


def _acts(entry: Entry) -> bool:
    segments = urlsplit(entry.href or "").path.split("/")
    on_record = any(RECORD_ID.fullmatch(segment) and segment != ANY_RECORD for segment in segments)
    verbs = [*cue("labels.row_actions"), *cue("labels.destructive"), *cue("labels.acting"), *cue("labels.new")]
    return on_record and starts(entry.label, verbs)
