"""What an interpretation consists of: concepts of the domain model, and citations that link them to the menu model."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from slowwave.explorer.ledger import CONTROL, DEMONSTRATION, DOCUMENT, MENU, PAGE, READING, VALUES, latest, ref_of
from slowwave.explorer.words import spaced, stem
from slowwave.model.item import Item, make_id
from slowwave.model.kinds.explorer import AppPage, LedgerRecord, Placed
from slowwave.text.cues import cues
from slowwave.warehouse.snapshot import Snapshot


def words(name: str) -> list[str]:
    return [spaced(word) for word in cues("explorer_domains")["words"][name]]


def lexicon() -> dict[str, list[str]]:
    return {domain: list(map(stem, found)) for domain, found in cues("explorer_domains")["domains"].items()}


class Evidence:
    """The newest observations of one application by all roles. What any role still sees is present."""

    def __init__(self, snapshot: Snapshot, app: str):
        def by_ref(kind: str) -> dict[str, Item]:
            found = sorted(latest(snapshot, kind, app), key=lambda item: (LedgerRecord.of(item).present, item.seq))
            return {ref_of(item): item for item in found}

        self.app = app
        self.menus, self.pages, self.controls, self.values = map(by_ref, (MENU, PAGE, CONTROL, VALUES))
        self.documents, self.demonstrations, self.readings = map(by_ref, (DOCUMENT, DEMONSTRATION, READING))
        self.entries: dict[str, list[Item]] = {}  # by page
        self.held: dict[str, list[Item]] = {}  # controls, by page
        for index, items in ((self.entries, self.menus), (self.held, self.controls)):
            for item in sorted(items.values(), key=lambda item: Placed.of(item).place):
                placed = Placed.of(item)
                if placed.present and placed.page and placed.page in self.pages:
                    index.setdefault(placed.page, []).append(item)
        self.families: dict[str, list[Item]] = {}  # each entry's page, with those reached from it
        for page in self.pages.values():
            root, steps = page, 0
            while (
                ref_of(root) not in self.entries
                and (parent := self.pages.get(AppPage.of(root).parent or ""))
                and steps < 9
            ):
                root, steps = parent, steps + 1
            if ref_of(root) in self.entries:
                family = self.families.setdefault(ref_of(root), [root])
                family += [] if page is root else [page]

    def page(self, ref: str) -> AppPage:
        return AppPage.of(self.pages[ref])

    def controls_in(self, root: str) -> list[Item]:
        return [control for page in self.families[root] for control in self.held.get(ref_of(page), [])]

    def labels_in(self, root: str) -> list[str]:
        pages = map(AppPage.of, self.families[root])
        return list(dict.fromkeys(label for page in pages for label in [*page.columns, *page.fields]))


@dataclass
class Concept:
    ref: str
    type: str
    name: str
    source: str
    meaning: str = ""
    object: str | None = None
    evidence: list[Item] = field(default_factory=list)


@dataclass(frozen=True)
class Citation:
    link: str
    relation: str
    subject: Item
    concept: Concept
    reason: str
    evidence: Sequence[Item]
    source: str
    stance: str


class Findings:
    def __init__(self, app: str):
        self.app = app
        self.concepts: dict[str, Concept] = {}
        self.citations: list[Citation] = []
        self.objects: dict[str, Concept] = {}  # by the ref of an entry's page

    def concept(
        self, type: str, key: object, name: str, source: str = "heuristic", object: str | None = None
    ) -> Concept:
        ref = make_id(type, self.app, object, key)
        return self.concepts.setdefault(ref, Concept(ref, type, name, source, object=object))

    def of_type(self, type: str, object: Concept | None = None) -> list[Concept]:
        return [c for c in self.concepts.values() if c.type == type and (not object or c.object == object.ref)]

    def cite(
        self,
        subject: Item,
        relation: str,
        concept: Concept,
        reason: str,
        *more: Item,
        source: str = "heuristic",
        stance: str = "supports",
        alone: bool = False,
    ) -> None:
        """The subject is evidence too, unless the others stand `alone`."""
        evidence = list(more) if alone else [subject, *more]
        link = make_id("link", ref_of(subject), relation, concept.ref)
        self.citations.append(Citation(link, relation, subject, concept, reason, evidence, source, stance))
        if stance == "supports":
            concept.evidence += evidence
