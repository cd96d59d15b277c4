"""Turns the entries on show into nodes of the menu tree."""

from slowwave.explorer.ledger import MENU, Body, Ledger, latest
from slowwave.explorer.routes import ANY_RECORD, route_of
from slowwave.explorer.screen import Entry
from slowwave.text.names import name_key

Path = tuple[str, ...]
_DEEPEST = 16


def node_by_path(ledger: Ledger, path: list[str]) -> Body | None:
    """The entry whose path ends so, or did before it was renamed or moved."""
    wanted = list(map(name_key, path))
    nodes = sorted((node for node in ledger.all(MENU) if node["present"]), key=lambda node: len(node["path"]))
    paths = [(node, node["path"]) for node in nodes] + [(node, old) for node in nodes for old in node["former"]]
    return next((node for node, had in paths if list(map(name_key, had))[-len(wanted) :] == wanted), None)


def same_reach(entry: Entry, node: Body) -> bool:
    """The "Issues" of one project and the "Issues" of all are different entries."""
    return (ANY_RECORD in (entry.href or "")) == (ANY_RECORD in (node["href"] or ""))


class MenuTree:
    """`seen` holds this round's nodes. Those of earlier rounds only lend their ids."""

    def __init__(self, ledger: Ledger, seen: set[str]):
        self.ledger = ledger
        self.seen: dict[Path, Body] = {tuple(n["path"]): n for n in ledger.all(MENU) if n["ref"] in seen}
        everyones = [item.body for item in latest(ledger.read(), MENU, ledger.scope.app)]
        self._refs = {tuple(n["path"]): n["ref"] for n in [*everyones, *ledger.all(MENU)] if n["present"]}

    def children(self, node: Body) -> list[Body]:
        return [other for path, other in self.seen.items() if list(path[:-1]) == node["path"]]

    def adopt(self, entries: list[Entry], after: Body | None = None, *, stale: bool = False) -> list[Body]:
        """Records the entries that are new, and returns them.

        One that the layout gives no known parent belongs to the entry `after` which it appeared: a popup, or the
        menu of a section. With `stale`, entries that look like known ones are taken for them.
        """
        entries = [entry for entry in entries if not entry.brand]
        trail = tuple(after["path"]) if after else ()
        placed = self._recognise(entries, trail)
        added = []
        for entry in entries:
            if _place(entry) in placed:
                continue
            parent = placed.get((*_place(entry)[:2], tuple(entry.path[:-1])))
            if len(entry.path) > 1 and not parent:
                continue
            if not parent and after and entry.label == trail[-1] and (entry.inert or _route(entry) == after["href"]):
                placed[_place(entry)] = {**after, "section": len(trail)}  # a section's menu, headed by its own name
                continue
            if not parent and (twin := self._twin(entry, entries, stale)):
                placed[_place(entry)] = twin
                continue
            path = (*(parent["path"] if parent else trail), entry.label)
            if path in self.seen:
                placed[_place(entry)] = self.seen[path]
            elif len(path) <= _DEEPEST and not (after and _is_variant(entry, after)):
                section = parent["section"] if parent else len(trail)
                added.append(self._add(entry, path, section, trail))
                placed[_place(entry)] = added[-1]
        return added

    def adopt_sample(self, entry: Entry, listing: Body) -> Body:
        trail = tuple(listing["path"])
        return self._add(entry, (*trail, entry.label), len(trail), trail)

    def _recognise(self, entries: list[Entry], trail: Path) -> dict[tuple[int, int, Path], Body]:
        """Top entries that are known in the sections that are open. Equal addresses count first, then equal names."""
        placed, taken = {}, set()
        for exact in (True, False):
            for entry in sorted(entries, key=lambda entry: entry.fresh):
                if len(entry.path) > 1 or _place(entry) in placed:
                    continue
                for length in range(len(trail) + 1):
                    node = self.seen.get(path := (*trail[:length], entry.label))
                    if not node or node["layout"] != entry.path or path in taken or not same_reach(entry, node):
                        continue
                    if not exact or (node["href"] and node["href"] == _route(entry)):
                        placed[_place(entry)] = node
                        taken.add(path)
                        break
        return placed

    def _twin(self, entry: Entry, entries: list[Entry], stale: bool) -> Body | None:
        """A known node that this entry only repeats: the same link, or a menu left open by another entry."""
        route = _route(entry)
        below = {_route(e) for e in entries if e.path[:1] == entry.path and e.group == entry.group and e.href}
        for node in self.seen.values():
            if node["path"][-1] != entry.label:
                continue
            if route and node["href"]:
                if route == node["href"]:
                    return node
            elif (node["layout"] == entry.path and (stale or not entry.fresh)) or (
                below and below & {child["href"] for child in self.children(node)}
            ):
                return node
        return None

    def _add(self, entry: Entry, path: Path, section: int, trail: Path) -> Body:
        ref = self._refs.get(path) or self._new_ref(path)
        unopened: Body = {"type": None, "page": None, "former": [], "place": len(self.seen)}
        sample: Body = {"sample": True} if entry.region == "record" else {}
        self.seen[path] = self.ledger.put(
            MENU,
            ref,
            path=path,
            layout=entry.path,
            section=section,
            shown_by=trail,
            href=_route(entry),
            loose=entry.region == "loose",
            **sample,
            present=True,
            merged=False,
            **({} if self.ledger.get(MENU, ref) else unopened),
        )
        return self.seen[path]

    def _new_ref(self, path: Path) -> str:
        """The path gives an entry its first id. A renamed entry keeps that, so it may be taken."""
        taken, attempt = set(self._refs.values()), 0
        while (ref := self.ledger.ref("menu", path, attempt)) in taken:
            attempt += 1
        return ref


def _place(entry: Entry) -> tuple[int, int, Path]:
    return id(entry.handle.frame), entry.group, tuple(entry.path)


def _route(entry: Entry) -> str | None:
    return route_of(entry.href) if entry.href else None


def _is_variant(entry: Entry, after: Body) -> bool:
    """A link from one record, day or page of results to the next. There is no end to those."""
    if not (entry.href and after["href"] and after["section"]) or after.get("sample"):
        return False
    return route_of(entry.href, record=True) == route_of(after["href"], record=True) and len(after["path"]) > 2
