"""Turns an application's evidence into derived items: concepts, citations, and a searchable guide to each page."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict
from typing import Any

from slowwave.explorer.changes import shown
from slowwave.explorer.findings import Citation, Concept, Evidence, Findings, lexicon
from slowwave.explorer.heuristics import interpret_pages
from slowwave.explorer.ledger import (
    CITATION,
    CONCEPT,
    CONFIRMATION,
    CONTROL,
    DEMONSTRATION,
    DOCUMENT,
    GUIDE,
    MENU,
    PAGE,
    Body,
    Ledger,
    latest,
    ref_of,
    scope_of,
)
from slowwave.explorer.testimony import interpret_testimony
from slowwave.explorer.words import holds, stem
from slowwave.model.errors import BadInputError
from slowwave.model.item import Item, make_id
from slowwave.model.kinds.explorer import (
    AppCitation,
    AppConfirmation,
    AppControl,
    AppDemonstration,
    AppDocument,
    AppMenu,
    AppPage,
    AppRecord,
    LedgerRecord,
)
from slowwave.session import Session
from slowwave.warehouse.changes import Changes
from slowwave.warehouse.snapshot import Snapshot


def findings_of(evidence: Evidence) -> Findings:
    findings = Findings(evidence.app)
    interpret_pages(evidence, findings)
    interpret_testimony(evidence, findings)
    return findings


def entries_in(ledger: Ledger, wanted: Sequence[str]) -> list[Body]:
    """One entry for each of this role's pages in the domains, or about the objects, named. With none named, for all."""
    ledger.flush()
    nodes = {node["page"]: node for node in reversed(ledger.all(MENU)) if node["present"] and node["page"]}
    findings, pages = findings_of(Evidence(ledger.read(), ledger.scope.app)), set() if wanted else set(nodes)
    of_pages = [citation for citation in findings.citations if citation.relation.startswith("page ")]
    for name in wanted:
        found = [c for c in of_pages if c.concept.type == "domain" and stem(c.concept.name) == stem(name)]
        cues = [stem(name), *lexicon().get(name.casefold(), [])]
        found = found or [c for c in of_pages if holds(stem(f"{c.concept.name} {AppPage.of(c.subject).title}"), cues)]
        if not found:
            domains = ", ".join(sorted(domain.name for domain in findings.of_type("domain"))) or "none"
            raise BadInputError(f'No domain or object is called "{name}". Run again with one of these: {domains}.')
        pages |= {ref_of(citation.subject) for citation in found}
    return sorted((node for page, node in nodes.items() if page in pages), key=lambda node: node["place"])


def interpret(session: Session, app: str, permission: str = "maintain") -> int:
    """Commits through the gate, and returns how many items were added. Repeating it adds nothing."""
    with session.read(permission=permission) as snapshot:
        if not propose(snapshot, app).items:
            return 0
    return session.store(permission, "explore", lambda snapshot: propose(snapshot, app)).rows["derived"]


def propose(snapshot: Snapshot, app: str) -> Changes:
    evidence = Evidence(snapshot, app)
    findings, writer = findings_of(evidence), _Writer(snapshot, app)
    items = [writer.concept(concept) for concept in findings.concepts.values()]
    items += [writer.citation(citation) for citation in findings.citations]
    items += writer.second_thoughts(evidence, findings)
    items += [writer.guide(evidence, findings, root) for root in evidence.families]
    return Changes().derive(filter(None, items))


def name_of(subject: Item) -> str:
    if subject.kind == MENU:
        return shown(AppMenu.of(subject).path)
    if subject.kind == CONTROL:
        return AppControl.of(subject).label
    if subject.kind == DOCUMENT:
        return AppDocument.of(subject).title
    if subject.kind == DEMONSTRATION:
        return AppDemonstration.of(subject).title
    page = AppPage.of(subject)
    return f"{page.title} ({', '.join(filter(None, [page.type, page.tab]))})" if page.parent else page.title


class _Writer:
    def __init__(self, snapshot: Snapshot, app: str):
        self.snapshot, self.app, self.clock = snapshot, app, snapshot.clock
        self.last = {ref_of(item): item for kind in (CONCEPT, GUIDE) for item in latest(snapshot, kind, app)}
        self.cited = {(ref_of(i), AppCitation.of(i).source): i for i in snapshot.of_kind(CITATION, key=app)}
        self.known = {item.id for item in snapshot.of_kind(CITATION, key=app)}
        self.words = {ref_of(item): item for item in latest(snapshot, CONFIRMATION, app)}

    def _item(self, kind: str, id: str, evidence: Sequence[Item], text: str = "", **body: Any) -> Item:
        stamps = asdict(scope_of(evidence[0]))
        needs = list(dict.fromkeys(item.id for item in evidence))
        made = Item(id=id, kind=kind, occurred_at=self.clock, key=self.app, text=text, body=stamps | body)
        made.needs_all, made.needs_any = ([], needs) if kind == CONCEPT else (needs, [])
        return made

    def _version(self, kind: str, ref: str, evidence: Sequence[Item], text: str, **body: Any) -> Item | None:
        last = self.last.get(ref)
        version = AppRecord.of(last).version + 1 if last else 1
        item = self._item(kind, make_id(kind, ref, version, self.clock), evidence, text, ref=ref, **body)
        same = last and last.text == text and (last.body | body) == last.body
        if last and same and set(last.sources) == set(item.sources):
            return None
        item.body |= {"version": version}
        item.replaces = last.id if last else None
        return item

    def concept(self, concept: Concept) -> Item | None:
        told = concept.type == "flow" or (concept.type == "rule" and concept.source == "document")
        text = f"{self.app}: {concept.name}. {concept.meaning}".strip() if told else ""
        fields = {name: getattr(concept, name) for name in ("type", "name", "meaning", "object", "source")}
        return self._version(CONCEPT, concept.ref, concept.evidence, text, **fields)

    def citation(self, citation: Citation) -> Item | None:
        id = make_id(CITATION, citation.link, citation.stance, citation.source, [item.id for item in citation.evidence])
        if id in self.known:
            return None
        return self._item(
            CITATION,
            id,
            citation.evidence,
            ref=citation.link,
            version=1,
            subject=ref_of(citation.subject),
            subject_name=name_of(citation.subject),
            concept=citation.concept.ref,
            **{name: getattr(citation, name) for name in ("relation", "stance", "reason", "source")},
        )

    def second_thoughts(self, evidence: Evidence, findings: Findings) -> Iterator[Item]:
        """A link that newer observations no longer bear out is opposed by them. Nothing is deleted."""
        borne_out = {citation.link for citation in findings.citations if citation.source == "heuristic"}
        subjects = evidence.menus | evidence.pages | evidence.controls
        for (link, source), last in self.cited.items():
            subject = subjects.get(AppCitation.of(last).subject)
            dropped = source == "heuristic" and AppCitation.of(last).stance == "supports" and link not in borne_out
            if dropped and subject and self._contradicts(subject, last):
                reason = "it no longer shows this" if LedgerRecord.of(subject).present else "it is gone"
                body = {**last.body, "stance": "opposes", "reason": reason}
                yield self._item(CITATION, make_id(CITATION, link, "opposes", subject.id), [subject], **body)

    def _contradicts(self, subject: Item, citation: Item) -> bool:
        """A page that only shows more than it did takes nothing back, though the guess about it may differ now."""
        if subject.id in citation.needs_all or LedgerRecord.of(subject).merged:
            return False
        if subject.kind != PAGE:
            return True
        cited, new = self.snapshot.fetch(citation.needs_all[:1], any_time=True).values(), AppPage.of(subject)
        return any(
            set(old.columns) - set(new.columns) or set(old.fields) - set(new.fields) for old in map(AppPage.of, cited)
        )

    def guide(self, evidence: Evidence, findings: Findings, root: str) -> Item | None:
        """What recall finds. It holds the words of the system, and none of its records."""
        page, entries, family = evidence.pages[root], evidence.entries[root], evidence.families[root]
        thing = findings.objects.get(root)
        links = [c for c in findings.citations if c.subject is page and self._stands(c.link)]
        lines = [f"In {self.app}, open {' or '.join(shown(AppMenu.of(entry).path) for entry in entries)}"]
        lines[0] += f': the {AppPage.of(page).type} "{AppPage.of(page).title}".'
        said = [self.words[c.link] for c in findings.citations if c.subject is page and c.link in self.words]
        if thing and any(link.concept is thing for link in links):
            word = self.words.get(thing.ref)
            name, meaning = thing.name, thing.meaning
            if word:
                confirmed = AppConfirmation.of(word)
                name, meaning = confirmed.name or name, confirmed.meaning or meaning
            lines.append(f"It {'shows' if word else 'seems to show'} {name}. {meaning}".strip())
            makers = [p.opened_by for p in map(AppPage.of, family[1:]) if p.type == "form" and not p.tab]
            lines += [f'To enter or create a new {name}, press "{maker}".' for maker in makers[:1]]
            said += [*filter(None, [word]), *(item for item in thing.evidence if item.origin != "tool" and meaning)]
        if domains := sorted({link.concept.name for link in links if link.concept.type == "domain"}):
            lines.append(f"Domain: {', '.join(domains)}.")
        if labels := evidence.labels_in(root):
            lines.append(f"Fields: {', '.join(labels[:40])}.")
        ref = make_id("guide", root)
        return self._version(GUIDE, ref, [*family, *entries, *said], " ".join(lines), page=root, source="heuristic")

    def _stands(self, link: str) -> bool:
        return link not in self.words or AppConfirmation.of(self.words[link]).decision != "rejected"
