"""`review`: what awaits a person, and their decisions."""

from collections import Counter
from collections.abc import Sequence
from datetime import datetime

from pydantic import Field

from slowwave.model.errors import BadInputError, NotFoundError
from slowwave.model.report import Basis, Record, Report, counted, one_line
from slowwave.review.agenda import reminders
from slowwave.review.decisions import Ruling, records_of
from slowwave.review.entries import GROUPS, Waiting, awaiting_review
from slowwave.session import Session
from slowwave.warehouse.snapshot import Snapshot


class Entry(Record):
    id: str
    group: str
    text: str
    target: str | None
    context: list[str]
    filed_at: datetime

    def __str__(self) -> str:
        return f"{self.id}  {one_line(self.text, 160)}" + "".join(f" [{tag}]" for tag in self.context)


class Review(Report):
    items: list[Entry]
    groups: dict[str, int]  # how many wait in each, shown or not
    basis: Basis
    reminders: int = Field(0, exclude=True)  # overdue promises and fired watches, which `resolve` closes
    options: str = Field("", exclude=True)  # for the commands that it prints

    def __str__(self) -> str:
        lines = []
        for group, waiting in self.groups.items():
            title, meaning = GROUPS[group]
            shown = [f"  {entry}" for entry in self.items if entry.group == group]
            lines += [f"{title} ({waiting:,}): {meaning}", *shown]
            if waiting > len(shown):
                lines.append(
                    f"  … and {waiting - len(shown):,} more: slowwave review --group {group} --limit {waiting}"
                    + self.options
                )
            lines.append("")
        if lines:
            lines.append(f"Decide with: slowwave review accept|reject ID... or --group NAME{self.options}")
        if self.reminders:
            these = counted(self.reminders, "overdue promise or fired watch", "overdue promises and fired watches")
            lines.append(f"To see and close {these}, run this in a terminal: slowwave review{self.options}")
        return "\n".join(lines) or "Nothing awaits review."


class Decided(Report):
    decision: str
    items: list[Entry]

    def __str__(self) -> str:
        head = f"{self.decision.capitalize()}ed {counted(len(self.items), 'entry', 'entries')}."
        return "\n".join([head, *(f"  {entry}" for entry in self.items[:20])])


def review(session: Session, *, group: str | None = None, contains: str | None = None, limit: int = 10) -> Review:
    """What awaits a person, grouped and ranked, with at most `limit` entries of each group."""
    with session.read() as snapshot:
        counts, shown = Counter[str](), []
        for waiting in _chosen(snapshot, (), group, contains):
            counts[waiting.group] += 1
            if counts[waiting.group] <= limit:
                shown.append(_entry(waiting))
        return Review(
            items=shown,
            groups=dict(counts),
            basis=snapshot.basis(),
            reminders=0 if group or contains else len(reminders(snapshot)),
            options=session.space.options(),
        )


def review_accept(
    session: Session,
    *ids: str,
    group: str | None = None,
    contains: str | None = None,
    note: str | None = None,
    keep: str | None = None,
    reword: str | None = None,
) -> Decided:
    """Accepts these entries, or all in a group or with some text. In a conflict, `keep` names the right side.

    `reword` accepts one rule or lesson in other words.
    """
    if reword is not None and not (reword := reword.strip()):
        raise BadInputError("The new wording is empty, so nothing was decided.")
    return _decide(session, ids, group, contains, Ruling(session.require("maintain"), "accept", note, keep, reword))


def review_reject(
    session: Session, *ids: str, group: str | None = None, contains: str | None = None, note: str | None = None
) -> Decided:
    """Rejects these entries, or all in a group or with some text. They are never proposed again."""
    return _decide(session, ids, group, contains, Ruling(session.require("maintain"), "reject", note))


def _decide(session: Session, ids: Sequence[str], group: str | None, contains: str | None, ruling: Ruling) -> Decided:
    if not ids and not group and not contains:
        raise BadInputError("Name the entries by id, or choose them with --group or --contains.")
    with session.read(permission="maintain") as snapshot:
        chosen = _chosen(snapshot, ids, group, contains)
        if ruling.wording and [waiting.group for waiting in chosen] not in (["rule"], ["lesson"]):
            raise BadInputError("Only one rule or lesson can be reworded at a time, so nothing was decided.")
        # Everything is worked out first, so that one entry that cannot be decided leaves all undecided.
        records = {waiting.item.id: records_of(snapshot, waiting, ruling) for waiting in chosen}
        stale = [each.item for each in chosen if each.group == "stale" and ruling.decision == "accept"]
        copies = {task.target: records[task.id][-1] for task in stale}
        for old in snapshot.fetch(id for id in copies if id).values():
            # Items that are kept together go on resting on one another.
            earlier = {id for id in old.sources if id in copies and snapshot.get(id).seq < old.seq}
            copies[old.id].needs_all += [copies[id].id for id in old.needs_all if id in earlier]
            copies[old.id].needs_any += [copies[id].id for id in old.needs_any if id in earlier]
    if chosen:
        session.record("maintain", *(record for each in records.values() for record in each))
    return Decided(decision=ruling.decision, items=[_entry(waiting) for waiting in chosen])


def _chosen(snapshot: Snapshot, ids: Sequence[str], group: str | None, contains: str | None) -> list[Waiting]:
    if group is not None and group not in GROUPS:
        raise BadInputError(f'There is no group "{group}". The groups are: {", ".join(GROUPS)}.')
    waiting = awaiting_review(snapshot)
    if unknown := set(ids) - {each.item.id for each in waiting}:
        raise NotFoundError(f"Not awaiting review: {', '.join(sorted(unknown))}. Nothing was decided.")
    return [
        each
        for each in waiting
        if (not ids or each.item.id in ids)
        and group in (None, each.group)
        and (contains or "").casefold() in each.text.casefold()
    ]


def _entry(waiting: Waiting) -> Entry:
    item = waiting.item
    return Entry(
        id=item.id,
        group=waiting.group,
        text=waiting.text,
        target=item.target,
        context=item.context,
        filed_at=item.occurred_at,
    )
