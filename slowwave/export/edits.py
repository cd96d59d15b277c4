"""What a user changed between the markers, as events: corrections, decisions about lessons, and notes."""

import re
from collections.abc import Iterator
from dataclasses import replace
from difflib import SequenceMatcher

from slowwave.distill.lessons import EDIT, Lesson, current_lessons, key_of
from slowwave.distill.quotations import unlabelled
from slowwave.distill.summaries import still_active
from slowwave.export.blocks import Page
from slowwave.export.ledger import Written, hashed
from slowwave.model.item import OWNER, Item, make_id
from slowwave.model.kinds.distill import Edit
from slowwave.model.kinds.knowledge import Review
from slowwave.text.citations import cited, prose, statements
from slowwave.text.passages import passages, unmarked
from slowwave.warehouse.snapshot import Snapshot

_UNCONFIRMED = re.compile(r"\s*\(unconfirmed[^()]*\)")
_SIMILAR = 0.4


def record_of(body: str) -> Written:
    lines = [line for line in body.split("\n") if line.strip()]
    parts = (hashed(str(statement)) for line in lines if len(found := statements(line)) > 1 for statement in found)
    lessons = [id for id in cited(body) if id.startswith("lesson-")]
    return Written(lines=list(map(hashed, lines)), statements=list(parts), lessons=lessons)


def edits_in(snapshot: Snapshot, page: Page, written: Written) -> list[Item]:
    body = (page.body or "").encode(errors="replace").decode()
    known, heading, added = {*written.lines, *written.statements}, "", []
    events: list[Item] = []
    for line in body.split("\n"):
        if hashed(line) in known or not any(map(str.isalnum, line)):
            heading = line if line.startswith("## ") else heading
            moved = "Permanent" in heading and _UNCONFIRMED.search(line)
            events += _lesson_edits(snapshot, _UNCONFIRMED.sub("", line), page) if moved else []
        elif any(id.startswith("lesson-") for id in cited(line)):
            events += _lesson_edits(snapshot, line, page)
        elif cited(line):
            events += _corrections(snapshot, line, known, page)
        elif "lessons" in heading and not line.startswith("#") and not prose(line).startswith("Left out"):
            wording = unlabelled(line).strip()
            events.append(_note(snapshot, page, f"Lesson: {wording}", wording, permanent="Permanent" in heading))
        else:
            added.append(line)
    if any(not line.startswith("#") for line in added):
        events.append(_note(snapshot, page, "\n".join(added), " ".join(added)))
    # When most of a block is gone, the file was cut or rewritten, and that says nothing of any one lesson.
    kept = sum(hashed(line) in known for line in body.split("\n"))
    if 2 * kept >= len(written.lines):
        gone = current_lessons(snapshot, keys=map(key_of, set(written.lessons) - set(cited(body))))
        events += [_review(snapshot, page, lesson, "reject") for lesson in gone if lesson.status != "rejected"]
    return events


def _lesson_edits(snapshot: Snapshot, line: str, page: Page) -> Iterator[Item]:
    """Rewording a lesson, or taking its mark away, confirms it."""
    for lesson in current_lessons(snapshot, keys=map(key_of, cited(line))):
        wording = _unescaped(_UNCONFIRMED.sub("", unlabelled(prose(line)))).strip()
        wording = wording.removesuffix(f"(in {', '.join(lesson.context)})").strip()
        reworded = wording.split() != lesson.text.split()
        yield _review(snapshot, page, lesson, "accept" if wording else "reject", wording if reworded else "")


def _review(snapshot: Snapshot, page: Page, lesson: Lesson, decision: str, wording: str = "") -> Item:
    body = Review(decision=decision, note=f"edited in {page.path.name}").as_dict()
    if wording:
        body["wording"] = wording
    id = make_id("review", lesson.id, lesson.status, lesson.text, body, page.sum)
    return Item(
        id=id, kind="review", occurred_at=snapshot.clock, time_exact=False, actor=OWNER, target=lesson.id, body=body
    )


def _corrections(snapshot: Snapshot, line: str, known: set[str], page: Page) -> Iterator[Item]:
    for statement in statements(line):
        if hashed(str(statement)) in known or not statement.text:
            continue
        found = snapshot.fetch(statement.sources)
        # What was forgotten must not come back through a line that quoted it.
        if any(source.kind == "erased" for source in found.values()):
            continue
        sources = still_active(snapshot, [source for source in found.values() if source.kind in ("message", "note")])
        said = unlabelled(_unescaped(statement.text), sources[0] if sources else None)
        text = _reworded(sources[0].text, unmarked(said)) if len(sources) == 1 else None
        if text is None:
            yield _note(snapshot, page, said, said, about=[source.id for source in sources])
        elif text != sources[0].text:
            id, body = make_id("edit", sources[0].id, text), Edit(edit=said, file=str(page.path)).as_dict()
            yield replace(sources[0], id=id, text=text, replaces=sources[0].id, key=EDIT, body=body, source=None)


def _reworded(source: str, said: str) -> str | None:
    """The source with each edited sentence in place of the one that it came from. None if that cannot be told."""
    originals = [passage.text for passage in passages(source)]
    for sentence in (passage.text.rstrip(";") for passage in passages(re.sub(r"^\(\d\d?:\d\d\) ", "", said))):
        if any(sentence in original for original in originals):
            continue
        old = max(originals, key=lambda text: SequenceMatcher(None, text, sentence).quick_ratio(), default="")
        matcher = SequenceMatcher(None, old, sentence, autojunk=False)
        if matcher.ratio() < _SIMILAR or old not in source:
            return None
        # A digest may have quoted only a clause of the sentence; the rest of it stays.
        first, *_, last = 2 * [match for match in matcher.get_matching_blocks() if match.size]
        start = first.a if first.b == 0 else 0
        end = last.a + last.size if last.b + last.size == len(sentence) else len(old)
        source = source.replace(old, old[:start] + sentence + old[end:], 1)
    return source


def _unescaped(text: str) -> str:
    return re.sub(r"\\([<!])", r"\1", text)


def _note(
    snapshot: Snapshot, page: Page, text: str, shown: str, about: list[str] | None = None, permanent: bool = False
) -> Item:
    body = Edit(edit=shown, file=str(page.path))
    if permanent:
        body.permanent = True
    return Item(
        id=make_id("edit", text, about),
        kind="note",
        occurred_at=snapshot.clock,
        time_exact=False,
        text=text,
        actor=OWNER,
        origin="person",
        conversation=page.path.name,
        key=EDIT,
        target=about[0] if about else None,
        body=body.as_dict(),
    )
