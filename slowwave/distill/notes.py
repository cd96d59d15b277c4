"""What a teacher noted when it read the conversations of a period."""

from datetime import datetime

from slowwave.distill.summaries import still_active
from slowwave.model.item import Item
from slowwave.model.kinds.teachers import TeacherNote
from slowwave.warehouse.filters import Range
from slowwave.warehouse.snapshot import Snapshot

_SORTS = ("decision", "cause", "handoff", "rule", "lesson", "fix", "fact")
_UNREAD = """
    SELECT 1 FROM events WHERE kind = 'message' AND origin = 'person' AND occurred_at >= ? AND occurred_at < ?
        AND seq NOT IN (
            SELECT unnest((body->'events')::BIGINT[]) FROM derived
            WHERE kind = 'reading' AND (body->>'unanswered') IS DISTINCT FROM 'true')
    LIMIT 1"""


def awaits_reading(snapshot: Snapshot, start: datetime, end: datetime) -> bool:
    """Whether a person said something in the span that no teacher has answered about."""
    return bool(snapshot.sql(_UNREAD, start, end))


def notes_between(snapshot: Snapshot, start: datetime, end: datetime) -> list[Item]:
    """Those whose evidence all stands and lies in the span. Decisions come first, and facts last."""
    found = snapshot.find(occurred_at=Range(since=start, before=end), kind=TeacherNote.KIND.name, derived=True)
    evidence = still_active(snapshot, list(snapshot.fetch(id for note in found for id in note.needs_all).values()))
    standing = {item.id for item in evidence if start <= item.occurred_at < end}
    notes = [n for n in found if n.text and TeacherNote.of(n).sort in _SORTS and standing.issuperset(n.needs_all)]
    return sorted(notes, key=lambda note: _SORTS.index(TeacherNote.of(note).sort))
