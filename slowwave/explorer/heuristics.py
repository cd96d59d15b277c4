"""Proposes objects, fields, states, rules, flows and domains from what pages show. Pure, and all hypotheses."""

import re
from collections import Counter, defaultdict
from itertools import dropwhile

from slowwave.explorer.domains import group_domains
from slowwave.explorer.findings import Concept, Evidence, Findings
from slowwave.explorer.routes import stem_of
from slowwave.explorer.words import cue, holds, spaced, starts, stem
from slowwave.model.item import Item
from slowwave.model.kinds.explorer import AppControl, AppMenu, AppPage, AppValues
from slowwave.text.key_stems import singular


def interpret_pages(evidence: Evidence, findings: Findings) -> None:
    common = _common_words(evidence)
    _objects(evidence, findings, common)
    names: defaultdict[str, list[Concept]] = defaultdict(list)
    for thing in findings.of_type("object"):
        names[stem(thing.name)].append(thing)
    for root, thing in findings.objects.items():
        for control in evidence.controls_in(root):
            _control(evidence, findings, control, thing, names)
        _flow(evidence, findings, root, thing)
    group_domains(evidence, findings, common)


def _route_words(route: str) -> list[str]:
    return [word for word in dict.fromkeys(stem(route).split()) if not word.isdigit()]


def _common_words(evidence: Evidence) -> set[str]:
    """Words in most routes, such as "admin", say nothing about one page."""
    counts = Counter(word for root in evidence.families for word in _route_words(evidence.page(root).route))
    return {word for word, count in counts.items() if count > max(3, 0.6 * len(evidence.families))}


def _objects(evidence: Evidence, findings: Findings, common: set[str]) -> None:
    """Pages on one route show one object. A page with neither columns nor fields is left unexplained."""
    routes: defaultdict[str, list[str]] = defaultdict(list)
    for root in filter(evidence.labels_in, evidence.families):
        seen = evidence.page(root)
        if seen.type != "dashboard":
            routes[root if seen.dialog else stem_of(seen.route)].append(root)
    titles = Counter(evidence.page(root).title for root in evidence.families)
    named = {route: _shared_name([_name(evidence, root, titles) for root in roots]) for route, roots in routes.items()}
    _join_blank_forms(routes, named)
    repeats = Counter(named.values())
    for route, roots in routes.items():
        name = named[route]
        seen = evidence.page(roots[0])
        own = ["dialog"] if seen.dialog else _route_words(route)
        apart = [word for word in own if word not in common and word not in stem(name).split()]
        thing = findings.concept(
            "object", route, f"{name} ({' '.join(apart)})" if repeats[name] > 1 and apart else name
        )
        for root in roots:
            findings.objects[root] = thing
            for page in evidence.families[root]:
                member = AppPage.of(page)
                shows = ", ".join([*member.columns, *member.fields][:5])
                blank = member.type in ("form", "dialog") and starts(member.opened_by or "", cue("labels.new"))
                reason = f"it shows {shows}" if shows else "the pages that it opens show its fields"
                findings.cite(page, "page creates object" if blank else "page shows object", thing, reason)
            for entry in evidence.entries[root]:
                findings.cite(
                    entry, "menu leads to object", thing, "it opens a page that shows it", evidence.pages[root]
                )


def _join_blank_forms(routes: dict[str, list[str]], named: dict[str, str]) -> None:
    """An entry such as "Create a contact" shows the object that "Contacts" lists."""
    for route, name in list(named.items()):
        made = " ".join(dropwhile(lambda word: word in (*cue("labels.new"), "a", "an"), stem(name).split()))
        listed = [other for other in routes if other != route and stem(named[other]) == made]
        listed = [other for other in listed if route.startswith(f"{other}/")] or listed
        if starts(name, cue("labels.new")) and len(listed) == 1:
            routes[listed[0]] += routes.pop(route)
            del named[route]


def _name(evidence: Evidence, root: str, titles: Counter[str]) -> str:
    """The page's title, or the part of it that its entry repeats: "Select user to change" is about users."""
    title, label = evidence.page(root).title, AppMenu.of(evidence.entries[root][0]).path[-1]
    # A dialog's title is often a prompt, a calendar's is a date, and some applications give every page the same one.
    prompt = evidence.page(root).dialog and not (starts(title, cue("labels.new")) and holds(title, [spaced(label)]))
    vague = prompt or re.search(r"\b\d{4}\b", title) or titles[title] > max(2, len(evidence.families) / 2)
    wordy = ":" in title or (len(title.split()) > 3 and holds(stem(title), [stem(label)]))
    name: str = label if vague or wordy else title
    head, of, tail = name.partition(" of ")
    *first, last = head.rstrip(".…").split() or [head]
    return " ".join([*first, singular(last)]) + of + tail


def _shared_name(names: list[str]) -> str:
    """ "Customer Invoice" and "Supplier Invoice" are both an invoice."""
    shortest = min(names, key=len).split()
    endings = (shortest[start:] for start in range(len(shortest)))
    return " ".join(next((end for end in endings if all(n.split()[-len(end) :] == end for n in names)), shortest))


def _control(
    evidence: Evidence, findings: Findings, control: Item, thing: Concept, names: dict[str, list[Concept]]
) -> None:
    seen = AppControl.of(control)
    label, page = seen.label, evidence.page(seen.page)
    sliced = page.type == "list" and any(spaced(tab) in cue("labels.every") for tab in page.tabs)
    if seen.control == "tab" and sliced and spaced(label) not in cue("labels.every"):
        state = findings.concept("state", spaced(label), label, object=thing.ref)
        findings.cite(control, "control offers state", state, "a tab of the list selects it")
    # The columns inside a form belong to its lines, not to the object.
    if seen.control not in ("field", "filter", "column") or (seen.control == "column" and page.type != "list"):
        return
    if seen.control == "filter" and starts(label, ["search", "搜索", "搜尋"]):
        return
    meant = findings.concept("field", spaced(label), label, object=thing.ref)
    meant.meaning = meant.meaning or seen.help
    findings.cite(control, "control presents field", meant, f'a {seen.control} of "{page.title}" has this label')
    if len(others := names.get(stem(label), [])) == 1 and others[0] is not thing:
        findings.cite(control, "control refers to object", others[0], "its label is that object's name")
    if seen.required:
        rule = findings.concept("rule", ("required", spaced(label)), f"{thing.name} needs {label}", object=thing.ref)
        findings.cite(control, "control enforces rule", rule, "the form marks it as required")
    if spaced(label) in cue("labels.state") and (values := evidence.values.get(seen.ref)):
        for value in (v for v in AppValues.of(values).observed_values if spaced(v) not in cue("labels.every")):
            state = findings.concept("state", spaced(value), value, object=thing.ref)
            findings.cite(control, "control offers state", state, "the value was seen; there may be others", values)


def _flow(evidence: Evidence, findings: Findings, root: str, thing: Concept) -> None:
    moving = [verb for verb in cue("labels.acting") if verb not in ("save", "保存", "儲存")]
    buttons = [
        control
        for control in evidence.controls_in(root)
        if AppControl.of(control).control == "button"
        and evidence.page(AppControl.of(control).page).type in ("form", "detail")
        and starts(AppControl.of(control).label, moving)
    ]
    if buttons and (states := findings.of_type("state", thing)):
        flow = findings.concept("flow", "life", f"Life of {thing.name}", object=thing.ref)
        actions = ", ".join(dict.fromkeys(AppControl.of(button).label for button in buttons))
        flow.meaning = f"States seen: {', '.join(state.name for state in states)}. Buttons that may move it: {actions}."
        for button in buttons:
            findings.cite(button, "control advances flow", flow, "it is an action on a record that has states")
