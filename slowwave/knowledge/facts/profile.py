"""What is known about one subject: each fact once, as it was last told."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable
from typing import NamedTuple

from slowwave.knowledge.claims import said_order
from slowwave.knowledge.entities import Entities
from slowwave.knowledge.facts.standing import Standing, standings
from slowwave.model.item import OWNER, Item
from slowwave.model.kinds.facts import Fact
from slowwave.text.names import name_key
from slowwave.warehouse.snapshot import Snapshot

_MOST_IN_A_BRIEFING = 500  # facts that are weighed for its few lines


class Known(NamedTuple):
    standing: Standing
    sources: list[str]  # of every telling, newest first


def facts_of(snapshot: Snapshot, subject: str, limit: int = -1) -> list[Item]:
    """Under any name that was merged with the subject's."""
    entities = Entities(snapshot)
    return snapshot.find(kind="fact", key=entities.keys(entities(subject)), order="-seq", limit=limit)


def facts_naming(snapshot: Snapshot, name: str) -> list[Item]:
    """What others told of someone or something that has not spoken."""
    found = snapshot.sql("SELECT id FROM derived WHERE kind = 'fact' AND contains(name_key(text), ?)", name_key(name))
    whole = re.compile(rf"(?<![a-z0-9]){re.escape(name_key(name))}(?![a-z0-9])")
    return [fact for fact in snapshot.fetch(row["id"] for row in found).values() if whole.search(name_key(fact.text))]


def profile(snapshot: Snapshot, facts: Collection[Item]) -> list[Known]:
    """Less the retracted and the vague. Those with a typed claim lead, then the most often told, then the newest."""
    tellings: defaultdict[object, list[Standing]] = defaultdict(list)
    for standing in standings(snapshot, sorted(facts, key=said_order, reverse=True)).values():
        if standing.status != "retracted":
            tellings[standing.fact.key, frozenset(standing.fact.context), Fact.of(standing.fact).gist].append(standing)
    known = [Known(told[0], [each.fact.sources[0] for each in told]) for told in tellings.values() if _is_clear(told)]
    return sorted(known, key=lambda each: (not Fact.of(each.standing.fact).claims, -len(each.sources)))


def _is_clear(told: list[Standing]) -> bool:
    return told[0].status != "current" or not all(Fact.of(each.fact).vague for each in told)


def owners_profile(snapshot: Snapshot, limit: int = 8) -> list[Item]:
    """What holds now about the owner in person, outside any project."""
    names: Iterable[str] = dict.fromkeys([OWNER, *snapshot.policy.beliefs.owners])
    facts = [fact for name in names for fact in facts_of(snapshot, name, _MOST_IN_A_BRIEFING)]
    personal = [fact for fact in facts if not fact.context and Fact.of(fact).personal]
    # The "I" of a journal may be an agent or a quotation, so only a typed claim is taken from a note.
    notes = {id for id, source in snapshot.fetch(fact.sources[0] for fact in personal).items() if source.kind == "note"}
    personal = [fact for fact in personal if Fact.of(fact).claims or fact.sources[0] not in notes]
    return [each.standing.fact for each in profile(snapshot, personal) if each.standing.status == "current"][:limit]
