"""Skills as Agent Skills: a folder for each, with a SKILL.md that states its status."""

import json
import re
import unicodedata
from collections.abc import Iterable

from slowwave.model.item import Item, fingerprint
from slowwave.model.kinds.skills import DeclaredSkill, Revision
from slowwave.model.report import counted, one_line
from slowwave.skills.progress import Progress, progress_of
from slowwave.skills.revisions import newest_revisions
from slowwave.skills.trials.lifecycle import checksum_of
from slowwave.warehouse.snapshot import Snapshot

BEGIN, END = "<!-- slowwave:begin -->", "<!-- slowwave:end -->"
_SOURCES_SHOWN = 12
_MEANINGS = {
    "proposed": "No trial has tested it, so it is unproven.",
    "trialed": "It is on trial, and unproven until that ends.",
    "adopted": "It beat its baseline in a trial, and is still monitored.",
    "revoked": "Do not follow it.",
}


def skill_files(snapshot: Snapshot) -> dict[str, str]:
    """The text of each file, by its path."""
    files = {}
    for revision in newest_revisions(snapshot):
        progress, folder = progress_of(snapshot, revision), folder_name(revision.key or "")
        text = skill_text(snapshot, revision, progress)
        files[f"skills/{folder}/SKILL.md"] = _front_matter(folder, revision, progress) + text
    return files


def folder_name(name: str) -> str:
    """The format allows 64 lower-case letters, digits and single hyphens. A changed name gets a hash, to stay apart."""
    plain = "-".join(re.findall(r"[^\W_]+", unicodedata.normalize("NFKC", name).lower()))
    if plain == name and len(name) <= 64 and not re.fullmatch(r"con|prn|aux|nul|(com|lpt)\d", name):
        return name
    return f"{plain[:56].rstrip('-') or 'skill'}-{fingerprint(name)[:6]}"


def skill_text(snapshot: Snapshot, revision: Item, progress: Progress, brief: bool = False) -> str:
    """The instructions, between the marks that keep them from being learned again. `brief` leaves out the evidence."""
    body = Revision.of(revision)
    finding, cause = progress.finding(), progress.revoked_because
    status = [
        f"**Standing: {progress.status}.** {_MEANINGS[progress.status]}",
        *([f"It was revoked because {cause}."] if cause else []),
        *([f"{finding}."] if finding else []),
        "Standing grants no permission.",
    ]
    about = _plain(f"Task family: {progress.family}. Revision: {progress.revision}.")
    lines = [BEGIN, f"# {_plain(progress.name)}", "", " ".join(status), "", about]
    lines += _section("When it applies", body.applies)
    lines += _section("Preconditions", body.preconditions)
    lines += _section("Steps", body.procedure, numbered=True)
    lines += _section("Success criteria", body.success)
    lines += _section("Known failures and recoveries", body.recovery)
    if brief:
        return "\n".join([*lines, END]) + "\n"
    if found := body.mined:
        lines += _section("Evidence", found.evidence)
        lines += _section("Counterexamples", found.counterexamples)
    lines += _section("Notes", _notes(snapshot, revision))
    sources = revision.needs_any or revision.sources
    more = f", and {counted(len(sources) - _SOURCES_SHOWN, 'other')}" if len(sources) > _SOURCES_SHOWN else ""
    lines += _section("Sources", [", ".join(sources[:_SOURCES_SHOWN]) + more])
    return "\n".join([*lines, END]) + "\n"


def _front_matter(folder: str, revision: Item, progress: Progress) -> str:
    use = " ".join(Revision.of(revision).applies[:1]) or f"A procedure for {progress.family} tasks."
    description = (
        one_line(f"Standing: {progress.status}. {_MEANINGS[progress.status]} {use}", 1000)
        .replace("<", "‹")
        .replace(">", "›")
    )
    metadata = {"status": progress.status, "revision": progress.revision, "family": progress.family}
    fields = [f"name: {_quoted(folder)}", f"description: {_quoted(description)}", "metadata:"]
    return "\n".join(["---", *fields, *(f"  {name}: {_quoted(value)}" for name, value in metadata.items()), "---", ""])


def _quoted(text: str) -> str:
    # A JSON string is YAML too. Three hyphens are escaped for the readers that split the file on them.
    return json.dumps(_printable(text), ensure_ascii=False).replace("---", r"-\u002d-").replace("<!", r"<\u0021")


def _notes(snapshot: Snapshot, revision: Item) -> list[str]:
    same = [
        e for e in snapshot.of_kind("skill", key=revision.key) if checksum_of(e.body) == Revision.of(revision).digest
    ]
    return [notes for event in same[-1:] if (notes := DeclaredSkill.of(event).notes)]


def _section(title: str, entries: Iterable[str], numbered: bool = False) -> list[str]:
    lines = []
    for number, entry in enumerate(entries, 1):
        mark = f"{number}. " if numbered else "- "
        lines.append(mark + f"\n{' ' * len(mark)}".join(_unmarked(line) for line in entry.strip().splitlines()))
    return ["", f"## {title}", "", *lines] if lines else []


def _plain(text: str) -> str:
    return _unmarked(" ".join(text.split()))


def _unmarked(text: str) -> str:
    """A skill's own text cannot close the marks around it."""
    return _printable(text).replace("<!--", "&lt;!--")


def _printable(text: str) -> str:
    return "".join(letter if letter.isprintable() else " " for letter in text)
