"""Items as the pages quote them. Every quotation passes through here, so what may not be served never is."""

from collections.abc import Iterable
from dataclasses import dataclass

from slowwave.dashboard.states import own_states
from slowwave.explorer.ledger import SAMPLE
from slowwave.knowledge.archive import latest_marks, tier_of
from slowwave.knowledge.claims import claim_text
from slowwave.knowledge.withdrawal import item_states
from slowwave.model.item import Item, to_json
from slowwave.model.kinds.evidence import ToolCall
from slowwave.recall.entries import text_of
from slowwave.text.shell import script_in
from slowwave.warehouse.inbox import ERASED
from slowwave.warehouse.snapshot import Snapshot


@dataclass(frozen=True, slots=True)
class Quote:
    item: Item
    text: str
    states: list[str]  # its own, and whatever keeps it from being plainly in force
    withheld: bool  # neither its words nor its fields may be shown

    @property
    def call(self) -> str:
        """What a tool was asked to do. The item's text is only its result."""
        if self.withheld or self.item.kind != "tool_call":
            return ""
        call = ToolCall.of(self.item)
        return f"{call.tool}: {script_in(call.tool, call.arguments) or to_json(call.arguments)}"


def quotes(snapshot: Snapshot, items: Iterable[Item]) -> dict[str, Quote]:
    listed = list(items)
    fates, marks = item_states(snapshot, listed), latest_marks(snapshot, (item.id for item in listed))
    own, found = own_states(snapshot, listed), {}
    for item in listed:
        tier = "forgotten" if item.kind == ERASED else tier_of(marks.get(item.id))
        withheld = tier in ("forgotten", "tombstoned") or item.kind == SAMPLE
        standing = own.get(item.id, "active") if fates[item.id] == "active" else fates[item.id]
        states = [state for state in (standing, tier) if state != "active"]
        found[item.id] = Quote(item, "" if withheld else _words(item), states, withheld)
    return found


def quotes_by_id(snapshot: Snapshot, ids: Iterable[str]) -> dict[str, Quote]:
    """In the order given. What is missing, or dated after the clock, is left out."""
    listed = list(dict.fromkeys(ids))
    items = snapshot.fetch(listed)
    return quotes(snapshot, (items[id] for id in listed if id in items))


def _words(item: Item) -> str:
    if text := text_of(item):
        return text
    if item.kind == "claim":
        return claim_text(item.body)
    return ", ".join(f"{name}: {value}" for name, value in item.body.items() if isinstance(value, str))
