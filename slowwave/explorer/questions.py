"""Says what a page is about, or where an object or a domain shows."""

from slowwave.explorer.atlas import Atlas
from slowwave.explorer.changes import shown
from slowwave.explorer.reports import Description
from slowwave.explorer.routes import route_of, stem_of
from slowwave.explorer.words import spaced, stem
from slowwave.model.errors import BadInputError, NotFoundError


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
