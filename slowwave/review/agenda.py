"""The morning review: the review queue, overdue promises and fired watches, and what a person may choose for each."""

from collections.abc import Iterable
from dataclasses import dataclass

from slowwave.model.errors import BadInputError, NotFoundError
from slowwave.model.item import Item
from slowwave.model.kinds.knowledge import Claim
from slowwave.model.kinds.queue import Task as TaskBody
from slowwave.promises.commitments import open_commitments
from slowwave.promises.watches import fired_watches
from slowwave.review.entries import GROUPS, Waiting, awaiting_review
from slowwave.session import Session
from slowwave.text.citations import prose
from slowwave.text.names import name_key
from slowwave.warehouse.snapshot import Snapshot


@dataclass(frozen=True)
class Sort:
    title: str
    meaning: str
    accept: str | None  # what accepting is called, if it can be done without more words
    reject: str | None
    words: str | None = None  # what accepting with the person's own words is called
    permission: str = "maintain"


# In the order of their urgency.
SORTS = {
    "conflict": Sort("Conflicts", "Keeping one side retracts the other.", None, "Leave both"),
    "watch": Sort(
        "Fired watches", "A watch stays in the briefing until it is cleared.", "Clear", None, None, "observe"
    ),
    "promise": Sort(
        "Overdue promises", "The agent is reminded until they are closed.", "Done", "Cancel", None, "observe"
    ),
    "rule": Sort(
        "Nominated rules", "The agent is told to follow a rule that you accept.", "Accept", "Reject", "Reword"
    ),
    "lesson": Sort(
        "Nominated lessons", "A lesson that you accept stays in the briefing.", "Accept", "Reject", "Reword"
    ),
    "change": Sort("Facts that may have changed", "A replaced fact is marked outdated.", "Replace", "Keep both"),
    "stale": Sort("Stale items", "Something that these rest on no longer holds.", "Keep", "Retract"),
    "merge": Sort("Suggested merges", "These names may mean the same person or thing.", "Merge", "Keep apart"),
    "unmerged": Sort("Written during a withdrawn merge", "These may be about the wrong name.", "Keep", "Retract"),
    "recommendation": Sort(
        "Recommendations", "If one proposes a change and you accept, the next cycle makes it.", "Accept", "Reject"
    ),
    "question": Sort("Open questions", "The memory could not answer these.", None, "Drop", "Answer"),
}
# What awaits nobody, but can be changed where it is listed.
SECOND_THOUGHTS = {
    "standing": Sort("Rules in force", "", None, "Withdraw", "Reword"),
    "learned": Sort("Facts and playbook entries", "", None, "Withdraw"),
    "permanent": Sort("Permanent lessons", "", None, "Reject"),
    "rejected": Sort("Rejected lessons", "", "Accept", None),
}
EVERY_SORT = SORTS | SECOND_THOUGHTS


@dataclass(frozen=True)
class Matter:
    item: Item
    sort: str
    text: str
    remark: str = ""
    match: str | None = None  # the event that fired a watch


@dataclass(frozen=True)
class Choice:
    sort: str
    accepts: bool
    ids: tuple[str, ...]
    words: str | None = None  # a rewording, or an answer
    keep: str | None = None  # in a conflict: a claim of the right side

    @property
    def label(self) -> str | None:
        """None if its sort offers no such choice."""
        sort = EVERY_SORT[self.sort]
        if not self.accepts:
            return sort.reject
        if self.sort == "conflict":
            return "Keep one side" if self.keep else None
        return sort.accept if self.words is None else sort.words


def agenda(snapshot: Snapshot) -> list[Matter]:
    matters = [*map(_matter, awaiting_review(snapshot)), *reminders(snapshot)]
    return sorted(matters, key=lambda matter: list(SORTS).index(matter.sort))


def reminders(snapshot: Snapshot) -> list[Matter]:
    late = [promise for promise in open_commitments(snapshot) if promise.overdue]
    fired = fired_watches(snapshot)
    items = snapshot.fetch([*(promise.id for promise in late), *(watch.watch_id for watch in fired)])
    matters = [Matter(items[p.id], "promise", p.text, f"due {p.day(p.due_at or p.made_at)}") for p in late]
    return matters + [Matter(items[w.watch_id], "watch", prose(w.text), match=w.event) for w in fired]


def _matter(waiting: Waiting) -> Matter:
    if waiting.group != "rule":
        return Matter(waiting.item, waiting.group, waiting.text)
    rule = TaskBody.of(waiting.item).rule
    who_asked = waiting.text.removesuffix(f": {rule}") if waiting.text.endswith(f": {rule}") else ""
    return Matter(waiting.item, "rule", rule, who_asked)


def evidence_of(snapshot: Snapshot, matter: Matter) -> list[str]:
    """The ids of what a person should read before deciding."""
    item = matter.item
    ids = [matter.match, *item.sources, item.target]
    if matter.sort == "rule":
        ids += [asking.sources[0] for asking in snapshot.targeting([item.id], "rule_request")]
    return [id for id in dict.fromkeys(ids) if id and id != item.id]


def camps(snapshot: Snapshot, claims: Iterable[str]) -> list[list[Item]]:
    """The claims of each side of a conflict, oldest first."""
    found: dict[tuple[str, str], list[Item]] = {}
    for claim in sorted(snapshot.fetch(claims).values(), key=lambda claim: (claim.occurred_at, claim.seq)):
        found.setdefault((name_key(Claim.of(claim).value), Claim.of(claim).stance), []).append(claim)
    return list(found.values())


def check(session: Session, choice: Choice) -> None:
    """A choice is held for a while so that it can be undone. This refuses at once one that could not be stored."""
    if choice.sort not in EVERY_SORT or not choice.label:
        raise BadInputError("That choice is not offered for these entries.")
    if not choice.ids:
        raise BadInputError("Tick the entries first.")
    if choice.words is not None and not choice.words.strip():
        raise BadInputError("The text is empty, so nothing was decided.")
    if choice.sort == "merge" and choice.accepts:
        session.require("merge")
    with session.read(permission=EVERY_SORT[choice.sort].permission) as snapshot:
        if choice.sort in GROUPS:
            known = {each.item.id for each in awaiting_review(snapshot) if each.group == choice.sort}
        else:
            known = set(snapshot.fetch(choice.ids))
    if gone := set(choice.ids) - known:
        raise NotFoundError(f"{min(gone)} no longer awaits a decision, so nothing was decided.")
