"""The standing rules that are in force."""

from collections.abc import Collection

from slowwave.dashboard.quotes import quotes_by_id
from slowwave.dashboard.visit import Context, Visit
from slowwave.knowledge.constraints import rules_in_force


def read(visit: Visit) -> Context:
    return rules_of(visit, None)


def rules_of(visit: Visit, contexts: Collection[str] | None) -> Context:
    found = [sayings for sayings in rules_in_force(visit.snapshot, contexts) if visit.wants(sayings[0].text)]
    rules = visit.listed("rules", 50, found)
    ids = (id for rule, *_ in rules for id in (rule.id, rule.sources[0]))
    return {"rules": rules, "rules_quoted": quotes_by_id(visit.snapshot, ids)}
