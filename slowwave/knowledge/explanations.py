"""The tree from a belief, or anything else, down to the words that it rests on."""

from datetime import datetime

from slowwave.knowledge.beliefs import slot_statuses
from slowwave.knowledge.claims import claim_text
from slowwave.knowledge.entities import Entities
from slowwave.knowledge.facts.standing import standings
from slowwave.knowledge.revisions import repetitions
from slowwave.knowledge.slots import load_slots, slot_name
from slowwave.knowledge.validity import has_late_evidence, validities
from slowwave.knowledge.withdrawal import status_after, withdrawals
from slowwave.model.item import Item, to_json
from slowwave.model.kinds.evidence import ToolCall
from slowwave.model.kinds.knowledge import Claim, Extracted, Merge, Retract
from slowwave.model.report import Dated, one_line
from slowwave.text.names import name_key
from slowwave.text.shell import script_in
from slowwave.warehouse.inbox import ERASED
from slowwave.warehouse.snapshot import Snapshot

_QUOTED = 300


class Reason(Dated):
    """One line of the tree. Its parent is the nearest line above it that is less deep."""

    depth: int
    relation: str = ""  # to its parent: needs, one of, said again, agrees, against, ended by and so on
    id: str
    kind: str
    text: str = ""
    quote: str | None = None  # the exact words that its parent was extracted from
    call: str | None = None  # of a tool call, whose `text` is its result
    actor: str | None = None
    occurred_at: datetime | None = None
    source: str | None = None
    position: int | None = None
    state: str = ""
    validity: str = "unverifiable"
    omitted: int = 0  # inputs that are not shown

    def __str__(self) -> str:
        spoken = self.kind in ("message", "note") or self.quote
        words = f"“{one_line(self.quote or self.text, _QUOTED)}”" if spoken else one_line(self.text, _QUOTED)
        words = f"`{self.call}` → {words}" if self.call else words
        notes = [
            self.state,
            self.validity.replace("_", " ") if self.validity != "current" and not self.state.endswith("ed") else "",
            self.actor,
            self.occurred_at and self.day(self.occurred_at),
            spoken and self.source and not self.source.startswith("<") and f"{self.source}:{self.position or 1}",
            self.omitted and f"{self.omitted:,} more inputs",
        ]
        lead = f"{self.relation}: " if self.relation not in ("", "needs") else ""
        return f"{lead}{self.kind} {words} ({', '.join(str(note) for note in notes if note)}) [#{self.id}]".replace(
            "  ", " "
        )


def drawn(tree: list[Reason]) -> list[str]:
    lines, continuing = [], set[int]()
    for reason in reversed(tree):
        rails = "".join("│  " if depth in continuing else "   " for depth in range(1, reason.depth))
        branch = "" if not reason.depth else "├─ " if reason.depth in continuing else "└─ "
        lines.append(f"{rails}{branch}{reason}")
        continuing = {depth for depth in continuing if depth < reason.depth} | {reason.depth}
    return lines[::-1]


def explain(snapshot: Snapshot, root: Item, most: int) -> list[Reason]:
    """Depth first, with at most `most` inputs under one item. What was shown once is not opened again."""
    statuses, related = _around(snapshot, root)
    tree: list[Reason] = []
    opened: set[str] = set()
    stack: list[tuple[int, str, str, str | None]] = [(0, "", root.id, None)]
    items: dict[str, Item] = {}
    while stack:
        depth, relation, id, quote = stack.pop()
        if not (item := snapshot.fetch([id]).get(id)) or item.kind == ERASED:
            tree.append(
                Reason(depth=depth, relation=relation, id=id, kind="input", state="forgotten" if item else "missing")
            )
            continue
        items[id] = item
        cause = withdrawals(snapshot, [item]).get(id)
        branches = [] if id in opened else _branches(item, cause)
        beside = [] if depth else related
        shown = branches[:most] + beside[:most]
        opened.add(id)
        tree.append(
            Reason(
                **{name: getattr(item, name) for name in ("id", "kind", "actor", "occurred_at", "source", "position")},
                depth=depth,
                relation=relation,
                text=_words(item),
                quote=quote,
                call=_call(item),
                state=statuses.get(id) or _state(snapshot, item, cause),
                omitted=len(branches) + len(beside) - len(shown),
            )
        )
        stack += [(depth + 1, *branch) for branch in reversed(shown)]
    validity = validities(snapshot, items.values())
    for reason in tree:
        reason.validity = validity.get(reason.id, "unverifiable")
    return tree


def _state(snapshot: Snapshot, item: Item, cause: Item | None) -> str:
    if cause:
        return status_after(cause)
    return "late evidence" if has_late_evidence(snapshot, item) else ""


def _words(item: Item) -> str:
    if item.kind == "claim":
        return claim_text(item.body)
    if item.kind == "merge":
        return f"{Merge.of(item).source} is {Merge.of(item).target}"
    return item.text or Retract.of(item).reason or ""


def _call(item: Item) -> str | None:
    if item.kind != "tool_call":
        return None
    arguments = ToolCall.of(item).arguments
    return one_line(script_in(item.key or "", arguments) or f"{item.key} {to_json(arguments)}", _QUOTED)


def _branches(item: Item, cause: Item | None) -> list[tuple[str, str, str | None]]:
    quote = Extracted.of(item).quote if len(item.needs_all) == 1 else None
    branches = [("needs", id, quote) for id in item.needs_all]
    branches += [("one of" if len(item.needs_any) > 1 else "needs", id, None) for id in item.needs_any]
    if cause and (cause.target or cause.replaces) not in item.needs_all:
        branches.insert(0, ("retracted by" if cause.kind == "retract" else "replaced by", cause.id, None))
    if item.replaces and not item.derived and item.kind != "unmerge":
        branches.append(("corrects", item.replaces, None))
    return branches


def _around(snapshot: Snapshot, item: Item) -> tuple[dict[str, str], list[tuple[str, str, str | None]]]:
    """The status of each claim in the same slot, and the others that bear on this one."""
    if item.kind != "claim":
        again = [("said again", other.id, None) for other in repetitions(snapshot, item)]
        if item.kind != "fact":
            return {}, [*again]
        _, status, by = standings(snapshot, [item])[item.id]
        relation = "ended by" if status == "outdated" else "against"
        return {item.id: status}, [*((relation, other.id, None) for other in by), *again]
    entities = Entities(snapshot)
    [slot] = load_slots(snapshot, entities, [slot_name(entities, item)]).values()
    statuses: dict[str, str] = {claim.id: "superseded" for claim in slot.claims}
    statuses |= slot_statuses(slot, snapshot.clock, item.context)
    related = {p.ended_by.id: "ended by" for p in slot.periods if p.claim.id == item.id and p.ended_by}
    holding = slot.judge(snapshot.clock, item.context).claims
    if any(claim.id == item.id for claim in holding):
        for other in holding:
            same_value = name_key(Claim.of(other).value) == name_key(Claim.of(item).value)
            if same_value and Claim.of(other).stance == Claim.of(item).stance:
                related[other.id] = "said again" if other.actor == item.actor else "agrees"
            elif same_value or (slot.one_value and Claim.of(other).stance == Claim.of(item).stance == "support"):
                related[other.id] = "against"
    related |= {merge.id: "through" for merge in entities.merges(item.key or "")}
    ordered = sorted(related.items(), key=lambda pair: pair[1] == "said again")
    return statuses, [(relation, id, None) for id, relation in ordered if id != item.id]
