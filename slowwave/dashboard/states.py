"""How an item stands, in the terms of its own kind: a lesson is rejected, a promise fulfilled, a call failed."""

from collections.abc import Sequence

from slowwave.distill.lessons import decisions, status_by
from slowwave.knowledge.facts.standing import standings
from slowwave.model.item import Item
from slowwave.model.kinds.evidence import ToolCall
from slowwave.model.kinds.skills import Revision
from slowwave.playbook.errors import error_lines
from slowwave.promises import commitments, watches
from slowwave.queue import tasks
from slowwave.review.entries import settled_tasks
from slowwave.skills.status import standing
from slowwave.text.shell import script_in
from slowwave.warehouse.snapshot import Snapshot


def own_states(snapshot: Snapshot, items: Sequence[Item]) -> dict[str, str]:
    """Leaves out the kinds that have no states of their own, and claims, which are slow to judge."""

    def of(kind: str) -> list[Item]:
        return [item for item in items if item.kind == kind]

    found: dict[str, str] = {call.id: trouble for call in of("tool_call") if (trouble := _trouble(call))}
    found |= {skill.id: standing(snapshot, Revision.of(skill).digest) for skill in of("revision")}
    if facts := of("fact"):
        found |= {id: each.status for id, each in standings(snapshot, facts).items() if each.status != "current"}
    if lessons := of("lesson"):
        decided = decisions(snapshot)
        found |= {lesson.id: status_by(decided.get(lesson.key or "")) for lesson in lessons}
    if promises := of("commitment"):
        found |= {p.id: "overdue" if p.overdue else p.status for p in commitments.described(snapshot, promises)}
    if armed := of("watch"):
        for state in watches.states(snapshot, [watch.id for watch in armed]):
            found[state.arming.watch.id] = "cleared" if state.resolved else state.status
    if filed := of("task"):
        found |= {task.id: task.status for task in tasks.described(snapshot, filed)}
        found |= {id: "settled" for id in settled_tasks(snapshot) if id in found}
    return found


def _trouble(item: Item) -> str | None:
    """A pipe hides a command's exit status, so its output is read as well."""
    call = ToolCall.of(item)
    if call.failed:
        return "failed"
    complained = script_in(call.tool, call.arguments) and error_lines(item.text, flagged=False)
    return "printed_an_error" if complained else None
