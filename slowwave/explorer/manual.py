"""The manual of one application, in Markdown, and the way back for a person's ticks and wording."""

import re
from collections.abc import Iterator

from slowwave.explorer.atlas import Atlas, Row
from slowwave.explorer.changes import shown
from slowwave.explorer.ledger import CONFIRMATION, Body, Ledger
from slowwave.explorer.reports import Edits
from slowwave.model.errors import BadInputError
from slowwave.model.item import fingerprint

_BOXES = {"hypothesis": " ", "confirmed": "x", "rejected": "-"}
_MARK = re.compile(r"<!-- (\w+-[0-9a-f]+) ([0-9a-f]{6}) ([0-9a-f]{6}) -->\s*$")
_CLAIM = re.compile(r"\s*[-*] \[(.?)\] (.*)")
_WORDING = re.compile(r"\*\*((?:\\.|[^\\*])+)\*\*(?: \(required\))?\s*[:：]?(.*)")
_INTRODUCTION = """\
This is what has been discovered, and the application may hold more. A line with an empty box is a hypothesis.
Mark a box `[x]` to confirm it or `[-]` to reject it, change a **name** or what follows its colon, and then run
`slowwave app manual FILE --read`. Leave the comments at the ends of lines as they are."""


def _text(value: str) -> str:
    """A page's words stay words."""
    return re.sub(r"([\\`*_\[\]<>#|!&~])", r"\\\1", " ".join(value.split()))


def _plain(value: str) -> str:
    return re.sub(r"\\(\W|_)", r"\1", value).strip()


def _state(claim: Row) -> str:
    """What a person had before them. If it differs on reading, they were looking at an older manual."""
    names = ("status", "name", "meaning", "needs_review", "conflicting", "subject_name", "concept_name")
    return fingerprint([claim.get(name) for name in names])[:6]


def _line(claim: Row, wording: str) -> str:
    doubts = [name.replace("_", " ") for name in ("needs_review", "conflicting") if claim.get(name)]
    # A doubted confirmation gets an empty box, so that ticking it again is an edit.
    box = " " if doubts else _BOXES[claim["status"]]
    doubts += [f"was {claim['status']}"] if doubts and claim["status"] != "hypothesis" else []
    note = f" ({', '.join(doubts)})" if doubts else ""
    line = f"[{box}] {wording}{note}".strip()
    return f"- {line} <!-- {claim['id']} {_state(claim)} {fingerprint(line)[:6]} -->"


def _concept(concept: Row, required: bool = False) -> str:
    return _line(
        concept, f"**{_text(concept['name'])}**{' (required)' if required else ''}: {_text(concept['meaning'])}"
    )


def _link(link: Row) -> str:
    return _line(
        link, f"{_text(link['subject_name'])} {link['relation'].partition(' ')[2]} {_text(link['concept_name'])}"
    )


def manual(atlas: Atlas) -> str:
    lines = [f"# {_text(atlas.app)}", "", _INTRODUCTION, "", "## Menu", ""]
    roles = {role for node in atlas.nodes.values() for role in node["roles"]}
    for node in atlas.nodes.values():
        notes = [node["type"] if node["type"] != "group" else None, node["reason"]]
        notes.append(f"only for {', '.join(node['roles'])}" if set(node["roles"]) != roles else None)
        note = "; ".join(filter(None, notes))
        lines.append(
            f"{'  ' * (len(node['path']) - 1)}- {_text(node['path'][-1])}{f' ({_text(note)})' if note else ''}"
        )
    for domain in (concept for concept in atlas.concepts.values() if concept["type"] == "domain"):
        lines += ["", f"## Domain: {_text(domain['name'])}", "", _concept(domain)]
        lines += [f"  {_link(link)}" for link in atlas.links if link["concept"] == domain["id"]]
    for thing in (concept for concept in atlas.concepts.values() if concept["type"] == "object"):
        lines += _object(atlas, thing)
    flows = [c for c in atlas.concepts.values() if c["type"] == "flow" and not c["object"]]
    cases = [v for v in atlas.verifications if not v["capability"]]
    lines += _section("## Other flows", list(map(_concept, flows)))
    lines += _section(
        "## Checked", [f"- {v['outcome']}{', stale' if v['stale'] else ''}: {_text(v['proposition'])}" for v in cases]
    )
    return "\n".join(lines) + "\n"


def _section(title: str, lines: list[str]) -> list[str]:
    return ["", title, "", *lines] if lines else []


def _object(atlas: Atlas, thing: Row) -> Iterator[str]:
    links = [
        link for link in atlas.links if link["concept"] == thing["id"] and not link["relation"].startswith("control")
    ]
    pages = [link["subject"] for link in links if link["subject"] in atlas.pages]
    controls = atlas.controls_of(pages)
    yield from ["", f"## {_text(thing['name'])}", "", _concept(thing)]
    yield from (
        f"  {_link(link)}"
        for link in links
        if not atlas.pages.get(link["subject"], {}).get("parent") or link["conflicting"]
    )
    for node in (node for node in atlas.nodes.values() if node["page"] in pages and atlas.maker(node["page"])):
        yield from [
            "",
            f'To enter one, open {_text(shown(node["path"]))} and press "{_text(atlas.maker(node["page"]) or "")}".',
        ]
    required = {f["id"] for c in controls if c["required"] for f in atlas.linked(c["id"], "control presents field")}
    fields = [_concept(field, field["id"] in required) for field in atlas.parts_of(thing["id"], "field")]
    labels = dict.fromkeys(
        label for page in pages for label in [*atlas.pages[page]["columns"], *atlas.pages[page]["fields"]]
    )
    yield from _section("### Fields", fields or ([_text(", ".join(labels))] if labels else []))
    for type, title in (("state", "States seen"), ("rule", "Rules"), ("flow", "Flows")):
        yield from _section(f"### {title}", list(map(_concept, atlas.parts_of(thing["id"], type))))
    doubted = [
        k
        for k in atlas.links
        if (k["conflicting"] or k["needs_review"]) and atlas.concepts[k["concept"]]["object"] == thing["id"]
    ]
    yield from _section("### In doubt", list(map(_link, doubted)))


def read_edits(ledger: Ledger, atlas: Atlas, text: str) -> Edits:
    claims = atlas.concepts | {link["id"]: link for link in atlas.links}
    marked = [(number, line) for number, line in enumerate(text.split("\n"), 1) if "<!--" in line or _CLAIM.match(line)]
    if not any(_MARK.search(line) for _, line in marked):
        raise BadInputError("This is not a manual that slowwave wrote, or its comments were removed.")
    edits = Edits(accepted=0, rejected=[])
    for number, line in marked:
        try:
            edits.accepted += _read_line(ledger, claims, line)
        except BadInputError as error:
            edits.rejected.append({"line": number, "reason": str(error)})
    return edits


def _read_line(ledger: Ledger, claims: dict[str, Row], line: str) -> bool:
    if not (mark := _MARK.search(line)):
        if _CLAIM.match(line):
            raise BadInputError("it has no id. New knowledge comes in as a document: slowwave app learn FILE")
        return False
    if not (parts := _CLAIM.fullmatch(line[: mark.start()].rstrip())):
        raise BadInputError("it does not start with a box")
    box, wording = parts[1].lower() or " ", parts[2]
    if fingerprint(f"[{box}] {wording}")[:6] == mark[3]:
        return False
    if not (claim := claims.get(mark[1])):
        raise BadInputError(f'"{ledger.scope.app}" has nothing with the id {mark[1]}')
    if box not in _BOXES.values():
        raise BadInputError(f"[{box}] means nothing; write [x] or [-]")
    said = {"decision": "rejected" if box == "-" else "confirmed", "name": None, "meaning": None}
    if "meaning" in claim:
        if not (named := _WORDING.fullmatch(wording)) or not _plain(named[1]):
            raise BadInputError("write it as **Name**: meaning")
        said |= {"name": _plain(named[1]), "meaning": _plain(named[2])}
    reworded = any(said[name] != " ".join(claim[name].split()) for name in ("name", "meaning") if name in claim)
    if (
        said["decision"] == claim["status"]
        and not reworded
        and _state(claim) != mark[2]
        and not claim.get("needs_review")
    ):
        return False  # read before
    if _state(claim) != mark[2]:
        raise BadInputError("it has changed since this manual was written. Write the manual anew, and edit that")
    if box == " " and not reworded:
        raise BadInputError("mark it [x] or [-]. The wording of a link cannot be edited")
    confirm(ledger, claim["id"], **said)
    return True


def confirm(ledger: Ledger, id: str, decision: str | None, name: str | None = None, meaning: str | None = None) -> None:
    """A person's word. It lies beside the evidence, and replaces none of it."""
    last: Body = ledger.get(CONFIRMATION, id) or {"name": None, "meaning": None, "version": 0}
    wording: Body = {"name": name or last["name"], "meaning": last["meaning"] if meaning is None else meaning}
    ledger.put(CONFIRMATION, id, decision=decision, **wording, said=last["version"] + 1)
