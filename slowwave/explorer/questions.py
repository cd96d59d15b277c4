"""Answers both ways: from a piece of business to the page for it, and from a page to what it is about."""

import math
from collections import Counter
from collections.abc import Iterator
from itertools import dropwhile, takewhile

from slowwave.explorer.atlas import Atlas, Row
from slowwave.explorer.changes import shown
from slowwave.explorer.findings import words
from slowwave.explorer.reports import Description, Place
from slowwave.explorer.routes import route_of, stem_of
from slowwave.explorer.words import holds, spaced, stem
from slowwave.model.errors import BadInputError, NotFoundError
from slowwave.text.key_stems import singular
from slowwave.text.terms import terms

_NAME, _FIELD, _CONTEXT, _HINT = 3.0, 1.2, 1.0, 0.5
_QUALIFIER = 0.4


def _terms(*texts: str | None) -> set[str]:
    return {singular(term) for text in texts if text for term in terms(text)}


def _weights(atlas: Atlas, node: Row) -> dict[str, float]:
    """How much each term says about an entry."""
    pages = [atlas.pages[id] for id in atlas.family(node["page"])]
    things = atlas.linked(node["page"], "page shows object")
    labels = [label for page in pages for label in [*page["columns"], *page["fields"]]]
    flows = [flow["name"] for flow in atlas.linked(node["id"], "menu starts flow")]
    meanings = [c["meaning"] for c in [*things, *atlas.controls_of([page["id"] for page in pages])]]
    domains = [domain["name"] for domain in atlas.linked(node["page"], "page belongs to domain")]
    names = [node["path"][-1], *(page["title"] for page in pages[:1]), *flows]
    names += [thing["name"].partition(" (")[0] for thing in things]
    weighted = [
        (_HINT, _terms(*meanings, *domains)),
        (_CONTEXT, _terms(*node["path"], *(label for path in node["former_paths"] for label in path))),
        (_FIELD, _terms(*labels)),
        (_NAME, _terms(*names)),
    ]
    return {term: weight for weight, found in weighted for term in found}


def where(atlas: Atlas, question: str) -> list[tuple[float, Place]]:
    nodes = [node for node in atlas.nodes.values() if node["type"] != "group"]
    weights = {node["id"]: _weights(atlas, node) for node in nodes}
    counts = Counter(term for found in weights.values() for term in found)
    entering, asked = holds(question, words("entering")), _terms(question) - _terms(*words("asking"))
    asked = asked - _terms(*words("entering")) or asked
    # "A purchase for a supplier" is about a purchase.
    head = asked & _terms(*takewhile(lambda word: word not in words("qualifying"), _from_first(question, asked)))
    share = {term: 1.0 if term in head or not head else _QUALIFIER for term in asked}
    scored = []
    for node in nodes:
        found, own = weights[node["id"]], _terms(node["path"][-1])
        if not (matched := asked & found.keys()):
            continue
        score = sum(share[term] * found[term] * math.log(2 + len(nodes) / counts[term]) for term in matched)
        score *= sum(share[term] * min(found[term], 1) ** 2 for term in matched) / sum(share.values())
        score *= (1 + sum(share[term] for term in own & asked) / max(1, len(own))) * 0.95 ** len(node["path"])
        maker = atlas.maker(node["page"])
        if entering:
            score *= 1.2 if maker else 1 if node["type"] in ("list", "form") else 0.5
        by_name = {term for term in matched if found[term] == _NAME or share[term] < 1}
        labels = [label for id in atlas.family(node["page"]) for label in atlas.pages[id]["fields"]]
        field = max(labels, key=lambda label: len(_terms(label) & (matched - by_name)), default="")
        then = f'the field "{field}"' if _terms(field) & (matched - by_name) else None
        scored.append((score, _place(atlas, node, then or (f'press "{maker}"' if entering and maker else None))))
    return scored


def _from_first(question: str, asked: set[str]) -> Iterator[str]:
    return dropwhile(lambda word: not _terms(word) & asked, spaced(question).split())


def _place(atlas: Atlas, node: Row, then: str | None) -> Place:
    links = [link for link in atlas.links_from([node["id"], node["page"]]) if link["concept_type"] == "object"]
    links = [link for link in links if link["status"] != "rejected"]
    confirmed = any(link["status"] == "confirmed" for link in links)
    return Place.model_validate(
        {
            **node,
            "object": links[0]["concept_name"] if links else None,
            "then": then,
            "status": "confirmed" if confirmed else "hypothesis" if links else node["progress"],
            "evidence": list(dict.fromkeys(id for link in links for id in link["supporting"][-2:])),
        }
    )


def identify(atlas: Atlas, given: str) -> str:
    """The id of what an id, an address, a menu path or a name refers to."""
    given = given.strip().removeprefix("#") if not given.startswith("#/") else given
    if given in atlas.nodes | atlas.pages | atlas.concepts | atlas.controls:
        return given
    if link := next((link for link in atlas.links if link["id"] == given), None):
        return str(link["id"])
    if given.startswith(("http://", "https://", "/")):
        routes = [route_of(given), route_of(given, record=True)]
        pages = sorted(
            atlas.pages.values(), key=lambda page: (bool(page["tab"] or page["dialog"]), bool(page["parent"]))
        )
        found = [p for p in pages if p["route"] in routes] or [
            p for p in pages if stem_of(p["route"]) in map(stem_of, routes)
        ]
        if not found:
            raise NotFoundError(f'No explored page of "{atlas.app}" has the route {routes[0]}.')
        return str(found[0]["id"])
    path = [spaced(label) for label in given.split(">")]
    nodes = [node for node in atlas.nodes.values() if list(map(spaced, node["path"]))[-len(path) :] == path]
    nodes = [node for node in nodes if node["type"] != "group"] or nodes
    nodes = [node for node in nodes if len(node["path"]) == len(path)] or nodes
    named = [c for c in atlas.concepts.values() if c["type"] != "state" and stem(c["name"]) == stem(given)]
    named = [concept for concept in named if concept["type"] in ("domain", "object", "flow")] or named
    if named and (not nodes or (named[0]["type"] == "domain" and named[0]["name"] == given)):
        return str(named[0]["id"])
    if len({node["page"] or node["id"] for node in nodes}) > 1:
        raise BadInputError(
            f'"{given}" could be: {"; ".join(shown(node["path"]) for node in nodes)}. Give more of the path.'
        )
    if not nodes:
        raise NotFoundError(f'"{atlas.app}" has no entry, page or concept "{given}". Try: slowwave app where "{given}"')
    return str(nodes[0]["id"])


def about(atlas: Atlas, given: str) -> Description:
    id = identify(atlas, given)
    if id in atlas.concepts:
        concept = atlas.concepts[id]
        kind, name, meaning, things = concept["type"], concept["name"], concept["meaning"], [id]
        links = [link for link in atlas.links if link["concept"] == id]
        subjects = [link["subject"] for link in links if link["status"] != "rejected"]
        pages = [atlas.controls[s]["page"] if s in atlas.controls else s for s in subjects]
        controls = atlas.controls_of([s for s in subjects if s in atlas.pages]) if kind == "object" else []
    else:
        links = [link for link in atlas.links if link["id"] == id]
        subject = links[0]["subject"] if links else id
        node, control = atlas.nodes.get(subject), atlas.controls.get(subject)
        page = node["page"] if node else control["page"] if control else subject
        whole = not links and not control
        pages, things = atlas.family(page) if whole else [page], []
        controls = atlas.controls_of(pages) if whole else []
        links = links or atlas.links_from(dict.fromkeys([id, *(pages if whole else ()), *(c["id"] for c in controls)]))
        if whole:
            things = list(
                dict.fromkeys(
                    k["concept"] for k in links if k["relation"].startswith("page") and k["status"] != "rejected"
                )
            )
        meaning = next(filter(None, (atlas.concepts[thing]["meaning"] for thing in things)), None)
        if subject != id:
            kind, name, meaning = "link", links[0]["relation"], links[0]["reason"]
        elif control:
            kind, name = control["control"], control["label"]
        elif page in atlas.pages:
            kind, name = atlas.pages[page]["type"], atlas.pages[page]["title"]
        else:
            kind, name, meaning = (
                (node["type"] or "entry", node["path"][-1], node["reason"]) if node else ("", "", None)
            )
    nodes = [n for n in atlas.nodes.values() if n["id"] in (id, *pages) or set(atlas.family(n["page"])) & set(pages)]
    parts = {
        type: [
            f"{part['name']}. {part['meaning']}" if part["meaning"] else part["name"]
            for thing in things
            for part in atlas.parts_of(thing, type)
            if part["status"] != "rejected"
        ]
        for type in ("field", "state", "rule", "flow")
    }
    checked = [v for v in atlas.verifications if not v["capability"] and {id, *pages} & set(v["subjects"])]
    found = {"app": atlas.app, "id": id, "kind": kind, "name": name, "meaning": meaning, "concepts": parts}
    paths = [node["path"] for node in nodes]
    return Description.model_validate(
        {**found, "paths": paths, "controls": controls, "links": links, "verified": checked}
    )
