"""`promise`, `commitments` and `resolve`."""

from collections.abc import Sequence

from slowwave.model.errors import BadInputError
from slowwave.model.report import Done, Report, counted, section
from slowwave.model.times import When, minute_in
from slowwave.promises.commitments import Commitment, all_commitments, open_commitments
from slowwave.promises.declarations import due_time, state_event, stated
from slowwave.session import Session


class Commitments(Report):
    commitments: list[Commitment]

    def __str__(self) -> str:
        groups: dict[str, list[str]] = {"Overdue": [], "Open": [], "Overdue already when imported": [], "Closed": []}
        for promise in self.commitments:
            late = "Overdue already when imported" if promise.imported else "Overdue"
            groups[late if promise.overdue else "Open" if promise.is_open else "Closed"].append(str(promise))
        lines = [line for title, group in groups.items() for line in section(title, group)]
        if groups["Overdue already when imported"]:
            lines += ["", "Settle the imported ones at once: slowwave resolve --imported --status cancelled"]
        return "\n".join(lines[1:]) or "No promises."


class Resolved(Report):
    ids: list[str]
    status: str
    watches: int = 0  # how many of them

    def __str__(self) -> str:
        if not self.ids:
            return "Nothing to resolve."
        named = self.ids[0] if len(self.ids) == 1 else counted(len(self.ids), "item")
        cleared = self.watches == len(self.ids) and self.status != "blocked"
        return f"Cleared {named}." if cleared else f"Marked {named} as {self.status}."


def promise(
    session: Session,
    text: str,
    *,
    due: When = None,
    actor: str | None = None,
    priority: int = 0,
    context: Sequence[str] = (),
) -> Done:
    """States a commitment. It stays open until it is resolved."""
    due_at, actor = due_time(session, due), actor or session.caller.name
    id = state_event(session, "commitment", text=text, due_at=due_at, actor=actor, priority=priority, context=context)
    return Done(
        id=id, note=f"Promised as {id}" + (f", due {minute_in(due_at, session.policy.zone)}." if due_at else ".")
    )


def commitments(session: Session, *, overdue: bool = False, closed: bool = False, at: When = None) -> Commitments:
    """Open promises, the earliest due first. `closed` adds those that have ended."""
    found = (all_commitments if closed else open_commitments)(session.read(at))
    return Commitments(commitments=[each for each in found if each.overdue or not overdue])


def resolve(
    session: Session, *ids: str, status: str = "fulfilled", imported: bool = False, overdue: bool = False
) -> Resolved:
    """Marks promises fulfilled, cancelled or blocked; a blocked one stays open. It also clears a watch.

    `overdue` takes every overdue promise, and `imported` those that were overdue already when they arrived.
    """
    session.require("observe")
    if not (ids or imported or overdue):
        raise BadInputError("Name the promises to resolve, or choose the imported or the overdue ones.")
    if status not in ("fulfilled", "cancelled", "blocked"):
        raise BadInputError(f'"{status}" cannot resolve a promise. Use fulfilled, cancelled or blocked.')
    snapshot, chosen = session.read(), list(ids)
    for id in ids:
        if (kind := snapshot.get(id).kind) not in ("commitment", "watch"):
            raise BadInputError(f'"{id}" is neither a promise nor a watch; its kind is {kind}. Nothing was resolved.')
    if imported or overdue:
        chosen += [each.id for each in open_commitments(snapshot) if each.overdue and (each.imported or overdue)]
    chosen, actor = list(dict.fromkeys(chosen)), session.caller.name
    session.record(
        "observe", *stated(session, "resolve", [{"target": id, "status": status, "actor": actor} for id in chosen])
    )
    return Resolved(ids=chosen, status=status, watches=sum(snapshot.get(id).kind == "watch" for id in set(ids)))
