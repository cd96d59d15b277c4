"""What an agent should know before it starts."""

from collections.abc import Collection, Sequence
from datetime import timedelta

from slowwave.distill.due import periods_due
from slowwave.distill.lessons import current_lessons, worth_telling
from slowwave.knowledge.beliefs import conflicts
from slowwave.knowledge.facts.profile import owners_profile
from slowwave.knowledge.projects import NO_PROJECT
from slowwave.model.item import Item
from slowwave.model.kinds.promises import WorkingState
from slowwave.model.report import counted, one_line
from slowwave.playbook.outline import decisions, handoffs, known_commands, known_traps
from slowwave.promises.commitments import Commitment, open_commitments
from slowwave.promises.watches import fired_watches
from slowwave.promises.working_state import working_state
from slowwave.recall.changes import changes_since
from slowwave.recall.layout import Section, fit
from slowwave.recall.opening import citation
from slowwave.recall.reports import Briefing
from slowwave.recall.scope import applies
from slowwave.skills.status import current_skills
from slowwave.warehouse.snapshot import Snapshot

NOTHING = "Nothing is due."
_SOON = timedelta(days=7)
_FEW_IMPORTED = 3


def brief(
    snapshot: Snapshot,
    budget: int,
    context: Collection[str] | None,
    standing: Sequence[Item],
    withheld: Collection[str],
    warnings: Sequence[str],
    *,
    branch: str | None = None,
    for_subagent: bool = False,
    with_rules: bool = True,
) -> Briefing:
    """A subagent is given its task by its parent, so it is told only the rules and the commands."""
    promises = [promise for promise in open_commitments(snapshot) if applies(promise.context, context)]
    overdue = [promise for promise in promises if promise.overdue]
    soon = [p for p in promises if p.due_at and not p.overdue and p.due_at <= snapshot.clock + _SOON]
    later = [p for p in promises if not p.due_at or p.due_at > snapshot.clock + _SOON]
    fired = [watch for watch in fired_watches(snapshot) if applies(watch.context, context)]
    contested = [conflict for conflict in conflicts(snapshot) if applies(conflict.context, context)]
    lessons = [lesson for lesson in current_lessons(snapshot, "permanent") if applies(lesson.context, context)]
    projects = None if context is None else ["", *context]
    told = [_cited(rule.text, citation(rule)) for rule in standing]
    rules = Section("Standing rules", told if with_rules else [], 3)  # a hook gives them apart, as instructions
    commands = Section("Commands", _entries(known_commands(snapshot, context or ()), context), 6)
    in_a_project = bool(set(context or ()) - {NO_PROJECT})
    profile = [] if in_a_project else owners_profile(snapshot)
    skills = [s for s in current_skills(snapshot) if s.status == "adopted" and s.id not in withheld]
    state = working_state(snapshot)
    watching = WorkingState.of(state).parts.get("Watching", []) if state else []
    news = [line for line in changes_since(snapshot, state, context) if not line.endswith(tuple(told))]
    sections = [
        Section("Warnings", [one_line(warning, 300) for warning in warnings], 3),
        Section("About the owner", [_cited(fact.text, fact.id) for fact in profile], 3),
        rules,
        commands,
        Section("Known traps", _entries(known_traps(snapshot, context or [""]), context)),
        Section("Handoff", _entries(handoffs(snapshot, projects, branch), context)),
        Section("Overdue", _overdue_lines(overdue), 2),
        Section("Fired watches", [one_line(str(watch), 400) for watch in fired]),
        Section("Contested", [one_line(str(conflict), 400) for conflict in contested]),
        Section("Due within a week", list(map(str, soon))),
        Section("Since the last sleep" if state else "Not yet slept on", news),
        Section("Lessons", [_cited(lesson.text, lesson.id) for lesson in lessons]),
        Section("Unconfirmed lessons", [_cited(each.text, each.id) for each in worth_telling(snapshot, context)]),
        Section("Recent decisions", _entries(decisions(snapshot, context or ()), context)),
        Section(
            "Adopted skills", [_cited(f"{s.name} ({s.family})", s.id) for s in skills if applies(s.context, context)]
        ),
        Section("Other open promises", list(map(str, later))),
        Section("Watching", [one_line(line["text"], 400) for line in watching if applies(line["context"], context)]),
        Section("Upkeep", [] if in_a_project else _upkeep_lines(snapshot)),
    ]
    text, complete = fit([rules, commands] if for_subagent else sections, budget)
    return Briefing(
        text=text or (NOTHING if snapshot.last_seq else "This memory is empty.")[:budget],
        complete=complete,
        overdue=[promise.id for promise in overdue],
        fired=[watch.watch_id for watch in fired],
        contested=contested,
        warnings=list(warnings),
        basis=snapshot.basis(context or ()),
    )


def _overdue_lines(overdue: list[Commitment]) -> list[str]:
    imported = sum(promise.imported for promise in overdue)
    if imported <= _FEW_IMPORTED:
        return [str(promise) for promise in sorted(overdue, key=lambda promise: promise.imported)]
    settle = "To settle them: slowwave resolve --imported --status cancelled"
    return [*(str(p) for p in overdue if not p.imported), f"{imported:,} were overdue when imported. {settle}"]


def _upkeep_lines(snapshot: Snapshot) -> list[str]:
    due = periods_due(snapshot)
    periods = [counted(len(found), tier) for tier, found in (("week", due.weeks), ("month", due.months)) if found]
    return (
        [f"Due to be distilled by a judge: {' and '.join(periods)}. See: slowwave distill --check"] if periods else []
    )


def _entries(entries: Sequence[Item], context: Collection[str] | None) -> list[str]:
    """Outside any project, each says which it belongs to."""
    where = [f"In {entry.context[0]}: " if entry.context and not context else "" for entry in entries]
    return [f"{lead}{' '.join(entry.text.split())} [#{entry.id}]" for lead, entry in zip(where, entries, strict=True)]


def _cited(text: str, id: str) -> str:
    return f"{one_line(text, 400)} [#{id}]"
