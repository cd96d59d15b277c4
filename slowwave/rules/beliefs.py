"""What is believed, computed from immutable claims."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from datetime import datetime

from slowwave.model.item import Item
from slowwave.model.times import parse_time
from slowwave.rules.names import name_key


@dataclass(frozen=True)
class Verdict:
    status: str
    accepted: list[str]
    claims: list[Item]


def judge(claims: Iterable[Item], one_value: bool, valid_at: datetime, context: Collection[str]) -> Verdict:
    """Each actor's latest word counts; where actors differ, nothing is accepted."""
    latest: dict[tuple[str | None, str], Item] = {}
    for claim in sorted(claims, key=lambda claim: (_start(claim), claim.occurred_at, claim.id)):
        if set(claim.context) <= set(context) and _start(claim) <= valid_at:
            latest[claim.actor, "" if one_value else name_key(claim.body["value"])] = claim
    held = [c for c in latest.values() if "valid_until" not in c.body or valid_at < parse_time(c.body["valid_until"])]
    stances: defaultdict[str, dict[str, str]] = defaultdict(dict)
    for claim in held:
        stances[claim.body["stance"]][name_key(claim.body["value"])] = claim.body["value"]
    supported, rejected = stances["support"], stances["reject"]
    if one_value and len(supported) > 1:
        return Verdict("contested", [], held)
    accepted = [value for key, value in supported.items() if key not in rejected]
    if len(accepted) < len(supported):
        return Verdict("contested", accepted, held)
    return Verdict("accepted" if accepted else "rejected" if rejected else "insufficient", accepted, held)


def _start(claim: Item) -> datetime:
    return parse_time(claim.body.get("valid_from", claim.occurred_at))
