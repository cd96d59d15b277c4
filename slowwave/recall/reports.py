"""What `recall` and `wake` return."""

from datetime import datetime
from typing import Literal

from pydantic import Field

from slowwave.knowledge.beliefs import Conflict
from slowwave.model.kinds import traits
from slowwave.model.quotations import IN_FORCE, LEFT_OUT, MATCHES, NO_MATCH
from slowwave.model.report import Basis, Dated, Record, Report, counted, one_line

Reason = Literal["constraint", "overdue", "warning", "match"]
_NOUNS = {"constraint": "standing rule", "overdue": "overdue promise", "warning": "warning"}
_UNREMARKABLE = ("active", "accepted", "current")


class Rival(Record):
    id: str
    text: str


class Recalled(Dated):
    id: str
    kind: str
    text: str
    excerpt: bool  # the text is a part of the item's
    reason: Reason
    occurred_at: datetime
    actor: str | None
    origin: str
    conversation: str | None
    context: list[str]
    status: str
    by: Rival | None = None  # what outdated or contests it
    copies: int = 1  # at least so many items say the same
    validity: str
    sources: list[str]
    score: float  # 0 for what came first without matching
    arrival: int = Field(0, exclude=True)  # orders turns that have one time

    def __str__(self) -> str:
        marks = [mark.replace("_", " ") for mark in (self.status, self.validity) if mark not in _UNREMARKABLE]
        what = traits(self.kind).label or self.kind.replace("_", " ")
        if self.kind in ("message", "answer") and self.actor:
            what = self.actor
        label = one_line(_NOUNS.get(self.reason, what), 40)
        if self.copies > 1:
            marks.append(f"{self.copies} times")
        head = (
            f"{self.day(self.occurred_at)} {label}{''.join(f', {m}' for m in marks if m != self.reason)} [#{self.id}]"
        )
        more = " …" if self.excerpt and not self.text.endswith("…") else ""
        lines = [head, f"  {' '.join(self.text.split())}{more}"]
        if self.by:
            lines.append(f"  {self.status.capitalize()} by: {one_line(self.by.text, 140)} [#{self.by.id}]")
        return "\n".join(lines)


class Recall(Report):
    items: list[Recalled]
    complete: bool  # nothing relevant was cut by the limit or the budget
    omitted: dict[str, int]  # by reason: how many did not fit. Matches are a lower bound.
    warnings: list[str]
    basis: Basis

    def __str__(self) -> str:
        first = [str(item) for item in self.items if item.reason != "match"]
        found = [str(item) for item in _by_conversation([item for item in self.items if item.reason == "match"])]
        if first and found:
            found.insert(0, MATCHES)
        elif not found and "match" not in self.omitted and not any(item.score for item in self.items):
            where = f" in {', '.join(self.basis.context)}; try --all-contexts" if self.basis.context else ""
            found = [NO_MATCH.format(where)]
        blocks = [[IN_FORCE, *first] if first else [], found, [] if self.complete else [self._left_out()]]
        text = "\n\n".join("\n".join(block) for block in blocks if block)
        return "\n".join([text, *(f"Warning: {warning}" for warning in self.warnings)]).strip()

    def _left_out(self) -> str:
        left = [
            counted(n, _NOUNS[reason]) if reason in _NOUNS else "more matches" for reason, n in self.omitted.items()
        ]
        return LEFT_OUT.format(", ".join(left) or "part of a match")


def _by_conversation(items: list[Recalled]) -> list[Recalled]:
    """The turns of a conversation stand where its best one does, in the order in which they were said.

    One that is outdated stays where it is, which is after the newer value.
    """
    groups: dict[tuple[str, str], list[Recalled]] = {}
    for item in items:
        together = item.conversation if item.kind == "message" and item.status != "outdated" else None
        groups.setdefault(("turns", together) if together else ("item", item.id), []).append(item)
    return [item for group in groups.values() for item in sorted(group, key=lambda i: (i.occurred_at, i.arrival))]


class Briefing(Report):
    """The lists are whole, whatever the budget cut from the text."""

    text: str
    complete: bool
    overdue: list[str]
    fired: list[str]
    contested: list[Conflict]
    warnings: list[str]
    basis: Basis

    def __str__(self) -> str:
        return self.text
