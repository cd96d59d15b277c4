"""What an agent should know before it starts."""

from collections.abc import Collection

from slowwave.distill.lessons import current_lessons
from slowwave.knowledge.beliefs import conflicts
from slowwave.knowledge.constraints import constraints_in_force
from slowwave.model.report import one_line
from slowwave.recall.attention import applies
from slowwave.recall.layout import Section, fit
from slowwave.recall.reports import Briefing
from slowwave.upkeep.commitments import open_commitments
from slowwave.warehouse.snapshot import Snapshot


def brief(snapshot: Snapshot, budget: int, context: Collection[str] | None, withheld: Collection[str]) -> Briefing:
    promises = [promise for promise in open_commitments(snapshot) if applies(promise.context, context)]
    overdue, contested = [promise for promise in promises if promise.overdue], conflicts(snapshot)
    lessons = [lesson for lesson in current_lessons(snapshot, "permanent") if applies(lesson.context, context)]
    sections = [
        Section("Standing rules", [_cited(rule.text, rule.id) for rule in constraints_in_force(snapshot, context)]),
        Section("Overdue", list(map(str, overdue))),
        Section("Contested", list(map(str, contested))),
        Section("Lessons", [_cited(lesson.text, lesson.id) for lesson in lessons]),
    ]
    text, complete = fit(sections, budget)
    return Briefing(
        text=text or "Nothing is due."[:budget],
        complete=complete,
        overdue=[promise.id for promise in overdue],
        fired=[],
        contested=contested,
        warnings=[],
        basis=snapshot.basis(context or ()),
    )


def _cited(text: str, id: str) -> str:
    return f"{one_line(text, 400)} [#{id}]"
