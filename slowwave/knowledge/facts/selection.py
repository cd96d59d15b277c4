"""A fact is kept if what it tells outweighs its length and the risk that nobody will understand it."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from slowwave.knowledge.facts.leads import lead_to
from slowwave.knowledge.statements import Statement
from slowwave.knowledge.statements.cues import pattern
from slowwave.knowledge.statements.prose import fold
from slowwave.model.item import Item

Earlier = Callable[[Item], Sequence[Item]]  # the messages before one, the latest first
_ALONE = 0.7  # with lower odds of being understood alone, a fact needs a lead
# The odds that a lead needs: any hint helps a fact that means nothing alone, but would clutter one that may.
_LEAST_LEAD, _PER_ALONE = 0.02, 0.3
# The price of doubt and of a character, in the particular words that a fact's worth is counted in.
_DOUBT, _CHARACTER = 1.5, 0.0125


def selected(fact: Statement, message: Item, earlier: Earlier) -> Statement | None:
    """The fact as it is to be kept, with its lead if it needs one."""
    if fact.worth < _CHARACTER * len(fact.value):
        return None
    doubt = 1 - fact.alone
    lead = lead_to(fact.value, fact.offset, message, earlier(message)) if fact.alone < _ALONE else None
    if lead and lead.odds >= _LEAST_LEAD + _PER_ALONE * fact.alone:
        quoted = None if lead.message == message.id else lead.message
        fact, doubt = replace(fact, value=f"{lead.words} {fact.value}", lead=quoted), doubt * (1 - lead.odds)
    elif not fact.alone:
        return None
    elif listener := _listener(fact, message, earlier):
        fact = replace(fact, value=f"(to {listener}) {fact.value}")
    return fact if fact.worth >= _DOUBT * doubt + _CHARACTER * len(fact.value) else None


def _listener(fact: Statement, message: Item, earlier: Earlier) -> str | None:
    """Who its "you" is, if just one other person has been speaking."""
    if not pattern("tellings", "your").search(fold(fact.value)):
        return None
    others = {(said.actor, said.origin) for said in earlier(message) if said.actor != message.actor}
    name, origin = others.pop() if len(others) == 1 else (None, None)
    return name if origin == "person" else None
