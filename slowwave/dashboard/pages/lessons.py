"""Lessons by status, each with its evidence."""

from slowwave.dashboard.quotes import quotes_by_id
from slowwave.dashboard.visit import Context, Visit
from slowwave.distill.lessons import STATUSES, current_lessons

_QUOTED = 3


def read(visit: Visit) -> Context:
    found = [lesson for lesson in current_lessons(visit.snapshot) if visit.wants(lesson.text)]
    groups = {
        status: visit.listed(f"{status} lessons", 15, [lesson for lesson in found if lesson.status == status])
        for status in STATUSES
    }
    ids = (id for group in groups.values() for lesson in group for id in [lesson.id, *lesson.sources[:_QUOTED]])
    return {"groups": groups, "quoted": quotes_by_id(visit.snapshot, ids), "most": _QUOTED}
