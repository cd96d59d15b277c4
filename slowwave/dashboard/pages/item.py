"""One item, with what it rests on and what rests on it."""

import json
from functools import partial

from slowwave.dashboard.pages.conversation import turns_of
from slowwave.dashboard.pages.summaries import summary_of
from slowwave.dashboard.quotes import quotes, quotes_by_id
from slowwave.dashboard.visit import Context, Visit, latest_first
from slowwave.knowledge.beliefs import claim_statuses
from slowwave.knowledge.validity import validities
from slowwave.knowledge.withdrawal import withdrawals
from slowwave.model.item import Item
from slowwave.warehouse.filters import Not
from slowwave.warehouse.listings import resting_on
from slowwave.warehouse.snapshot import Snapshot

_PART = 20_000  # characters of text on one page
_TURNS = 2
_BOOKKEEPING = ("working_state", "nomination")  # and whatever has no text


def read(visit: Visit) -> Context:
    snapshot = visit.snapshot
    item = snapshot.get(visit.asked.get("id", ""))
    quote = quotes(snapshot, [item])[item.id]
    parts = [quote.text[start : start + _PART] for start in range(0, len(quote.text), _PART)]
    sources = visit.listed("sources", 20, [id for id in dict.fromkeys(item.sources) if id != item.id])
    dependents = partial(resting_on, snapshot, item.id, text=Not(""), kind=Not(_BOOKKEEPING))
    resting = visit.paged("dependents", 20, lambda count: latest_first(dependents, count))
    claims = [item] if item.kind == "claim" else []
    states = [*claim_statuses(snapshot, claims).values(), *quote.states]
    # "current" says only that its inputs hold, which would mislead beside "rejected" or "failed".
    if (validity := validities(snapshot, [item])[item.id]) != "current" or not states:
        states.append(validity)
    return {
        "quote": quote,
        "states": list(dict.fromkeys(states)),
        "summary": summary_of(quote, validity) if item.kind == "digest" and item.key and quote.text else None,
        "text_parts": visit.listed("parts", 1, parts),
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
    turns = turns_of(snapshot, item.conversation)
    place = next((place for place, turn in enumerate(turns) if turn.id == item.id), None)
    return turns[max(place - _TURNS, 0) : place + _TURNS + 1] if place is not None and len(turns) > 1 else []
