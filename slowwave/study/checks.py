"""What holds for every note of a teacher. One that fails takes with it whatever followed from it."""

from collections.abc import Sequence
from datetime import tzinfo

from slowwave.distill.grounds import unfounded
from slowwave.expectations.check import Check, faultless
from slowwave.model.item import Item
from slowwave.model.kinds.teachers import TeacherNote
from slowwave.study.proposals import located
from slowwave.warehouse.changes import Row
from slowwave.warehouse.snapshot import Snapshot


def fault_of(text: str, note: TeacherNote, sources: Sequence[Item], zone: tzinfo) -> str | None:
    if note.misuse or note.op == "reject":
        return note.misuse
    if not sources or not located(note.words, sources[0]):
        return "its quotation is not in the evidence that it cites"
    return (fault := unfounded(text, sources, zone)) and f"it {fault}"


def _ungrounded(snapshot: Snapshot, rows: list[Row]) -> list[str | None]:
    evidence = snapshot.fetch(id for row in rows for id in row["needs_all"])
    cited = [[evidence[id] for id in row["needs_all"] if id in evidence] for row in rows]
    return [
        fault_of(row["text"], TeacherNote.over(row["body"]), sources, snapshot.policy.zone)
        for row, sources in zip(rows, cited, strict=True)
    ]


def _objected_to(snapshot: Snapshot, rows: list[Row]) -> list[str | None]:
    return [TeacherNote.over(row["body"]).objection for row in rows]


CHECKS = [
    Check(
        "notes_agree_with_their_sources",
        "derived",
        "a teacher's note misquotes its sources, adds to them, or makes a change that their speaker may not",
        [faultless(_ungrounded)],
        ("teacher_note",),
    ),
    Check(
        "notes_are_supported",
        "derived",
        "a second call, which saw only the note and its sources, found it unsupported",
        [faultless(_objected_to)],
        ("teacher_note",),
    ),
]
