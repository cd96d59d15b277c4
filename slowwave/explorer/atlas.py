"""Both models of one application, read from the views, for answering questions and writing its manual."""

from collections import defaultdict
from collections.abc import Collection
from typing import Any

from slowwave.explorer.ledger import MENU, latest
from slowwave.model.kinds.explorer import AppMenu
from slowwave.warehouse.snapshot import Snapshot

Row = dict[str, Any]


def in_menu_order(snapshot: Snapshot, app: str, nodes: list[Row]) -> list[Row]:
    entries = sorted(map(AppMenu.of, latest(snapshot, MENU, app)), key=lambda entry: entry.place)
    places = {tuple(entry.path): entry.place for entry in entries}

    def order(node: Row) -> list[tuple[int, str]]:
        path = node["path"]
        return [(places.get(tuple(path[: depth + 1]), 0), label) for depth, label in enumerate(path)]

    return sorted(nodes, key=order)


class Atlas:
    def __init__(self, snapshot: Snapshot, app: str, role: str | None = None):
        def rows(view: str, order: str = "id") -> list[Row]:
            found = snapshot.sql(f"FROM {view} WHERE app = ? ORDER BY {order}", app)
            return [row for row in found if role is None or row.get("role", role) == role]

        self.app = app
        self.nodes: dict[str, Row] = {}
        for node in in_menu_order(snapshot, app, rows("menu_nodes", "changed_at DESC")):
            self.nodes.setdefault(node["id"], {**node, "roles": []})["roles"].append(node["role"])
        self.pages = {page["id"]: page for page in rows("app_pages", "changed_at")}
        self.controls = {control["id"]: control for control in rows("app_controls", "page, place")}
        self.concepts = {concept["id"]: concept for concept in rows("app_concepts", "name")}
        self.links = rows("app_links", "relation DESC, subject_name, concept_name")
        self.verifications = rows("app_verifications", "checked_at")
        self._from: defaultdict[str, list[Row]] = defaultdict(list)
        self._inside: defaultdict[str, list[Row]] = defaultdict(list)
        for link in self.links:
            self._from[link["subject"]].append(link)
        for control in self.controls.values():
            self._inside[control["page"]].append(control)

    def links_from(self, subjects: Collection[str]) -> list[Row]:
        return [link for subject in subjects for link in self._from[subject]]

    def linked(self, subject: str, relation: str) -> list[Row]:
        """The concepts at the end of links that are not rejected."""
        links = (link for link in self._from[subject] if link["relation"] == relation and link["status"] != "rejected")
        return [self.concepts[link["concept"]] for link in links]

    def family(self, page: str | None) -> list[str]:
        """The page, and those opened from it."""
        found = [page] if page in self.pages and page else []
        for member in found:
            found += [id for id, other in self.pages.items() if other["parent"] == member and id not in found]
        return found

    def controls_of(self, pages: Collection[str]) -> list[Row]:
        """Each with the meaning of the field that it presents."""
        return [
            {
                **control,
                "meaning": next((f["meaning"] for f in self.linked(control["id"], "control presents field")), None),
            }
            for page in pages
            for control in self._inside[page]
        ]

    def parts_of(self, thing: str, type: str) -> list[Row]:
        return [c for c in self.concepts.values() if c["object"] == thing and c["type"] == type]

    def maker(self, page: str | None) -> str | None:
        """What opens a blank form from this page."""
        blank = (id for id in self.family(page) if self.linked(id, "page creates object"))
        return next((self.pages[id]["opened_by"] for id in blank), None)
