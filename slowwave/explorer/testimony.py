"""Adds what documents, demonstrations and a teacher say to what the pages show. Pure."""

import re

from slowwave.explorer.findings import Concept, Evidence, Findings, words
from slowwave.explorer.words import holds, spaced, stem
from slowwave.model.item import Item
from slowwave.model.kinds.explorer import AppControl, AppDemonstration, AppDocument, AppMenu, AppPage, AppReading
from slowwave.text.sentences import sentences

_DEFINITION = re.compile(r"[-*\s]*\**(.{1,40}?)\**\s*(?:[:：]|\s(?:is|means)\s|是指|指的是|表示|是)\**\s*(.{4,})")


def interpret_testimony(evidence: Evidence, findings: Findings) -> None:
    for reading in evidence.readings.values():
        _reading(evidence, findings, reading)
    for passage in evidence.documents.values():
        _passage(findings, passage)
    for demonstration in evidence.demonstrations.values():
        _demonstration(evidence, findings, demonstration)


def _reading(evidence: Evidence, findings: Findings, reading: Item) -> None:
    said = AppReading.of(reading)
    page = evidence.pages.get(said.ref)
    if not page or AppPage.of(page).ref not in evidence.families:
        return
    if not (thing := findings.objects.get(said.ref)):
        thing = findings.objects[said.ref] = findings.concept("object", said.ref, said.object, "teacher")
    thing.meaning = thing.meaning or said.purpose
    findings.cite(page, "page shows object", thing, said.purpose, reading, source="teacher")
    domain = findings.concept("domain", spaced(said.domain), spaced(said.domain), "teacher")
    findings.cite(page, "page belongs to domain", domain, said.purpose, reading, source="teacher")
    for meant in findings.of_type("field", thing):
        if not meant.meaning and meant.name in said.fields:
            meant.meaning = said.fields[meant.name]
            meant.evidence.append(reading)


def _named_in(text: str, concepts: list[Concept]) -> list[Concept]:
    """The longest names first: "supplier shipment" hides "supplier"."""
    rest, found = f" {stem(text)} ", []
    for concept in sorted(concepts, key=lambda concept: -len(concept.name)):
        if (name := stem(concept.name)) and holds(rest, [name]):
            found.append(concept)
            rest = rest.replace(f" {name} " if name.isascii() else name, " ")
    return found


def _passage(findings: Findings, passage: Item) -> None:
    everything = findings.of_type("object")
    headed = _named_in(AppDocument.of(passage).heading, everything)
    for thing in _named_in(f"{AppDocument.of(passage).heading} {passage.text}", everything):
        findings.cite(passage, "document describes object", thing, "the passage names it", source="document")
    for sentence in sentences(passage.text):
        for thing in headed[:1] or _named_in(sentence, everything)[:1]:
            _sentence(findings, passage, sentence, thing)


def _sentence(findings: Findings, passage: Item, sentence: str, thing: Concept) -> None:
    fields = findings.of_type("field", thing)
    optional, required = holds(sentence, words("optional")), holds(sentence, words("required"))
    if optional or required:
        needed = {f"{thing.name} needs {meant.name}" for meant in _named_in(sentence, fields)}
        enforced = [c for c in findings.citations if c.concept.name in needed and c.source == "heuristic"]
        for citation in enforced:
            stance = "opposes" if optional else "supports"
            link = (citation.subject, citation.relation, citation.concept)
            findings.cite(*link, sentence, passage, source="document", stance=stance, alone=True)
        if enforced or optional:
            return
    if holds(sentence, words("binding")):
        rule = findings.concept("rule", spaced(sentence), sentence.lstrip("-* "), "document", thing.ref)
        findings.cite(passage, "document states rule", rule, "it says what must or cannot be", source="document")
    elif defined := _DEFINITION.fullmatch(sentence):
        term = re.sub(r"^(the|an?) | field$", "", stem(defined[1]))
        for concept in (concept for concept in [*fields, thing] if stem(concept.name) == term):
            concept.meaning = defined[2]
            findings.cite(passage, f"document describes {concept.type}", concept, "it defines it", source="document")


def _demonstration(evidence: Evidence, findings: Findings, demonstration: Item) -> None:
    shown = AppDemonstration.of(demonstration)
    flow = findings.concept("flow", shown.ref, shown.title, "demonstration")
    flow.meaning = ", then ".join(f"{step['action']} {step['label']}" for step in shown.steps) + "."
    findings.cite(demonstration, "demonstration shows flow", flow, "a person did it", source="demonstration")
    root: str | None = None
    clicked = set()
    for step in shown.steps:
        label = spaced(step["label"])
        controls = [c for c in (evidence.controls_in(root) if root else ()) if spaced(AppControl.of(c).label) == label]
        entries = [
            entry
            for entries in evidence.entries.values()
            for entry in entries
            if (
                AppMenu.of(entry).href == step["route"]
                if step["route"]
                else spaced(AppMenu.of(entry).path[-1]) == label
            )
        ]
        clicked.add(label)
        for control in controls[:1]:
            reason = "the person used it"
            findings.cite(control, "control advances flow", flow, reason, demonstration, source="demonstration")
        if entries and not controls:
            entry = max(entries, key=lambda e: sum(1 if spaced(part) in clicked else -1 for part in AppMenu.of(e).path))
            root = AppMenu.of(entry).page
            flow.object = flow.object or (findings.objects[root].ref if root in findings.objects else None)
            findings.cite(
                entry, "menu starts flow", flow, "the person opened it", demonstration, source="demonstration"
            )
