"""One item, with what it rests on and what rests on it."""

import json

from slowwave.dashboard.quotes import quotes, quotes_by_id
from slowwave.dashboard.visit import Context, Visit
from slowwave.knowledge.beliefs import claim_statuses
from slowwave.knowledge.validity import validities
from slowwave.knowledge.withdrawal import withdrawals
from slowwave.model.item import Item
from slowwave.warehouse.snapshot import Snapshot

_PART = 20_000  # characters of text on one page
_TURNS = 2
# The rest of what names an input is bookkeeping.
_RESTING = """id IN (SELECT item FROM needs WHERE input = ?) AND text <> ''
    AND +kind NOT IN ('working_state', 'nomination')"""


def read(visit: Visit) -> Context:
    snapshot = visit.snapshot
    item = snapshot.get(visit.asked.get("id", ""))
    quote = quotes(snapshot, [item])[item.id]
    parts = [quote.text[start : start + _PART] for start in range(0, len(quote.text), _PART)]
    sources = visit.paged("sources", 20, lambda _: [id for id in dict.fromkeys(item.sources) if id != item.id])
    resting = visit.paged("dependents", 20, lambda count: visit.newest(count, _RESTING, item.id))
    claims = [item] if item.kind == "claim" else []
    states = [*claim_statuses(snapshot, claims).values(), *quote.states, validities(snapshot, [item])[item.id]]
    return {
        "quote": quote,
        "states": list(dict.fromkeys(states)),
        "text_parts": visit.paged("parts", 1, lambda _: parts),
        "fields": json.dumps(item.body, ensure_ascii=False, indent=1) if item.body and not quote.withheld else "",
        "ended_by": list(quotes(snapshot, withdrawals(snapshot, [item]).values()).values()),
        "sources": sources,
        "quoted": quotes_by_id(snapshot, sources),
        "resting": resting,
        "dependents": list(quotes(snapshot, resting).values()),
        "around": list(quotes(snapshot, _around(snapshot, item)).values()),
    }


def _around(snapshot: Snapshot, item: Item) -> list[Item]:
    if item.derived or not item.conversation:
        return []
    turn, place = "conversation = ? AND seq", (item.conversation, item.seq)
    before = snapshot.select(f"{turn} < ?", *place, derived=False, order="seq DESC", limit=_TURNS)
    after = snapshot.select(f"{turn} > ?", *place, derived=False, limit=_TURNS)
    return [*before[::-1], item, *after] if before or after else []
